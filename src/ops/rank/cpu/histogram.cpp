// Ranks of 8-bit values under a box, in constant time. Each column keeps a histogram, and the window adds one
// and drops another at each step (Perreault and Hébert, 2007). The histograms are cumulative, so finding the
// rank takes no branch.
#include <array>

#include "core/fail.hpp"
#include "cpu/targets.hpp"
#include "ops/rank/cpu/block.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/rank/cpu/histogram.cpp"
#include <hwy/foreach_target.h>

#include "ops/rank/cpu/keys-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace glconv::rank::HWY_NAMESPACE {
namespace {

class Histograms final : public Method {
 public:
  explicit Histograms(const Spec& spec) : box_(spec.around.footprint.size()), rank_(spec.rank) {}

  void run(Block source, Block result, Size size, bool) override {
    const int columns = size.width + box_.width - 1;
    memory_.reshape(1, std::ptrdiff_t{columns} * levels);
    for (int pile = 0; pile < size.depth * source.pixel; ++pile) {
      const glm::ivec3 plane(0, 0, pile / source.pixel);
      const std::byte* const from = source.at(plane) + pile % source.pixel;
      std::fill_n(memory_.row(), std::ptrdiff_t{columns} * levels, std::uint8_t{0});
      for (int x = 0; x < columns; ++x) {
        for (int y = 0; y < box_.height - 1; ++y)
          update(memory_.row() + std::ptrdiff_t{x} * levels, at_least(from[source.offset({x, y, 0})]),
                 nothing());
      }
      for (int y = 0; y < size.height; ++y) {
        make_row(from + (y + box_.height - 1) * source.row, y > 0 ? from + (y - 1) * source.row : nullptr,
                 result.at(plane) + y * result.row + pile % source.pixel, source.pixel, size.width);
      }
    }
  }

 private:
  using Bytes = Keys<std::uint8_t>;
  using Counts = Keys<std::int16_t>;
  static constexpr int levels = 256;
  static constexpr int vectors = levels / Counts::lanes;

  /// 256 zeros and then ones, for the histograms of single values.
  static const std::uint8_t* nothing() {
    alignas(64) static constexpr auto step = [] {
      std::array<std::uint8_t, std::size_t{2} * levels> values{};
      std::fill(values.begin() + levels, values.end(), 1);
      return values;
    }();
    return step.data();
  }
  static const std::uint8_t* at_least(std::byte value) {
    return nothing() + levels - static_cast<int>(value);
  }

  static HWY_INLINE void update(std::uint8_t* column, const std::uint8_t* added,
                                const std::uint8_t* dropped) {
    const Bytes::D d;
#pragma GCC unroll 8
    for (int i = 0; i < levels; i += Bytes::lanes)
      hn::Store(hn::Sub(hn::Add(hn::Load(d, column + i), hn::LoadU(d, added + i)), hn::LoadU(d, dropped + i)),
                d, column + i);
  }

  static HWY_INLINE Counts::V counts_in(const std::uint8_t* column, int vector) {
    return hn::PromoteTo(Counts::D(),
                         hn::LoadU(hn::Rebind<std::uint8_t, Counts::D>(), column + vector * Counts::lanes));
  }

  void make_row(const std::byte* added, const std::byte* dropped, std::byte* to, std::ptrdiff_t step,
                int pixels) {
    const int width = box_.width;
    const int columns = pixels + width - 1;
    std::uint8_t* const first = memory_.row();
    const auto renew = [=](std::ptrdiff_t x) HWY_ATTR {
      update(first + x * levels, at_least(added[x * step]),
             dropped != nullptr ? at_least(dropped[x * step]) : nothing());
    };
    // Columns are renewed this far ahead, so that their stores are done by the time they are read.
    constexpr int lead = 4;
    for (int x = 0; x < std::min(lead, columns); ++x) renew(x);
    // Less the rank and one, so a level lies below the result if its count is negative.
    Counts::V window[vectors];
    for (Counts::V& counts : window) counts = Counts::all(static_cast<std::int16_t>(-rank_ - 1));
    for (std::ptrdiff_t x = 0; x < columns; ++x) {
      if (x + lead < columns) renew(x + lead);
      const std::uint8_t* const leaving = x >= width ? first + (x - width) * levels : nothing();
      std::size_t below = 0;
#pragma GCC unroll 16
      for (int i = 0; i < vectors; ++i) {
        window[i] = hn::Add(window[i], hn::Sub(counts_in(first + x * levels, i), counts_in(leaving, i)));
        below += hn::CountTrue(Counts::D(), hn::Lt(window[i], Counts::all(0)));
      }
      to[std::max<std::ptrdiff_t>(x + 1 - width, 0) * step] = static_cast<std::byte>(below);
    }
  }

  Size box_;
  int rank_;
  cpu::Buffer<std::uint8_t> memory_;
};

}  // namespace

std::unique_ptr<Method> own_histograms(const Spec& spec) { return std::make_unique<Histograms>(spec); }

}  // namespace glconv::rank::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::rank {

HWY_EXPORT(own_histograms);

Approach by_histogram(const SpecPtr& spec) {
  const Size box = spec->around.footprint.size();
  if (spec->values() != PixelType::u8 || !spec->around.footprint.is_box() || box.depth > 1)
    fail<Unsupported>("it takes 8-bit values under a box of one plane");
  if (box.height > UINT8_MAX || std::max(spec->rank + 1, spec->count() - spec->rank - 1) > INT16_MAX)
    fail<Unsupported>("the box is too large for its counters");
  return {.make = [=] { return HWY_DYNAMIC_DISPATCH(own_histograms)(*spec); },
          .block =
              [=](Size) {
                return Size{std::max(1536, 4 * box.width), 16 * box.height};
              },
          .seconds = 22 * vectors_per_group() * seconds_per_cycle};
}

}  // namespace glconv::rank
#endif
