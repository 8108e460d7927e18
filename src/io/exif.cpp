#include "io/exif.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "io/opaque.hpp"
#include "io/orientation.hpp"

namespace glconv::io {
namespace {

using tiff::Directory;
using tiff::Entry;
using tiff::Type;
using Entries = std::vector<Entry>;

constexpr int orientation_tag = 274;
constexpr int x_resolution_tag = 282;
constexpr int y_resolution_tag = 283;
constexpr int resolution_unit_tag = 296;
constexpr int user_comment_tag = 37510;
constexpr int width_tag = 40962;
constexpr int height_tag = 40963;
constexpr int interoperability_tag = 40965;
constexpr int focal_plane_x_tag = 41486;
constexpr const char* damaged = "the EXIF data is damaged, and was left out";

/// An EXIF block that is edited in place, since makers' notes hold offsets that only their makers understand.
class Block {
 public:
  explicit Block(std::string& bytes)
      : bytes_(bytes), input_(Input::in_memory(bytes)), header_(tiff::read_header(input_)) {}

  std::endian order() const { return header_.layout.order; }
  Directory main() { return at(header_.first_directory); }
  Directory at(std::uint64_t offset) { return tiff::read_sound_tags(input_, header_.layout, offset); }
  void wipe(std::uint64_t offset, std::uint64_t count) {
    constexpr std::uint64_t header_bytes = 8;
    if (offset < header_bytes || offset > bytes_.size()) return;
    std::fill_n(bytes_.begin() + offset, input_.available(offset, count), '\0');
  }
  /// Gives a stored tag these values, or zeros if they are missing or do not fit.
  void overwrite(const Entry& stored, const Entry* now) {
    const bool fits = now != nullptr && now->values.size() == stored.values.size();
    if (!fits) return wipe(stored.offset, stored.values.size());
    bytes_.replace(stored.offset, stored.values.size(), now->in_order(order()));
  }

