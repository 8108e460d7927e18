// The chunks that describe a PNG's picture, on their way in and out.
#include <algorithm>
#include <array>
#include <charconv>

#include "core/text.hpp"
#include "io/deflate.hpp"
#include "io/exif.hpp"
#include "io/opaque.hpp"
#include "io/orientation.hpp"
#include "io/png/png.hpp"

namespace glconv::io::png {
namespace {

constexpr auto big = std::endian::big;
constexpr std::string_view exif_prefix{"Exif\0\0", 6};
constexpr std::array colors = {"gAMA", "cHRM", "sRGB", "cICP", "mDCV", "cLLI"};

std::optional<Metadata::Resolution> resolution_in(std::string_view data) {
  const auto x = static_cast<double>(to_unsigned(take(data, 4), big));
  const auto y = static_cast<double>(to_unsigned(take(data, 4), big));
  const bool per_metre = data == "\1";
  if (x == 0 || y == 0 || (!per_metre && x == y)) return {};
  if (!per_metre) return {{x, y}};
  return {{x / 100, y / 100, Metadata::Resolution::Unit::centimetre}};
}

/// ImageMagick and GIMP store a profile as a line with its name, one with its length, and hexadecimal.
std::string raw_profile_in(std::string_view text) {
  const std::vector<std::string_view> lines = split_words(text, "\n");
  std::string bytes;
  for (std::size_t i = 2; i < lines.size(); ++i) {
    for (std::string_view line = lines[i]; line.size() >= 2; line.remove_prefix(2)) {
      std::uint8_t value = 0;
      std::from_chars(line.data(), line.data() + 2, value, 16);
      bytes += static_cast<char>(value);
    }
  }
  return bytes;
}

void take_exif_once(std::string_view block, Page& page) {
  take_prefix(block, exif_prefix);
  if (page.metadata.find(Kind::exif).empty()) take_exif(std::string(block), page);
}

/// False if it is ordinary text.
bool take_known_text(std::string_view type, const Text& text, Page& page) {
  const bool is_raw_xmp = text.keyword == "Raw profile type xmp";
  if (text.keyword == xmp_keyword || is_raw_xmp) {
    if (page.metadata.find(Kind::xmp).empty())
      page.metadata.add(Kind::xmp, is_raw_xmp ? raw_profile_in(text.value) : text.value);
  } else if (text.keyword == "Raw profile type exif" || text.keyword == "Raw profile type APP1") {
    take_exif_once(raw_profile_in(text.value), page);
  } else if (text.keyword == description_keyword && type != "zTXt") {
    page.metadata.add(Kind::description, text.value);
  } else {
    return false;
  }
  return true;
}

void describe(std::string_view type, std::string_view data, Page& page) {
  // These are about how the pixels are stored, or are read through libspng.
  constexpr std::array storage = {"tRNS", "bKGD", "sBIT", "hIST", "sPLT",
                                  "tIME", "iCCP", "iDOT", "acTL", "fcTL"};
  constexpr std::array known = {"sCAL", "pCAL", "sTER"};
  const auto is_lower = [](char letter) { return (letter & 0x20) != 0; };
  if (!is_lower(type[0]) || std::ranges::count(storage, type) != 0) return;
  const std::optional<Text> text = is_text_chunk(type) ? text_in(type, data) : std::nullopt;
  if (text && take_known_text(type, *text, page)) return;
  if (type == "pHYs") {
    page.metadata.resolution = resolution_in(data);
  } else if (type == "eXIf") {
    take_exif_once(data, page);
  } else if (is_lower(type[3]) || std::ranges::count(colors, type) != 0 ||
             std::ranges::count(known, type) != 0) {
    // A small last letter marks a chunk that is safe to copy to changed pixels.
    page.metadata.add(Kind::png_chunk, data, type);
  } else {
    page.remark(fmt::format("the PNG chunk {} was left out, since it depends on the pixels", type));
  }
}

/// ImageMagick repeats EXIF's tags as text, and thumbnails name their original.
bool repeats_storage(std::string_view keyword) {
  constexpr std::array starts = {
      "Thumb::",        "exif:thumbnail:", "exif:Orientation", "exif:PixelXDimension", "exif:PixelYDimension",
      "exif:ExifImage", "exif:ImageWidth", "exif:ImageLength", "exif:MakerNote",       "png:"};
  return std::ranges::any_of(starts, [&](const char* start) { return keyword.starts_with(start); });
}

std::optional<std::string> moved_offset(std::string_view data, const Page& page) {
  const bool in_pixels = data.size() == 9 && data[8] == 0;
  if (!in_pixels || page.metadata.turned != 1 || is_resized(page)) return std::nullopt;
  const Placement placement = placement_of(page);
  return to_bytes(to_unsigned(data.substr(0, 4), big) - shift_of(placement.x), 4, big) +
         to_bytes(to_unsigned(data.substr(4, 4), big) - shift_of(placement.y), 4, big) + '\0';
}

}  // namespace

std::optional<Text> text_in(std::string_view type, std::string_view data) {
  const std::string_view keyword = take_field(data);
  if (type == "tEXt") return Text{keyword, std::string(data)};
  if (data.size() < 2) return std::nullopt;
  const bool compressed = take(data, 1)[0] != 0 || type == "zTXt";
  if (type == "iTXt") {
    // The method, the language and the translated keyword.
    take(data, 1);
    take_field(data);
    take_field(data);
  }
  constexpr std::size_t longest = std::size_t{16} << 20;
  std::optional<std::string> value = compressed ? inflate(data, longest) : std::string(data);
  return value ? std::optional(Text{keyword, std::move(*value)}) : std::nullopt;
}

// Chunks may follow the pixels, where libspng would come to them too late, and it skips the last checksum.
std::vector<std::string_view> read_chunks(std::string_view file, Page& page) {
  std::vector<std::string_view> pixels;
  int frames = 1;
  take(file, signature.size());
  for (std::string_view type; type != "IEND";) {
    const std::string_view chunk = take(file, 4 + to_unsigned(take(file, 4), big));
    type = chunk.substr(0, 4);
    if (to_unsigned(take(file, 4), big) != crc32(chunk)) fail("bad PNG data: a checksum is wrong");
    if (!std::ranges::all_of(type, is_letter)) fail("bad PNG data: a chunk has no name");
    if (type == "IDAT") pixels.push_back(chunk.substr(4));
    if (type == "fcTL" && !pixels.empty()) ++frames;
    describe(type, chunk.substr(4), page);
  }
  if (frames > 1) fail("it is an animation of {} frames; save them as separate images", frames);
  if (file.starts_with(signature))
    fail("it holds several images, one after another; save each to a file of its own");
  if (is_more_than_padding(file)) page.lose("the data that follows its picture");
  return pixels;
}

std::optional<std::string> updated_chunk(std::string_view type, const std::string& data, const Page& page,
                                         const Sink& sink) {
  const auto stale = [&](std::string_view what) {
    sink.notes.push_back(fmt::format("left out, since it is not true of the result: {}", what));
    return std::nullopt;
  };
  if (std::ranges::count(colors, type) != 0) return data;
  if (is_text_chunk(type)) {
    const std::optional<Text> text = text_in(type, data);
    if (text && repeats_storage(text->keyword)) return stale("PNG text about how the input was stored");
    if (text && !looks_encoded(text->value)) return data;
    return leaves_out_opaque("encoded PNG text", sink) ? std::nullopt : std::optional(data);
  }
  if (type == "sCAL" || type == "oFFs" || type == "sTER" || type == "pCAL") {
    const bool holds = type == "pCAL"   ? page.metadata.gain == 1 && !has_new_type(page)
                       : type == "sCAL" ? !swaps_axes(page.metadata.turned) && !is_resized(page)
                                        : !has_moved(page);
    const std::optional<std::string> kept = holds            ? data
                                            : type == "oFFs" ? moved_offset(data, page)
                                                             : std::nullopt;
    return kept ? kept : stale(fmt::format("the PNG chunk {}", type));
  }
  return leaves_out_opaque(fmt::format("the PNG chunk {}", type), sink) ? std::nullopt : std::optional(data);
}

}  // namespace glconv::io::png
