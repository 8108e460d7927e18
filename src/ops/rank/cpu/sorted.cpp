// Ranks under large footprints. A tile is sorted once. Each column of outputs then keeps a pivot among the
// tile's ranks, and counts how many of its window lie below that. A step changes the count by the window's
// edges alone, and the result is found among the few ranks next to the pivot (Weiss, 2025). Which of those
// lie in the window follows from sets of bits: those of the pixels before each column, row and plane.
#include <bit>

#include <glm/common.hpp>

#include "cpu/targets.hpp"
#include "ops/rank/cpu/sorted_plan.hpp"
#include "ops/rank/cpu/sorted_tile.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/rank/cpu/sorted.cpp"
#include <hwy/foreach_target.h>

#include "ops/rank/cpu/keys-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace glconv::rank::HWY_NAMESPACE {
namespace {

constexpr int span = SortedTile::span;
constexpr int word_bits = SortedTile::word_bits;
using Words = std::array<std::uint64_t, span>;
using WordTag = hn::CappedTag<std::uint64_t, span>;
constexpr int word_lanes = hn::MaxLanes(WordTag());

/// The index of the first of the words that are looked through together.
HWY_INLINE std::ptrdiff_t first_around(std::ptrdiff_t pivot) {
  return pivot - SortedTile::first_word - span / 2;
}

HWY_INLINE int count_of(std::uint64_t bits) { return static_cast<int>(hwy::PopCount(bits)); }

/// Where the bit lies that has so many others below it.
HWY_INLINE int place_of_bit(std::uint64_t bits, int below) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
  return static_cast<int>(_tzcnt_u64(_pdep_u64(std::uint64_t{1} << below, bits)));
#else
  for (; below > 0; --below) bits &= bits - 1;
  return std::countr_zero(bits);
#endif
}

/// Of all channels.
template <class Key>
KeyRange range_of(Block keys, Size size, bool skips_gaps) {
  using K = Keys<Key>;
  const typename K::D d;
  auto lowest = K::all(K::highest);
  auto highest = K::all(K::lowest);
  auto in_all = hn::Not(K::all(0));
  auto in_some = K::all(0);
  const std::ptrdiff_t count = size.width * keys.pixel / std::ptrdiff_t{sizeof(Key)};
  for (int row = 0; row < size.height * size.depth; ++row) {
    const auto* own = reinterpret_cast<const Key*>(keys.at({0, row % size.height, row / size.height}));
    for (std::ptrdiff_t i = 0; i < count; i += K::lanes) {
      const auto some =
          hn::IfThenElse(hn::FirstN(d, std::min(count - i, K::lanes)), hn::LoadU(d, own + i), K::all(*own));
      const auto known =
          skips_gaps ? hn::IfThenElse(hn::Eq(some, K::all(K::highest)), K::all(K::lowest), some) : some;
      lowest = hn::Min(lowest, some);
      highest = hn::Max(highest, known);
      in_all = hn::And(in_all, some);
      in_some = hn::Or(in_some, known);
    }
  }
  std::array<std::array<Key, K::lanes>, 4> lanes;
  auto* next = lanes.data();
  for (const auto& vector : {lowest, highest, in_all, in_some}) hn::StoreU(vector, d, next++->data());
  Key all = ~Key{0};
  Key some = 0;
  for (int i = 0; i < K::lanes; ++i) all &= lanes[2][i], some |= lanes[3][i];
  const Key least = std::ranges::min(lanes[0]);
  return {least, std::max(least, std::ranges::max(lanes[1])), static_cast<std::uint64_t>(all ^ some)};
}

// These two tell which ranks around a pivot lie in the window at a place.

template <bool IsDeep>
class MembersByBoxes {
 public:
  static constexpr bool is_deep = IsDeep;

  explicit MembersByBoxes(const SortedPlan& plan) : plan_(plan) {}

