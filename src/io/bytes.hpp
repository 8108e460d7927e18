#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/fail.hpp"

namespace glconv::io {

[[noreturn]] inline void fail_truncated() { fail("the file is truncated"); }

/// Takes bytes off the front.
inline std::string_view take(std::string_view& rest, std::size_t count) {
  if (rest.size() < count) fail_truncated();
  const std::string_view front = rest.substr(0, count);
  rest.remove_prefix(count);
  return front;
}

/// Whether the text began with `prefix`, which is then gone.
inline bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Takes the text before the next zero, and the zero.
inline std::string_view take_field(std::string_view& rest) {
  const std::string_view field = take(rest, std::min(rest.find('\0'), rest.size()));
  take_prefix(rest, {"\0", 1});
  return field;
}

inline std::uint64_t to_unsigned(std::string_view bytes, std::endian order) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value =
        value << 8 | static_cast<unsigned char>(bytes[order == std::endian::big ? i : bytes.size() - 1 - i]);
  }
  return value;
}

inline std::string to_bytes(std::uint64_t value, std::size_t count, std::endian order) {
  std::string bytes(count, '\0');
  for (std::size_t i = 0; i < count; ++i, value >>= 8) {
    bytes[order == std::endian::big ? count - 1 - i : i] = static_cast<char>(value);
  }
  return bytes;
}

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

inline std::string_view as_text(const void* data, std::size_t count) {
  return {static_cast<const char*>(data), count};
}

inline const unsigned char* as_unsigned(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

}  // namespace glconv::io