 private:
  std::string& bytes_;
  Input input_;
  tiff::Header header_;
};

void remove_thumbnail(Block& block, const Directory& main, Page& page) {
  if (main.next == 0) return;
  block.wipe(main.next_offset, 4);
  note_preview(page.metadata.remarks);
  try {
    const Directory small = block.at(main.next);
    // The offset and length of a JPEG stream, or of a strip.
    for (const auto& [offset, length] : {std::pair(513, 514), std::pair(273, 279)})
      block.wipe(small.number(offset), small.number(length));
  } catch (const Error&) {
    // Editors leave links that lead nowhere, and the rest is still worth keeping.
  }
}

Entries read_linked(Input& input, tiff::Layout layout, std::uint64_t offset) {
  return offset == 0 ? Entries() : tiff::read_sound_tags(input, layout, offset).entries;
}

Entry* find(Entries& entries, int tag) {
  const auto found = std::ranges::find(entries, tag, &Entry::tag);
  return found == entries.end() ? nullptr : &*found;
}

bool is_opaque(const Entry& entry) {
  if (entry.tag == ExifTags::maker_note_tag) return true;
  // The last five are Windows's, in UTF-16.
  if (entry.type == Type::text || entry.tag == user_comment_tag ||
      (entry.tag >= 40091 && entry.tag <= 40095)) {
    const bool wide =
        entry.type != Type::text && (entry.tag != user_comment_tag || entry.values.starts_with("UNICODE"));
    std::string text = entry.values;
    std::erase_if(text, [&](char c) { return c == '\0' || (wide && c > 0 && c < ' '); });
    return looks_encoded(text);
  }
  constexpr std::size_t longest_numbers = 128;
  return entry.values.size() > longest_numbers && is_more_than_padding(entry.values);
}

void update(ExifTags& tags, const Page& page, const Sink& sink) {
  for (Entries* entries : {&tags.main, &tags.photo, &tags.gps, &tags.interoperability}) {
    std::erase_if(*entries, [&](const Entry& entry) {
      return is_opaque(entry) &&
             leaves_out_opaque(
                 entry.tag == ExifTags::maker_note_tag ? "the maker's note" : "encoded EXIF tags", sink);
    });
  }
  for (const auto& [tag, length] : {std::pair(width_tag, page.size.width), {height_tag, page.size.height}}) {
    if (Entry* entry = find(tags.photo, tag)) {
      const Type type = entry->type == Type::u16 && length <= UINT16_MAX ? Type::u16 : Type::u32;
      *entry = Entry::numbers(tag, type, {static_cast<std::uint64_t>(length)});
    }
  }
  const auto erase = [](Entries& entries, std::initializer_list<int> unwanted) {
    return std::erase_if(entries,
                         [&](const Entry& entry) { return std::ranges::count(unwanted, entry.tag) != 0; });
  };
  constexpr int compressed_bits_tag = 37122;
  constexpr int subject_area_tag = 37396;
  constexpr int subject_location_tag = 41492;
  erase(tags.photo, {compressed_bits_tag});
  if (!has_moved(page)) return;
  // The size of a related image, which cameras set to their own.
  erase(tags.interoperability, {4097, 4098});
  if (erase(tags.photo, {subject_area_tag, subject_location_tag}) != 0)
    sink.notes.emplace_back(
        "left out, since the picture was turned or changed size: EXIF's place of the subject");
  for (const auto& [entries, tag] :
       {std::pair(&tags.main, x_resolution_tag), {&tags.photo, focal_plane_x_tag}}) {
    Entry* x = find(*entries, tag);
    Entry* y = find(*entries, tag + 1);
    if (x != nullptr && y != nullptr && swaps_axes(page.metadata.turned)) {
      std::swap(x->tag, y->tag);
      std::swap(x, y);
    }
    for (const auto& [entry, line] : {std::pair(x, placement_of(page).x), {y, placement_of(page).y}}) {
      if (entry != nullptr && line.scale != 1)
        *entry = Entry::fraction(entry->tag, entry->real() * line.scale);
    }
  }
}

/// Makes the same changes without moving anything.
void overwrite(Block& block, ExifTags tags) {
  const Directory main = block.main();
  for (const Entry& stored : main.entries) {
    const Entry* now = find(tags.main, stored.tag);
    if (now != nullptr) block.overwrite(stored, now);
  }
  if (main.number(ExifTags::photo_tag) == 0) return;
  for (const Entry& stored : block.at(main.number(ExifTags::photo_tag)).entries) {
    if (stored.tag != interoperability_tag) block.overwrite(stored, find(tags.photo, stored.tag));
  }
}

}  // namespace

void take_exif(std::string bytes, Page& page) {
  try {
    Block block(bytes);
    const Directory main = block.main();
    if (const std::uint64_t orientation = main.number(orientation_tag);
        orientation >= 2 && orientation <= 8) {
      page.orientation = static_cast<int>(orientation);
      const Entry& stored = *main.find(orientation_tag);
      const Entry upright = Entry::numbers(orientation_tag, stored.type, {1});
      block.overwrite(stored, &upright);
    }
    if (!page.metadata.resolution) page.metadata.resolution = resolution_of(main);
    remove_thumbnail(block, main, page);
    page.metadata.add(Kind::exif, bytes);
  } catch (const Error&) {
    page.remark(damaged);
  }
}

std::string updated_exif(const std::string& block, const Page& page, const Sink& sink) {
  try {
    ExifTags tags = ExifTags::read(block);
    update(tags, page, sink);
    std::string bytes = block;
    Block stored(bytes);
    // A new block has none of the bytes between the tags, where cameras also put previews. Comments in UTF-16
    // follow the old one's byte order.
    if (!sink.options.keep_opaque) return tags.block(stored.order());
    overwrite(stored, std::move(tags));
    return bytes;
  } catch (const Error&) {
    sink.notes.emplace_back(damaged);
    return "";
  }
}

bool ExifTags::is_main(int tag) {
  constexpr std::array tags = {271,   272,   305,   306,   315,   18246, 18249,
                               33432, 40091, 40092, 40093, 40094, 40095};
  return std::ranges::count(tags, tag) != 0;
}

ExifTags ExifTags::read(Input& input, tiff::Layout layout, const Directory& main) {
  ExifTags tags{{},
                read_linked(input, layout, main.number(photo_tag)),
                read_linked(input, layout, main.number(gps_tag))};
  std::ranges::copy_if(main.entries, std::back_inserter(tags.main), is_main, &Entry::tag);
  if (const Entry* link = find(tags.photo, interoperability_tag)) {
    try {
      tags.interoperability = read_linked(input, layout, link->number());
    } catch (const Error&) {
      // Editors often copy this link without its directory.
    }
    std::erase_if(tags.photo, [](const Entry& entry) { return entry.tag == interoperability_tag; });
  }
  return tags;
}

ExifTags ExifTags::read(std::string_view block) {
  Input input = Input::in_memory(block);
  const tiff::Header header = tiff::read_header(input);
  const Directory main = tiff::read_sound_tags(input, header.layout, header.first_directory);
  ExifTags tags = read(input, header.layout, main);
  // The white point, the primaries and where chroma is sited.
  constexpr std::array numbers = {
      orientation_tag, x_resolution_tag, y_resolution_tag, resolution_unit_tag, 318, 319, 531};
  for (const Entry& entry : main.entries) {
    if (!is_main(entry.tag) && (entry.type == Type::text || std::ranges::count(numbers, entry.tag) != 0))
      tags.main.push_back(entry);
  }
  return tags;
}

Entries ExifTags::encode(tiff::Layout layout, std::uint64_t offset, std::string& bytes) const {
  const auto link = [&](Entries from, int tag, const Entries& linked) {
    if (linked.empty()) return from;
    from.push_back(Entry::numbers(tag, layout.wide ? Type::u64 : Type::u32, {offset + bytes.size()}));
    bytes += tiff::encode_directory(linked, layout, offset + bytes.size());
    return from;
  };
  return link(link(main, photo_tag, link(photo, interoperability_tag, interoperability)), gps_tag, gps);
}

std::string ExifTags::block(std::endian order) const {
  constexpr std::size_t header_bytes = 8;
  // Some readers expect the main directory first, so its length is found by a trial.
  std::string linked;
  const std::size_t length = tiff::encode_directory(encode({order}, 0, linked), {order}, 0).size();
  linked.clear();
  const Entries entries = encode({order}, header_bytes + length, linked);
  return tiff::encode_header({{order}, header_bytes}) +
         tiff::encode_directory(entries, {order}, header_bytes) + linked;
}

std::optional<Metadata::Resolution> resolution_of(const Directory& directory) {
  const Entry* x = directory.find(x_resolution_tag);
  const Entry* y = directory.find(y_resolution_tag);
  const std::uint64_t unit = directory.number(resolution_unit_tag, 2);
  if (x == nullptr || y == nullptr || x->real() == 0 || y->real() == 0 || unit < 1 || unit > 3) return {};
  if (x->real() == 1 && y->real() == 1 && unit == 1) return {};
  return {{x->real(), y->real(), static_cast<Metadata::Resolution::Unit>(unit - 1)}};
}

}  // namespace glconv::io