  /// Turns the sets of lines into those of all that lies before each.
  void prepare(SortedTile& tile, Size size) {
    tile.find_lines();
    const hn::ScalableTag<std::uint64_t> d;
    pitch_ = tile.lines(0).pitch();
    for (int axis = 0; axis < axes; ++axis) {
      std::uint64_t* const sets = tile.lines(axis).row();
      const std::ptrdiff_t pitch = pitch_;
#pragma GCC unroll 2
      for (std::ptrdiff_t i = 0, end = sides_of(size)[axis] * pitch; i < end; i += hn::MaxLanes(d))
        hn::Store(hn::Or(hn::Load(d, sets + i), hn::Load(d, sets + pitch + i)), d, sets + pitch + i);
    }
    bounds_.clear();
    for (const SortedPlan::Box box : plan_.boxes) {
      Bounds& own = bounds_.emplace_back();
      for (int axis = 0; axis < axes; ++axis)
        own[axis] = {tile.lines(axis).row(box.first[axis]), tile.lines(axis).row(box.end[axis])};
    }
  }

  /// For `count` outputs side by side. Each looks around its own pivot.
  void find(int x, int y, int z, const std::int16_t* pivots, int count, Words* found) const {
    const WordTag d;
    const std::ptrdiff_t pitch = pitch_;
    const auto add = [=](Bounds bounds, auto is_first) HWY_ATTR {
      bounds[0] = {bounds[0].first + x * pitch, bounds[0].second + x * pitch};
      bounds[1] = {bounds[1].first + y * pitch, bounds[1].second + y * pitch};
      if constexpr (IsDeep) bounds[2] = {bounds[2].first + z * pitch, bounds[2].second + z * pitch};
      for (std::ptrdiff_t column = 0; column < count; ++column) {
        const std::ptrdiff_t word = first_around(pivots[column]);
        for (int i = 0; i < span; i += word_lanes) {
          const auto between = [&](int axis, std::ptrdiff_t at) HWY_ATTR {
            return hn::Xor(hn::LoadU(d, bounds[axis].first + at), hn::LoadU(d, bounds[axis].second + at));
          };
          auto inside = hn::And(between(0, column * pitch + word + i), between(1, word + i));
          if constexpr (IsDeep) inside = hn::And(inside, between(2, word + i));
          hn::StoreU(is_first ? inside : hn::Or(inside, hn::LoadU(d, &found[column][i])), d,
                     &found[column][i]);
        }
      }
    };
    add(bounds_.front(), std::true_type());
    for (const Bounds& bounds : std::span(bounds_).subspan(1)) add(bounds, std::false_type());
  }

 private:
  static constexpr int axes = IsDeep ? 3 : 2;
  using Bounds = std::array<std::pair<const std::uint64_t*, const std::uint64_t*>, axes>;

  const SortedPlan& plan_;
  std::ptrdiff_t pitch_ = 0;
  std::vector<Bounds> bounds_;
};

class MembersByPlaces {
 public:
  static constexpr bool is_deep = true;

  explicit MembersByPlaces(const SortedPlan& plan) : footprint_(plan.spec->around.footprint) {}

  void prepare(const SortedTile& tile, Size) {
    const bool is_same = tile.packing().shifts == packing_.shifts && !cells_.empty();
    packing_ = tile.packing();
    places_ = tile.places();
    last_ = packing_.of(sides_of(footprint_.size()) - 1);
    if (footprint_.is_box() || is_same) return;
    cells_.assign(last_ + 1, 0);
    for (const auto& [first, length] : footprint_.chords())
      std::fill_n(&cells_[packing_.of(first)], length, 1);
  }

  void find(int x, int y, int z, const std::int16_t* pivots, int count, Words* found) const {
    for (int column = 0; column < count; ++column) {
      const std::uint32_t* const places = places_ + first_around(pivots[column]) * word_bits;
      for (std::ptrdiff_t i = 0; i < span; ++i)
        found[column][i] = in_word(places + i * word_bits, packing_.of({x + column, y, z}));
    }
  }

