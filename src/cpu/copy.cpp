#include "cpu/copy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "core/numbers.hpp"
#include "core/parallel.hpp"
#include "cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/copy.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace glconv::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

template <class T>
void copy_each(const std::byte* from, std::byte* to, CopiedAxis outer, CopiedAxis inner) {
  if (inner.length < std::min<std::ptrdiff_t>(outer.length, 8)) std::swap(outer, inner);
  for (std::ptrdiff_t i = 0; i < outer.length; ++i, from += outer.from, to += outer.to) {
#pragma GCC unroll 4
    for (std::ptrdiff_t j = 0; j < inner.length; ++j)
      std::memcpy(to + j * inner.to, from + j * inner.from, sizeof(T));
  }
}

#if HWY_TARGET != HWY_SCALAR
/// Of as many values a side as 16 bytes hold.
template <class T>
HWY_INLINE void transpose_square(const std::byte* from, std::ptrdiff_t from_step, std::byte* to,
                                 std::ptrdiff_t to_step) {
  constexpr int n = 16 / sizeof(T);
  const hn::Full128<T> d;
  const hn::Full128<std::uint8_t> bytes;
  std::array<hn::Vec<decltype(d)>, n> rows;
#pragma GCC unroll 16
  for (int i = 0; i < n; ++i)
    rows[i] = hn::BitCast(d, hn::LoadU(bytes, reinterpret_cast<const std::uint8_t*>(from + i * from_step)));
#pragma GCC unroll 4
  for (int round = 0; round < std::countr_zero(unsigned{n}); ++round) {
    const auto before = rows;
#pragma GCC unroll 8
    for (int i = 0; i < n / 2; ++i) {
      rows[2 * i] = hn::InterleaveLower(d, before[i], before[i + n / 2]);
      rows[2 * i + 1] = hn::InterleaveUpper(d, before[i], before[i + n / 2]);
    }
  }
#pragma GCC unroll 16
  for (int i = 0; i < n; ++i)
    hn::StoreU(hn::BitCast(bytes, rows[i]), bytes, reinterpret_cast<std::uint8_t*>(to + i * to_step));
}
#endif

template <class T>
void copy_block(const std::byte* from, std::byte* to, CopiedAxis outer, CopiedAxis inner) {
#if HWY_TARGET != HWY_SCALAR
  constexpr std::ptrdiff_t size = sizeof(T);
  constexpr std::ptrdiff_t n = 16 / size;
  if (outer.from == size && inner.to == size && std::min(outer.length, inner.length) >= n) {
    // The last squares overlap the ones before.
    for (std::ptrdiff_t row = 0; row < outer.length; row += n) {
      const std::ptrdiff_t i = std::min(row, outer.length - n);
      // Each row of the block is too short for the processor to foresee the next.
      for (std::ptrdiff_t ahead = n; ahead < 2 * n; ++ahead) {
        for (std::ptrdiff_t byte = 0; byte < inner.length * size; byte += 64)
          hwy::Prefetch(to + (i + ahead) * outer.to + byte);
      }
      for (std::ptrdiff_t j = i * size % 64 == 0 ? 0 : inner.length; j < inner.length; ++j)
        hwy::Prefetch(from + i * size + 64 + j * inner.from);
      for (std::ptrdiff_t column = 0; column < inner.length; column += n) {
        const std::ptrdiff_t j = std::min(column, inner.length - n);
        transpose_square<T>(from + i * size + j * inner.from, inner.from, to + i * outer.to + j * size,
                            outer.to);
      }
    }
    return;
  }
#endif
  copy_each<T>(from, to, outer, inner);
}

}  // namespace

void own_copy_block(const std::byte* from, std::byte* to, std::ptrdiff_t bytes, CopiedAxis outer,
                    CopiedAxis inner) {
  switch (bytes) {
    case 1: return copy_block<std::uint8_t>(from, to, outer, inner);
    case 2: return copy_block<std::uint16_t>(from, to, outer, inner);
    case 4: return copy_block<std::uint32_t>(from, to, outer, inner);
    default: return copy_block<std::uint64_t>(from, to, outer, inner);
  }
}

}  // namespace glconv::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::cpu {

HWY_EXPORT(own_copy_block);

