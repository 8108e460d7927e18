#include "ops/rank/cpu/sorted_tile.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace glconv::rank {
namespace {

constexpr int empty_ranks = SortedTile::span * SortedTile::word_bits;

int bits_in(std::uint64_t value) { return static_cast<int>(std::bit_width(value)); }

/// The digits by which a radix sort tells keys apart: the leading 32 of the bits that vary.
struct Digits {
  Digits(KeyRange range, std::int64_t keys) : lowest(range.lowest) {
    const int top = bits_in(static_cast<std::uint64_t>(range.highest) - lowest);
    const int bottom = std::min(std::countr_zero(range.varying), top);
    shift = std::max(bottom, top - 32);
    is_exact = shift == bottom;
    // Counters take time too, and have to stay in the cache.
    passes = std::max(ceil_div(top - shift, std::clamp(bits_in(keys), 6, 13)), 1);
    bits = ceil_div(top - shift, passes);
  }

  std::uint32_t of(std::int64_t key) const { return (static_cast<std::uint64_t>(key) - lowest) >> shift; }

  std::uint64_t lowest;
  int shift = 0;
  bool is_exact = true;
  int passes = 1;
  int bits = 0;
};

/// `use` gets each key that is no skipped gap, and its packed place.
template <class Key, class Use>
[[gnu::noinline]] void for_keys(Block keys, Size size, Packing packing, bool skips_gaps, Use use) {
  for (int row = 0; row < size.height * size.depth; ++row) {
    const glm::ivec3 first(0, row % size.height, row / size.height);
    const std::byte* from = keys.at(first);
#pragma GCC unroll 2
    for (std::uint32_t place = packing.of(first), end = place + size.width; place != end; ++place) {
      const Key key = *reinterpret_cast<const Key*>(from);
      from += keys.pixel;
      if (!std::is_signed_v<Key> || key != std::numeric_limits<Key>::max() || !skips_gaps) use(key, place);
    }
  }
}

/// Turns counts into starts, and returns their sum.
int accumulate(std::span<std::uint32_t> counts) {
  std::uint32_t sum = 0;
#pragma GCC unroll 4
  for (std::uint32_t& count : counts) sum += std::exchange(count, sum);
  return static_cast<int>(sum);
}

}  // namespace

Packing::Packing(Size size)
    : shifts(0, bits_in(size.width) + 1, bits_in(size.width) + bits_in(size.height - 1) + 2),
      x_bits((1U << shifts.y) - 1),
      plane_bits((1U << shifts.z) - 1),
      spare_bits(1U << (shifts.y - 1) | 1U << (shifts.z - 1) | 1U << 31) {}

template <class Key>
void SortedTile::sort_keys(Block keys, KeyRange range, bool skips_gaps) {
  const Digits digits(range, size_.volume());
  const std::uint32_t mask = (1U << digits.bits) - 1;
  const auto each = [&](auto use) { for_keys<Key>(keys, size_, packing_, skips_gaps, use); };
  counts_.assign(static_cast<std::size_t>(digits.passes) << digits.bits, 0);
  std::uint32_t* next = counts_.data();
  std::uint32_t* const places = places_.row() + empty_ranks;
  each([=](Key key, std::uint32_t) { ++next[digits.of(key) & mask]; });
  count_ = accumulate({next, mask + 1});
  if (digits.passes == 1)
    return each([=](Key key, std::uint32_t place) { places[next[digits.of(key)]++] = place; });

  // An entry is a place, with the digits that are still to come above it. Each pass counts for the next.
  entries_.reshape(2, count_);
  std::uint64_t* from = entries_.row(0);
  std::uint64_t* to = entries_.row(1);
  const auto move = [bits = digits.bits, mask](std::uint32_t own, std::uint32_t place, std::uint32_t* starts,
                                               std::uint64_t* list) {
    const std::uint32_t rest = own >> bits;
    list[starts[own & mask]++] = std::uint64_t{rest} << 32 | place;
    ++starts[mask + 1 + (rest & mask)];
  };
  each([=](Key key, std::uint32_t place) { move(digits.of(key), place, next, from); });
  for (int pass = 2; pass < digits.passes; ++pass, std::swap(from, to)) {
    accumulate({next += mask + 1, mask + 1});
    for (const std::uint64_t entry : std::span(from, count_)) move(entry >> 32, entry, next, to);
  }
  accumulate({next += mask + 1, mask + 1});
  for (const std::uint64_t entry : std::span(from, count_)) places[next[entry >> 32]++] = entry;

  const auto key_at = [&](std::uint32_t place) {
    return *reinterpret_cast<const Key*>(keys.at(packing_.place<true>(place)));
  };
  for (int first = 0, end = 0; !digits.is_exact && first < count_; first = end) {
    const std::uint32_t own = digits.of(key_at(places[first]));
    for (end = first + 1; end < count_ && digits.of(key_at(places[end])) == own;) ++end;
    const std::span alike(places + first, places + end);
    if (!std::ranges::is_sorted(alike, {}, key_at)) std::ranges::sort(alike, {}, key_at);
  }
}

