#include "io/samples.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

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
  // The largest 64-bit integers round up to a double that is out of their range.
  constexpr Stored highest = std::numeric_limits<Stored>::max();
  std::transform(reinterpret_cast<const Wide*>(from), reinterpret_cast<const Wide*>(from) + count,
                 reinterpret_cast<Stored*>(to), [](Wide value) {
                   return value < static_cast<Wide>(highest) ? static_cast<Stored>(value) : highest;
                 });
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
