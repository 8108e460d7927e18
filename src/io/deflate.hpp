#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Compression through ISA-L, which is several times as fast as zlib's fastest level.
namespace glconv::io {

/// Pieces of this size compress as well as one long run, and stay in the cache.
constexpr std::size_t deflate_piece_bytes = std::size_t{256} << 10;

/// A whole zlib stream.
std::string deflate(std::string_view bytes);

/// Nothing if the zlib stream is damaged, or holds more than this.
std::optional<std::string> inflate(std::string_view stream, std::size_t most_bytes);

/// A piece that depends on no other, so that pieces can be made on many threads. A zlib stream is zlib_start,
/// the pieces, and zlib_end() of their Adler sum.
std::string deflate_piece(std::string_view bytes);
constexpr std::string_view zlib_start = "\x78\x01";
std::string zlib_end(std::uint32_t adler);

/// The Adler sum of a run of bytes. Sums of neighbouring runs can be joined.
struct Adler {
  std::uint32_t sum = 1;
  std::size_t length = 0;

  static Adler of(std::string_view bytes);
  void append(Adler next);
};

std::uint32_t crc32(std::string_view bytes);

}  // namespace glconv::io
