#include "io/samples.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/fail.hpp"

namespace glconv::io {
namespace {

template <class From, class To>
void widen(const std::byte* from, std::byte* to, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    From value{};
    std::memcpy(&value, from + i * sizeof(From), sizeof(From));
    reinterpret_cast<To*>(to)[i] =
        static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): int8 is signed
  }
}

template <class Stored, class Wide>
void narrow(const std::byte* from, std::byte* to, std::size_t count) {
  constexpr Stored lowest = std::numeric_limits<Stored>::min();
  constexpr Stored highest = std::numeric_limits<Stored>::max();
  for (std::size_t i = 0; i < count; ++i) {
    const Wide value = reinterpret_cast<const Wide*>(from)[i];
    // The two ends mark missing values, and come back exactly.
    const bool is_inside = value > static_cast<Wide>(lowest) && value < static_cast<Wide>(highest);
    if (is_inside && std::abs(value) >= 0x1p53)
      fail("integers of 2^53 and more cannot be kept exactly; ask for f64");
    reinterpret_cast<Stored*>(to)[i] = is_inside ? static_cast<Stored>(value) : value > 0 ? highest : lowest;
  }
}

/// The first row with a type is the one written.
constexpr std::array<SampleType, 12> types = {{
    {"u1", PixelType::u8, PixelType::u8},
    {"u2", PixelType::u16, PixelType::u16},
    {"i2", PixelType::i16, PixelType::i16},
    {"i4", PixelType::i32, PixelType::i32},
    {"f2", PixelType::f16, PixelType::f16},
    {"f4", PixelType::f32, PixelType::f32},
    {"f8", PixelType::f64, PixelType::f64},
    {"b1", PixelType::u8, PixelType::u8},
    {"i1", PixelType::u8, PixelType::i16, widen<std::int8_t, std::int16_t>,
     narrow<std::int8_t, std::int16_t>},
    {"u4", PixelType::i32, PixelType::f64, widen<std::uint32_t, double>, narrow<std::uint32_t, double>},
    {"i8", PixelType::f64, PixelType::f64, widen<std::int64_t, double>, narrow<std::int64_t, double>},
    {"u8", PixelType::f64, PixelType::f64, widen<std::uint64_t, double>, narrow<std::uint64_t, double>},
}};

}  // namespace

const SampleType* SampleType::find(std::string_view code) {
  const auto* found = std::ranges::find(types, code, &SampleType::code);
  return found == types.end() ? nullptr : found;
}

const SampleType& SampleType::of(PixelType type) {
  return *std::ranges::find(types, type, &SampleType::type);
}

}  // namespace glconv::io
