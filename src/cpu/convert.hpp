#pragma once

#include <atomic>
#include <cstddef>

#include "glconv/format.hpp"

namespace glconv::cpu {

/// Converts runs of values between one pixel type and T, which is float or double. The two runs do not
/// overlap, and nothing beyond `count` values is touched.
template <class T>
struct Converter {
  void (*load)(const std::byte* from, T* to, std::ptrdiff_t count);
  /// Stores scale * value + offset. Integers round half to even and saturate, and NaN becomes 0.
  void (*store)(const T* from, std::byte* to, std::ptrdiff_t count, double scale, double offset);
  /// Copies past the caches, whatever the pixel type. Other threads may see that only after end_streaming().
  void (*stream)(const T* from, T* to, std::ptrdiff_t count);
};

/// Results of this size would leave the caches before anyone read them.
constexpr std::size_t bytes_worth_streaming = 32 << 20;

/// The end of a task does not order streamed stores.
inline void end_streaming() { std::atomic_thread_fence(std::memory_order_seq_cst); }

template <class T>
Converter<T> converter(PixelType type);

/// Loads as float and stores, in one loop.
using DirectConverter = void (*)(const std::byte* from, std::byte* to, std::ptrdiff_t count, double scale,
                                 double offset);
/// Null unless both types are among u8, u16, i16 and f32.
DirectConverter direct_converter(PixelType from, PixelType to);

}  // namespace glconv::cpu