 private:
  HWY_INLINE std::uint64_t in_word(const std::uint32_t* places, std::uint32_t corner) const {
    const hn::ScalableTag<std::uint32_t> d;
    const auto spare = hn::Set(d, packing_.spare_bits);
    const auto start = hn::Set(d, packing_.spare_bits - corner);
    const auto end = hn::Set(d, packing_.spare_bits + corner + last_);
    std::uint64_t found = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < word_bits; i += hn::MaxLanes(d)) {
      const auto some = hn::Load(d, places + i);
      const auto is_inside = hn::Eq(hn::And(hn::And(hn::Add(some, start), hn::Sub(end, some)), spare), spare);
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(d, is_inside, bits.data());
      found |= std::bit_cast<std::uint64_t>(bits) << i;
    }
    if (cells_.empty()) return found;
    std::uint64_t under = 0;
    for (; found != 0; found &= found - 1) {
      const int i = std::countr_zero(found);
      under |= std::uint64_t{cells_[places[i] - corner]} << i;
    }
    return under;
  }

  const Footprint& footprint_;
  const std::uint32_t* places_ = nullptr;
  Packing packing_{{1, 1}};
  /// The footprint's far corner, and unless it is a box, whether it has each place up to there.
  std::uint32_t last_ = 0;
  std::vector<std::uint8_t> cells_;
};

/// For each column: the word that is its pivot, and how many of the window's ranks lie below that, and in
/// all.
struct Columns {
  std::vector<std::int16_t> pivots;
  std::vector<std::int32_t> below;
  std::vector<std::int32_t> known;
};

template <class Members>
class Walker final : public Method {
 public:
  explicit Walker(std::shared_ptr<const SortedPlan> plan) : plan_(std::move(plan)) {}

  /// Another method may hand over a block of its own size.
  void run(Block source, Block result, Size size, bool skips_gaps) override {
    const glm::ivec3 most = sides_of(plan_->block);
    for (glm::ivec3 at(0); at.z < size.depth; at.z += most.z) {
      for (at.y = 0; at.y < size.height; at.y += most.y) {
        for (at.x = 0; at.x < size.width; at.x += most.x)
          walk(source.from(at), result.from(at), size_with(glm::min(most, sides_of(size) - at)), skips_gaps);
      }
    }
  }

 private:
  void walk(Block source, Block result, Size size, bool skips_gaps) {
    const Size tile = plan_->spec->around.source_size(size);
    const KeyRange range = for_keys_of<RangeFinder>(key_bytes_)(source, tile, skips_gaps);
    skips_gaps_ = skips_gaps;
    const std::size_t room = round_up<std::ptrdiff_t>(size.width, K::lanes);
    row_ = {std::vector<std::int16_t>(room), std::vector<std::int32_t>(room),
            std::vector<std::int32_t>(room)};
    around_.resize(size.width);
    found_.resize(size.width);
    for (std::ptrdiff_t channel = 0; channel < source.pixel; channel += key_bytes_) {
      source_ = {source.data + channel, source.pixel, source.row, source.plane};
      result_ = {result.data + channel, result.pixel, result.row, result.plane};
      tile_.sort(source_, key_bytes_, tile, range, skips_gaps);
      members_.prepare(tile_, tile);
      find_offsets();
      walk_first_row(size.width);
      for (int z = 0; z < size.depth; ++z) {
        if (z > 0) step_row({0, 0, z}, 2, size.width);
        if (z + 1 < size.depth) first_row_ = row_;
        for (int y = 1; y < size.height; ++y) step_row({0, y, z}, 1, size.width);
        if (z + 1 < size.depth) std::swap(row_, first_row_);
      }
    }
  }

  using K = Keys<std::int16_t>;
  template <class Key>
  struct RangeFinder {
    static auto get() { return range_of<Key>; }
  };
  struct Edge {
    std::ptrdiff_t gained;
    std::ptrdiff_t lost;
  };
  /// The rank of a result that is missing.
  static constexpr int none = -1;

  void find_offsets() {
    const Block words = tile_.words();
    if (std::exchange(pitches_, {words.row, words.plane}) == std::pair(words.row, words.plane)) return;
    for (int axis = 0; axis < 3; ++axis) {
      const Edges& edges = plan_->edges[axis];
      offsets_[axis].clear();
      for (std::size_t i = 0; sides_of(plan_->block)[axis] > 1 && i < edges.gained.size(); ++i)
        offsets_[axis].push_back({words.offset(edges.gained[i]), words.offset(edges.lost[i])});
    }
  }

