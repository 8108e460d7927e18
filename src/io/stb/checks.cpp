#include "io/stb/checks.hpp"

#include <algorithm>
#include <array>

#include "io/bytes.hpp"

namespace glconv::io::stb {
namespace {

constexpr auto big = std::endian::big;
constexpr auto little = std::endian::little;

std::uint64_t number_at(std::string_view bytes, std::size_t at, std::size_t count, std::endian order) {
  take(bytes, at);
  return to_unsigned(take(bytes, count), order);
}

/// Walks the blocks, and decodes none.
int count_gif_frames(std::string_view rest) {
  const auto byte = [&] { return to_unsigned(take(rest, 1), big); };
  const auto skip_palette = [&](std::uint64_t flags) {
    take(rest, (flags & 0x80) != 0 ? 6U << (flags & 7) : 0);
  };
  skip_palette(number_at(take(rest, 13), 10, 1, big));
  int frames = 0;
  while (!rest.empty() && (rest[0] == ',' || rest[0] == '!')) {
    if (byte() == ',') {
      ++frames;
      skip_palette(number_at(take(rest, 9), 8, 1, big));
    }
    // The size of the codes, or the kind of extension, and then pieces until an empty one.
    byte();
    while (!take(rest, byte()).empty()) {
    }
  }
  return frames;
}

void check_bmp(std::string_view bytes) {
  constexpr std::uint64_t oldest_header = 12;
  const std::uint64_t header = number_at(bytes, 14, 4, little);
  const std::uint64_t method = header == oldest_header ? 0 : number_at(bytes, 30, 4, little);
  if (method == 1 || method == 2)
    fail("run-length compressed BMP files are not supported; convert it to PNG");
  if (method == 4 || method == 5)
    fail("BMP files that wrap JPEG or PNG data are not supported; convert it to PNG");
  constexpr std::array<std::uint64_t, 5> known = {oldest_header, 40, 56, 108, 124};
  if (std::ranges::count(known, header) == 0)
    fail("BMP files with a header of {} bytes are not supported; convert it to PNG", header);
  if (number_at(bytes, 10, 4, little) < 14 + header) fail("bad BMP data: its pixels start within its header");
}

Checked check_psd(std::string_view bytes) {
  std::string_view rest = bytes;
  const std::string_view header = take(rest, 26);
  const auto field = [&](std::size_t at, std::size_t count = 2) { return number_at(header, at, count, big); };
  const std::uint64_t channels = field(12);
  const std::uint64_t depth = field(22);
  if (field(4) != 1) fail("Photoshop's large documents (PSB) are not supported; save it as TIFF");
  if (field(24) != 3 || (depth != 8 && depth != 16))
    fail("PSD files are supported only in RGB of 8 or 16 bits; save it as TIFF");
  // Colour data, resources and layers.
  std::string_view layers;
  for (int section = 0; section < 3; ++section) layers = take(rest, to_unsigned(take(rest, 4), big));
  const bool compressed = to_unsigned(take(rest, 2), big) != 0;
  // stb_image unpacks these as if they had 8 bits, and returns noise.
  if (compressed && depth == 16) fail("compressed 16-bit PSD files are not supported; convert it to PNG");
  const auto count = static_cast<std::int16_t>(
      layers.size() >= 6 && number_at(layers, 0, 4, big) != 0 ? number_at(layers, 4, 2, big) : 0);
  // With layers, only a negative count makes the fourth channel alpha. Else it is a saved selection.
  Checked checked{.may_have_alpha = count <= 0,
                  .has_layers = std::abs(count) > 1 || channels > (count > 0 ? 3 : 4)};
  if (checked.may_have_alpha || channels <= 3) return checked;
  checked.simplified = bytes;
  const std::size_t lengths = 2 * field(14, 4);
  if (compressed)
    checked.simplified.erase(bytes.size() - rest.size() + take(rest, 3 * lengths).size(),
                             (channels - 3) * lengths);
  checked.simplified.replace(12, 2, to_bytes(3, 2, big));
  return checked;
}

Checked check_tga(std::string_view bytes) {
  const std::uint64_t descriptor = number_at(bytes, 17, 1, little);
  const bool is_mapped = bytes[1] != 0;
  constexpr int mirrored = 2;
  Checked checked{.orientation = (descriptor & 0x10) != 0 ? mirrored : 1,
                  .may_have_alpha = is_mapped || (descriptor & 15) != 0};
  // The second version says in an extension what the fourth channel is. Below 3, it is not alpha.
  constexpr std::string_view signature{"TRUEVISION-XFILE.\0", 18};
  if (!bytes.ends_with(signature) || bytes.size() < 26) return checked;
  const std::uint64_t extension = number_at(bytes, bytes.size() - 26, 4, little);
  if (extension != 0) checked.may_have_alpha = number_at(bytes, extension + 494, 1, little) >= 3;
  return checked;
}

void check_hdr(std::string_view bytes) {
  const std::size_t end = bytes.find("\n\n");
  if (end == bytes.npos) fail_truncated();
  if (bytes.substr(0, end).find("xyze") != bytes.npos)
    fail("Radiance files in XYZ are not supported; convert it to RGB");
  const std::string_view order = bytes.substr(end + 2, bytes.find('\n', end + 2) - end - 2);
  if (!order.starts_with("-Y") || order.find("+X") == order.npos)
    fail("Radiance files are supported only with rows from the top and columns from the left");
}

}  // namespace

Checked check(std::string_view bytes) {
  if (is_psd(bytes)) return check_psd(bytes);
  if (is_gif(bytes)) {
    if (const int frames = count_gif_frames(bytes); frames > 1)
      fail("it is an animation of {} frames; save them as separate images", frames);
  } else if (is_bmp(bytes)) {
    check_bmp(bytes);
  } else if (is_hdr(bytes)) {
    check_hdr(bytes);
  } else if (!is_pic(bytes)) {
    // TGA has no signature.
    return check_tga(bytes);
  }
  return {};
}

}  // namespace glconv::io::stb