namespace {

/// In the order of the target's memory, with neighbours joined where both arrays allow it.
std::span<CopiedAxis> simplified(std::span<CopiedAxis> axes) {
  std::ranges::sort(axes, std::ranges::greater(), [](CopiedAxis axis) { return std::abs(axis.to); });
  std::size_t count = 0;
  for (const CopiedAxis axis : axes) {
    if (axis.length == 1) continue;
    if (count > 0 && axes[count - 1].from == axis.from * axis.length &&
        axes[count - 1].to == axis.to * axis.length) {
      axes[count - 1] = {axes[count - 1].length * axis.length, axis.from, axis.to};
    } else {
      axes[count++] = axis;
    }
  }
  return axes.first(count);
}

CopiedAxis take_last(std::span<CopiedAxis>& axes) {
  if (axes.empty()) return {1, 0, 0};
  const CopiedAxis last = axes.back();
  axes = axes.first(axes.size() - 1);
  return last;
}

}  // namespace

void copy_strided(const std::byte* from, std::byte* to, std::ptrdiff_t value_bytes,
                  std::span<CopiedAxis> axes) {
  axes = simplified(axes);
  CopiedAxis inner = take_last(axes);
  const auto is_run = [&] { return inner.from == value_bytes && inner.to == value_bytes; };
  if (const std::ptrdiff_t run = inner.length * value_bytes; is_run() && (run == 2 || run == 4 || run == 8)) {
    value_bytes = run;
    inner = take_last(axes);
  }
  // A block's other axis is the one along which the source lies closest, so both use whole cache lines.
  if (!axes.empty())
    std::swap(*std::ranges::min_element(axes, {}, [](CopiedAxis axis) { return std::abs(axis.from); }),
              axes.back());
  const CopiedAxis outer = take_last(axes);
  const bool copies_runs = is_run() && inner.length * value_bytes >= 16;
  const bool crosses = outer.length > 1 && std::abs(outer.from) < std::abs(inner.from);
  const std::ptrdiff_t width =
      std::min<std::ptrdiff_t>(inner.length, crosses && outer.length > 16 ? 64 : 2048);
  const std::ptrdiff_t height =
      std::min(outer.length, std::max<std::ptrdiff_t>(16384 / value_bytes / width, 1));
  const std::ptrdiff_t across = ceil_div(inner.length, width);
  const std::ptrdiff_t down = ceil_div(outer.length, height);
  std::ptrdiff_t blocks = across * down;
  for (const CopiedAxis axis : axes) blocks *= axis.length;

  parallel_rows(static_cast<int>(blocks), width * height * value_bytes, [&](int first, int end) {
    for (std::ptrdiff_t block = first; block < end; ++block) {
      const std::ptrdiff_t x = block % across * width;
      const std::ptrdiff_t y = block / across % down * height;
      const std::byte* source = from + x * inner.from + y * outer.from;
      std::byte* target = to + x * inner.to + y * outer.to;
      for (std::ptrdiff_t rest = block / across / down, i = std::ssize(axes) - 1; i >= 0;
           rest /= axes[i--].length) {
        source += rest % axes[i].length * axes[i].from;
        target += rest % axes[i].length * axes[i].to;
      }
      const CopiedAxis rows{std::min(height, outer.length - y), outer.from, outer.to};
      const CopiedAxis row{std::min(width, inner.length - x), inner.from, inner.to};
      if (!copies_runs) HWY_DYNAMIC_DISPATCH(own_copy_block)(source, target, value_bytes, rows, row);
      for (std::ptrdiff_t i = 0; copies_runs && i < rows.length; ++i)
        std::memcpy(target + i * rows.to, source + i * rows.from, row.length * value_bytes);
    }
  });
}

void copy(ImageView from, MutableView to) {
  const bool are_alike =
      from.size() == to.size() && from.type() == to.type() && from.channels() == to.channels();
  if (!are_alike || from.size().empty() || (from.has_packed_rows() && to.has_packed_rows()) ||
      overlap(from, to))
    return copy_pixels(from, to);
  const Strides source = from.strides();
  const Strides target = to.strides();
  std::array<CopiedAxis, 4> axes = {{{from.depth(), source.plane, target.plane},
                                     {from.height(), source.row, target.row},
                                     {from.width(), source.pixel, target.pixel},
                                     {from.channels(), source.channel, target.channel}}};
  copy_strided(from.data(), to.data(), static_cast<std::ptrdiff_t>(size_of(from.type())), axes);
}

}  // namespace glconv::cpu
#endif
