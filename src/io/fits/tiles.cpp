// CFITSIO trusts what a tile-compressed image says of itself, and crashes or hangs where that is wrong.
#include <algorithm>

#include "core/numbers.hpp"
#include "io/fits/fits.hpp"

namespace glconv::io::fits {
namespace {

constexpr auto big = std::endian::big;

[[noreturn]] void fail_damaged() { fail("bad FITS data: a compressed image is damaged"); }

std::int64_t whole(const Header& header, std::string_view key, double least, double most, double otherwise) {
  const double value = header.has(key) ? header.number(key).value_or(-1) : otherwise;
  if (!(value >= least && value <= most)) fail_damaged();
  return static_cast<std::int64_t>(value);
}

struct Tiling {
  std::int64_t length;
  std::int64_t tile;
};

double pixels_in_tile(std::span<const Tiling> axes, std::int64_t tile) {
  double pixels = 1;
  for (const Tiling& axis : axes) {
    const std::int64_t count = ceil_div(axis.length, axis.tile);
    pixels *= std::min(axis.tile, axis.length - tile % count * axis.tile);
    tile /= count;
  }
  return pixels;
}

/// It starts with a mark, its two lengths, a scale, a sum and three counts of bit planes.
void check_hcompress(std::string_view stream, double pixels) {
  const std::string_view start = take(stream, 25);
  if (1.0 * to_unsigned(start.substr(2, 4), big) * to_unsigned(start.substr(6, 4), big) != pixels)
    fail_damaged();
  if (std::ranges::any_of(start.substr(22), [](unsigned char planes) { return planes > 64; })) fail_damaged();
}

/// Its first words say where its list starts, and how many words it has.
void check_plio(std::string_view stream) {
  if (stream.size() < 10) fail_damaged();
  const auto word = [&](std::size_t i) {
    return static_cast<std::int16_t>(to_unsigned(stream.substr(2 * i, 2), big));
  };
  const std::int64_t words = word(2) > 0 ? word(2) : word(4) * std::int64_t{32768} + word(3);
  if (2 * words > std::ssize(stream) || (word(2) <= 0 && word(1) < 0)) fail_damaged();
  // Codes have three bits.
  for (std::int64_t i = word(2) > 0 ? 3 : word(1); i < words; ++i) {
    if (word(i) < 0) fail_damaged();
  }
}

}  // namespace

void check_tiles(std::string_view unit) {
  const Header header(unit);
  if (!header.has("ZIMAGE") || header.text("XTENSION") != "BINTABLE") return;
  constexpr double longest = 1 << 24;
  std::vector<Tiling> axes(whole(header, "ZNAXIS", 0, 6, 0));
  for (std::size_t i = 0; i < axes.size(); ++i) {
    axes[i].length = whole(header, fmt::format("ZNAXIS{}", i + 1), 1, longest, 0);
    axes[i].tile = whole(header, fmt::format("ZTILE{}", i + 1), 1, longest, i == 0 ? axes[i].length : 1);
  }
  whole(header, "ZPCOUNT", 0, 0, 0);
  whole(header, "ZGCOUNT", 0, 1, 1);
  const std::string method = header.text("ZCMPTYPE");
  if (method.starts_with("RICE")) whole(header, "ZVAL1", 1, 4096, 32);
  const bool is_plio = method == "PLIO_1";
  if ((!is_plio && method != "HCOMPRESS_1") || header.text("TTYPE1") != "COMPRESSED_DATA") return;
  // Each row of the table starts with the length of a tile's stream, and its place in the heap.
  const std::size_t word = header.text("TFORM1").find('Q') != std::string::npos ? 8 : 4;
  const std::int64_t row_bytes = whole(header, "NAXIS1", 2.0 * word, longest, 0);
  const std::int64_t rows = whole(header, "NAXIS2", 0, INT32_MAX, 0);
  take(unit, header.blocks().size());
  const std::int64_t heap = whole(header, "THEAP", 0, 1.0 * unit.size(), 1.0 * rows * row_bytes);
  for (std::int64_t row = 0; row < rows; ++row) {
    std::string_view cells = unit;
    take(cells, row * row_bytes);
    const std::uint64_t count = std::min<std::uint64_t>(to_unsigned(take(cells, word), big), unit.size());
    std::string_view stream = unit.substr(heap);
    take(stream, to_unsigned(take(cells, word), big));
    if (count == 0) continue;
    is_plio ? check_plio(take(stream, 2 * count))
            : check_hcompress(take(stream, count), pixels_in_tile(axes, row));
  }
}

}  // namespace glconv::io::fits