  /// Moves a column's pivot until its result lies in the words around that.
  HWY_NOINLINE void approach(int x, int y, int z, int wanted) {
    const Words& words = around_[x];
    const auto lower = [&] { return count_of(words[0]) + count_of(words[1]); };
    const auto upper = [&] { return count_of(words[2]) + count_of(words[3]); };
    const auto move = [&](int steps) HWY_ATTR {
      row_.pivots[x] = static_cast<std::int16_t>(row_.pivots[x] + steps);
      members_.find(x, y, z, &row_.pivots[x], 1, &around_[x]);
    };
    int below = row_.below[x];
    for (; wanted < below - lower(); below -= upper()) below -= lower(), move(-span);
    for (; wanted >= below + upper(); below += lower()) below += upper(), move(span);
    row_.below[x] = below;
  }

  /// Finds the ranks of the results, and moves each pivot to the nearest start of a word.
  template <bool SkipsGaps>
  HWY_NOINLINE void settle_columns(int first, int end, int y, int z) {
    std::int16_t* const pivots = row_.pivots.data();
    std::int32_t* const below = row_.below.data();
    int* const found = found_.data();
    Words* const around = around_.data();
    members_.find(first, y, z, pivots + first, end - first, around + first);
    int wanted = rank_;
    for (std::ptrdiff_t x = first; x < end;) {
      if constexpr (SkipsGaps) {
        const std::int64_t known = row_.known[x];
        wanted =
            known == count_ ? rank_ : static_cast<int>((2 * rank_ + 1) * known / (std::int64_t{2} * count_));
        if (known == 0) {
          found[x++] = none;
          continue;
        }
      }
      // How many of the window lie from the start of each word up to the result.
      const int third = wanted - below[x];
      const int second = third + count_of(around[x][1]);
      const int lowest = second + count_of(around[x][0]);
      const int fourth = third - count_of(around[x][2]);
      if ((lowest | ~(fourth - count_of(around[x][3]))) < 0) [[unlikely]] {
        approach(static_cast<int>(x), y, z, wanted);
        continue;
      }
      const unsigned word = 3 + (second >> 31) + (third >> 31) + (fourth >> 31);
      const auto left =
          static_cast<int>(std::min(std::min<unsigned>(lowest, second), std::min<unsigned>(third, fourth)));
      const int in_word = count_of(around[x][word]);
      const int goes_on = 2 * left >= in_word ? 1 : 0;
      found[x] =
          static_cast<int>(first_around(pivots[x]) + word) * word_bits + place_of_bit(around[x][word], left);
      pivots[x] = static_cast<std::int16_t>(pivots[x] + word + goes_on - span / 2);
      below[x++] = wanted - left + (in_word & -goes_on);
    }
  }

  template <class Key>
  void store_keys(glm::ivec3 first) const {
    const Block source = source_;
    const Packing packing = tile_.packing();
    const std::uint32_t* const places = tile_.places();
    std::byte* to = result_.at(first);
    for (const int rank : found_) {
      *reinterpret_cast<Key*>(to) =
          std::is_signed_v<Key> && rank == none
              ? std::numeric_limits<Key>::max()
              : *reinterpret_cast<const Key*>(source.at(packing.place<Members::is_deep>(places[rank])));
      to += source.pixel;
    }
  }

  void store_row(glm::ivec3 first) const {
    switch (key_bytes_) {
      case 1: return store_keys<std::uint8_t>(first);
      case 2: return store_keys<std::uint16_t>(first);
      case 4: return store_keys<std::int32_t>(first);
      default: return store_keys<std::int64_t>(first);
    }
  }

