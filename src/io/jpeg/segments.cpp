#include "io/jpeg/segments.hpp"

#include "io/exif.hpp"

namespace glconv::io::jpeg {
namespace {

using namespace std::string_view_literals;

constexpr auto big = std::endian::big;
constexpr std::string_view exif_prefix = "Exif\0\0"sv;
constexpr std::string_view xmp_prefix = "http://ns.adobe.com/xap/1.0/\0"sv;
constexpr std::string_view photoshop_prefix = "Photoshop 3.0\0"sv;
/// Photoshop's resource 0x404, with no name.
constexpr std::string_view iptc_resource = "8BIM\4\4\0\0"sv;

/// Photoshop's other resources are its own settings, and another thumbnail.
void take_iptc(std::string_view resources, Page& page) {
  const std::size_t start = resources.find(iptc_resource);
  if (start == std::string_view::npos || resources.size() - start < iptc_resource.size() + 4) return;
  resources.remove_prefix(start + iptc_resource.size());
  const std::size_t length = to_unsigned(take(resources, 4), big);
  if (length <= resources.size()) return page.metadata.add(Kind::iptc, resources.substr(0, length));
  page.metadata.remarks.emplace_back("IPTC data that spans several JPEG segments was left out");
}

}  // namespace

void describe(int marker, std::string_view bytes, Page& page) {
  if (marker == comment) {
    page.metadata.add(Kind::description, bytes.substr(0, bytes.find_last_not_of('\0') + 1));
  } else if (take_prefix(bytes, exif_prefix)) {
    if (page.metadata.find(Kind::exif).empty()) take_exif(std::string(bytes), page);
  } else if (take_prefix(bytes, xmp_prefix)) {
    page.metadata.add(Kind::xmp, bytes.substr(0, bytes.find_last_not_of('\0') + 1));
  } else if (take_prefix(bytes, photoshop_prefix)) {
    take_iptc(bytes, page);
  } else if (bytes.starts_with("http://ns.adobe.com/xmp/extension/")) {
    page.lose("its extended XMP data, where cameras keep depth maps and further pictures");
  } else if (bytes.starts_with("FLIR")) {
    page.lose("its thermal image");
  } else if (!bytes.starts_with("ICC_PROFILE") && !bytes.starts_with("MPF")) {
    page.metadata.remarks.push_back(
        fmt::format("a JPEG segment of unknown meaning (APP{}) was left out", marker - app0));
  }
}

std::vector<Segment> segments_for(const Page& page, Notes& notes) {
  std::vector<Segment> segments;
  const auto add = [&](std::string_view what, int marker, std::string_view prefix, const std::string& bytes) {
    constexpr std::size_t longest = 65533;
    if (prefix.size() + bytes.size() <= longest) {
      segments.push_back({marker, std::string(prefix) + bytes});
    } else {
      notes.push_back(fmt::format("the {} is too long for JPEG, and was left out", what));
    }
  };
  if (const std::string exif(page.metadata.find(Kind::exif)); !exif.empty())
    add("EXIF data", app0 + 1, exif_prefix, exif);
  for (const Metadata::Item& item : page.metadata.items) {
    const std::string& bytes = item.bytes;
    if (item.kind == Kind::xmp) add("XMP data", app0 + 1, xmp_prefix, bytes);
    if (item.kind == Kind::description) add("description", comment, "", bytes);
    if (item.kind == Kind::iptc) {
      add("IPTC data", app0 + 13, photoshop_prefix,
          std::string(iptc_resource) + to_bytes(bytes.size(), 4, big) + bytes +
              std::string(bytes.size() % 2, '\0'));
    }
  }
  return segments;
}

}  // namespace glconv::io::jpeg
