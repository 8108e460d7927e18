#include "io/jpeg/pictures.hpp"

#include "io/jpeg/segments.hpp"
#include "io/opaque.hpp"
#include "io/tiff/directory.hpp"

namespace glconv::io::jpeg {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view start_of_image = "\xFF\xD8";

struct Outline {
  std::string_view bytes;
  /// Its depth, size and number of components, as they are stored.
  std::string_view frame;
  /// The multi-picture index, a TIFF structure.
  std::string_view index;
  bool has_xmp = false;
};

/// Follows the markers to the picture's end, or the file's. Damage is left for libjpeg to name.
Outline take_picture(std::string_view& rest) {
  Outline outline;
  std::size_t at = start_of_image.size();
  while ((at = rest.find('\xFF', at)) != rest.npos && at + 1 < rest.size()) {
    const int marker = static_cast<unsigned char>(rest[at + 1]);
    at += marker == 0xFF ? 1 : 2;
    if (marker == 0xD9) break;
    const bool has_length = marker >= 0xC0 && marker != 0xFF && (marker < 0xD0 || marker > 0xD8);
    if (!has_length || at + 2 > rest.size()) continue;
    std::string_view segment =
        rest.substr(at, std::max<std::size_t>(to_unsigned(rest.substr(at, 2), std::endian::big), 2));
    at += segment.size();
    segment.remove_prefix(2);
    if (marker <= 0xCF && marker != 0xC4 && marker != 0xCC) outline.frame = segment.substr(0, 6);
    if (marker == app0 + 2 && take_prefix(segment, "MPF\0"sv)) outline.index = segment;
    if (marker == app0 + 1 && segment.starts_with("http://ns.adobe.com/xap/")) outline.has_xmp = true;
  }
  outline.bytes = take(rest, std::min(at, rest.size()));
  return outline;
}

enum class Use : std::uint8_t { other, preview, view };

/// What the index says that each picture is for. Empty if there is none, or it is damaged.
std::vector<Use> uses_in(std::string_view index) {
  constexpr int entries_tag = 0xB002;
  constexpr std::size_t entry_bytes = 16;
  std::vector<Use> uses;
  if (index.empty()) return uses;
  try {
    Input input = Input::in_memory(index);
    const tiff::Header header = tiff::read_header(input);
    const tiff::Directory directory = tiff::read_sound_tags(input, header.layout, header.first_directory);
    const tiff::Entry* entries = directory.find(entries_tag);
    for (std::size_t at = 0; entries != nullptr && at + entry_bytes <= entries->values.size();
         at += entry_bytes) {
      const std::uint64_t kind = to_unsigned(entries->values.substr(at, 4), header.layout.order) >> 16 & 0xFF;
      uses.push_back(kind == 1 ? Use::preview : kind == 2 ? Use::view : Use::other);
    }
  } catch (const Error&) {
    uses.clear();
  }
  return uses;
}

}  // namespace

std::vector<std::string_view> find_pages(std::string_view file, Page& rest) {
  const Outline first = take_picture(file);
  const std::vector<Use> uses = uses_in(first.index);
  std::vector<std::string_view> pages = {first.bytes};
  for (std::size_t number = 1; is_more_than_padding(file); ++number) {
    const std::size_t start = file.find(start_of_image);
    if (start == file.npos || is_more_than_padding(file.substr(0, start))) {
      rest.lose(file.find("ftyp") != file.npos ? "the video that is appended to it"
                                               : "the data that follows its picture");
      break;
    }
    file.remove_prefix(start);
    const Outline next = take_picture(file);
    const Use use = number < uses.size() ? uses[number] : Use::other;
    // Depth and gain maps can have the picture's size too, but XMP announces them.
    if (use == Use::view || (use == Use::other && next.frame == first.frame && !first.has_xmp)) {
      pages.push_back(next.bytes);
    } else if (use == Use::preview) {
      note_preview(rest.metadata.remarks);
    } else {
      rest.lose("its further pictures, such as gain and depth maps");
    }
  }
  return pages;
}

}  // namespace glconv::io::jpeg