  void walk_first_row(int width) {
    const Block words = tile_.words();
    const auto word_at = [&](std::ptrdiff_t offset, int x) {
      return reinterpret_cast<const std::int16_t*>(words.data + offset)[x];
    };
    std::int16_t pivot = SortedTile::first_word + span;
    int below = 0;
    int known = count_;
    for (const auto& [first, length] : plan_->spec->around.footprint.chords()) {
      for (int x = 0; skips_gaps_ && x < length; ++x)
        known -= int{word_at(words.offset(first), x) == SortedTile::no_word};
    }
    for (int x = 0; x < width; ++x) {
      for (const Edge& edge : std::span(offsets_[0]).first(x > 0 ? offsets_[0].size() : 0)) {
        const int gained = word_at(edge.gained, x);
        const int lost = word_at(edge.lost, x);
        below += int{gained < pivot} - int{lost < pivot};
        known += int{gained < SortedTile::no_word} - int{lost < SortedTile::no_word};
      }
      row_.pivots[x] = pivot;
      row_.below[x] = below;
      row_.known[x] = known;
      settle_columns<true>(x, x + 1, 0, 0);
      pivot = row_.pivots[x];
      below = row_.below[x];
    }
    store_row({0, 0, 0});
  }

  /// Adds how many more ranks lie below the limits after a step.
  HWY_INLINE void count_step(const std::byte* words, int axis, K::V limits, std::int32_t* counts) const {
    const K::D d;
    K::V gained = K::all(0);
    K::V lost = gained;
#pragma GCC unroll 4
    for (const Edge& edge : offsets_[axis]) {
      gained = hn::Sub(gained, hn::VecFromMask(d, hn::Lt(K::load(words + edge.gained), limits)));
      lost = hn::Sub(lost, hn::VecFromMask(d, hn::Lt(K::load(words + edge.lost), limits)));
    }
    std::array<std::int16_t, K::lanes> changes;
    hn::StoreU(hn::Sub(gained, lost), d, changes.data());
    const hn::ScalableTag<std::int32_t> wide;
    for (std::size_t i = 0; i < K::lanes; i += hn::MaxLanes(wide)) {
      const auto change =
          hn::PromoteTo(wide, hn::LoadU(hn::Rebind<std::int16_t, decltype(wide)>(), &changes[i]));
      hn::StoreU(hn::Add(hn::LoadU(wide, counts + i), change), wide, counts + i);
    }
  }

  void step_row(glm::ivec3 first, int axis, int width) {
    for (int x = 0; x < width; x += K::lanes) {
      const std::byte* const words = tile_.words().at({x, first.y, first.z});
      count_step(words, axis, hn::LoadU(K::D(), &row_.pivots[x]), &row_.below[x]);
      if (skips_gaps_) count_step(words, axis, K::all(SortedTile::no_word), &row_.known[x]);
    }
    skips_gaps_ ? settle_columns<true>(0, width, first.y, first.z)
                : settle_columns<false>(0, width, first.y, first.z);
    store_row(first);
  }

  std::shared_ptr<const SortedPlan> plan_;
  int key_bytes_ = key_bytes(*plan_->spec);
  int count_ = plan_->spec->count();
  int rank_ = plan_->spec->rank;

  bool skips_gaps_ = false;
  Block source_;
  Block result_;
  SortedTile tile_;
  Members members_{*plan_};
  std::pair<std::ptrdiff_t, std::ptrdiff_t> pitches_;
  std::array<std::vector<Edge>, 3> offsets_;
  Columns row_;
  Columns first_row_;
  /// For a row: the window's members around each pivot, and the ranks of the results.
  std::vector<Words> around_;
  std::vector<int> found_;
};

}  // namespace

std::unique_ptr<Method> own_walker(const std::shared_ptr<const SortedPlan>& plan) {
  if (plan->boxes.empty()) return std::make_unique<Walker<MembersByPlaces>>(plan);
  if (plan->spec->around.footprint.size().depth > 1)
    return std::make_unique<Walker<MembersByBoxes<true>>>(plan);
  return std::make_unique<Walker<MembersByBoxes<false>>>(plan);
}

}  // namespace glconv::rank::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::rank {

HWY_EXPORT(own_walker);

Approach by_sorting(const SpecPtr& spec) {
  const auto plan = std::make_shared<const SortedPlan>(spec);
  return {.make = [=] { return HWY_DYNAMIC_DISPATCH(own_walker)(plan); },
          .block = [=](Size) { return plan->block; },
          .step = {plan->block.height * plan->block.depth > 1 ? 16 : 1, 1},
          .seconds = plan->seconds};
}

}  // namespace glconv::rank
#endif