template <bool IsDeep>
void SortedTile::mark_words() {
  const Packing packing = packing_;
  const Block words = words_;
  const std::uint32_t* const places = places_.row();
  for (int first = empty_ranks, end = first + count_; first < end; first += word_bits) {
    const auto word = static_cast<std::int16_t>(first_word + first / word_bits);
#pragma GCC unroll 4
    for (const std::uint32_t packed : std::span(places + first, std::min(word_bits, end - first))) {
      const glm::ivec3 place = packing.place<IsDeep>(packed);
      reinterpret_cast<std::int16_t*>(words.at({0, place.y, place.z}))[place.x] = word;
    }
  }
}

void SortedTile::sort(Block keys, int key_bytes, Size size, KeyRange range, bool skips_gaps) {
  size_ = size;
  packing_ = Packing(size);
  places_.reshape(1, words_for(size) * word_bits);
  switch (key_bytes) {
    case 1: sort_keys<std::uint8_t>(keys, range, skips_gaps); break;
    case 2: sort_keys<std::uint16_t>(keys, range, skips_gaps); break;
    case 4: sort_keys<std::int32_t>(keys, range, skips_gaps); break;
    default: sort_keys<std::int64_t>(keys, range, skips_gaps);
  }
  const std::uint32_t outside = packing_.of({size.width, 0, 0});
  std::fill_n(places_.row(), empty_ranks, outside);
  std::fill_n(places_.row() + empty_ranks + count_, empty_ranks, outside);

  words_ = Block::in(word_memory_, size, sizeof(std::int16_t));
  if (skips_gaps)
    std::fill_n(reinterpret_cast<std::int16_t*>(words_.data), words_.plane * size.depth / 2, no_word);
  size.depth > 1 ? mark_words<true>() : mark_words<false>();
}

template <bool IsDeep>
void SortedTile::mark_lines() {
  const Packing packing = packing_;
  const std::ptrdiff_t pitch = lines_[0].pitch();
  for (int first = empty_ranks, end = first + count_; first < end; first += word_bits) {
    std::uint64_t* const xs = lines_[0].row(1) + first / word_bits;
    std::uint64_t* const ys = lines_[1].row(1) + first / word_bits;
    std::uint64_t* const zs = IsDeep ? lines_[2].row(1) + first / word_bits : nullptr;
    std::uint64_t bit = 1;
#pragma GCC unroll 2
    for (const std::uint32_t packed : std::span(places_.row() + first, std::min(word_bits, end - first))) {
      const glm::ivec3 place = packing.place<IsDeep>(packed);
      xs[place.x * pitch] |= bit;
      ys[place.y * pitch] |= bit;
      if constexpr (IsDeep) zs[place.z * pitch] |= bit;
      bit <<= 1;
    }
  }
}

void SortedTile::find_lines() {
  for (int axis = 0; axis < (size_.depth > 1 ? 3 : 2); ++axis) {
    const int rows = sides_of(size_)[axis] + 1;
    lines_[axis].reshape(rows, words_for(size_));
    std::fill_n(lines_[axis].row(), rows * lines_[axis].pitch(), 0);
  }
  size_.depth > 1 ? mark_lines<true>() : mark_lines<false>();
}

}  // namespace glconv::rank
