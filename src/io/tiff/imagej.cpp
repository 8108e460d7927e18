#include "io/tiff/imagej.hpp"

#include <algorithm>
#include <array>

#include "core/kernels/lengths.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "io/opaque.hpp"

namespace glconv::io::tiff::imagej {
namespace {

class Lines {
 public:
  explicit Lines(std::string_view description) {
    for (const std::string_view line : split_words(description, "\n")) lines_.emplace_back(line);
  }

  std::string_view text(std::string_view key) const {
    const auto line = std::ranges::find(lines_, key, key_of);
    return line == lines_.end() ? "" : std::string_view(*line).substr(std::min(key.size() + 1, line->size()));
  }
  double number(std::string_view key, double otherwise = 0) const {
    return parse_number<double>(text(key)).value_or(otherwise);
  }
  std::int64_t length(std::string_view key) const {
    return std::max(parse_number<int>(text(key)).value_or(1), 1);
  }

  template <class Value>
  void set(std::string_view key, const Value& value) {
    const auto line = std::ranges::find(lines_, key, key_of);
    (line == lines_.end() ? lines_.emplace_back() : *line) = fmt::format("{}={}", key, value);
  }
  bool erase(std::initializer_list<std::string_view> keys) {
    return std::erase_if(
               lines_, [&](const std::string& line) { return std::ranges::count(keys, key_of(line)); }) != 0;
  }
  bool erase_encoded() { return std::erase_if(lines_, looks_encoded) != 0; }

  std::string joined() const {
    std::string all;
    for (const std::string& line : lines_) all += line + '\n';
    return all;
  }

 private:
  static std::string_view key_of(std::string_view line) { return line.substr(0, line.find('=')); }

  std::vector<std::string> lines_;
};

/// ImageJ calibrates only these, and opens no others as RGB.
bool has_levels(PixelType type) { return type == PixelType::u8 || type == PixelType::u16; }
bool keeps_levels(const Page& page) {
  return page.metadata.gain == 1 && (has_levels(page.format.type) || page.meaning().calibration.offset == 0);
}

void update_calibration(Lines& lines, const Page& page, Notes& notes) {
  if (lines.text("cf").empty()) return;
  const bool straight = lines.text("cf") == "0";
  const std::optional<double> gain = page.metadata.gain;
  const bool applied = page.meaning().calibration.only_for_unsigned;
  const bool applies = has_levels(page.format.type);
  if (applied && applies && (gain == 1 || (straight && gain))) {
    if (gain != 1) lines.set("c0", lines.number("c0") * *gain + 0.0);
    return;
  }
  lines.erase({"cf", "c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7", "zeroclip"});
  if (!applied) return;
  if (straight && gain) {
    notes.emplace_back("values are stored calibrated, since ImageJ calibrates only 8 and 16 bits");
  } else {
    lines.erase({"vunit"});
    notes.emplace_back("left out, since it is not true of the result: ImageJ's calibration of values");
  }
}

/// The user may have renamed the axes. ImageJ has only one order, so in any other they keep their old names.
void set_lengths(Lines& lines, std::span<const Axis> axes) {
  constexpr std::array<std::string_view, 3> from_fastest = {"channels", "slices", "frames"};
  const auto place_of = [](const Axis& axis) -> std::size_t {
    return axis.kind == Axis::Kind::channel ? 0 : axis.kind == Axis::Kind::z ? 1 : 2;
  };
  std::vector<std::string_view> keys;
  if (std::ranges::adjacent_find(axes, std::greater_equal(), place_of) == axes.end()) {
    for (const Axis& axis : axes) keys.push_back(from_fastest.at(place_of(axis)));
  } else {
    std::ranges::copy_if(from_fastest, std::back_inserter(keys),
                         [&](std::string_view key) { return lines.length(key) > 1; });
  }
  lines.erase({"channels", "slices", "frames"});
  for (std::size_t i = 0; i < std::min(keys.size(), axes.size()); ++i) lines.set(keys[i], axes[i].length);
}

/// One of the pieces that the extras are made of.
struct Extra {
  std::string type;
  std::string_view bytes;
};

/// Empty if they are damaged. The first piece lists the others, as pairs of a type and a count.
std::vector<Extra> split_extras(const Entry& lengths, std::string_view rest, std::endian order) {
  if (lengths.number(0) < 4 || lengths.number(0) > rest.size()) return {};
  std::string_view list = take(rest, lengths.number(0)).substr(4);
  std::vector<Extra> pieces;
  while (list.size() >= 8) {
    const std::string type = to_bytes(to_unsigned(take(list, 4), order), 4, std::endian::big);
    for (std::uint64_t count = to_unsigned(take(list, 4), order); count > 0; --count) {
      const std::size_t index = pieces.size() + 1;
      if (index >= lengths.count() || lengths.number(index) > rest.size()) return {};
      pieces.push_back({type, take(rest, lengths.number(index))});
    }
  }
  return pieces;
}

bool is_encoded_utf16(std::string_view bytes, std::endian order) {
  std::string ascii;
  for (; bytes.size() >= 2; bytes.remove_prefix(2))
    ascii += static_cast<char>(std::min<std::uint64_t>(to_unsigned(bytes.substr(0, 2), order), '~'));
  return looks_encoded(ascii);
}

/// `index` counts the pieces of its type.
bool is_kept(const Extra& piece, std::int64_t index, std::endian order, const Page& page, bool cut,
             const Sink& sink) {
  const std::string& type = piece.type;
  const bool splits = splits_colors(page);
  if (type == "info" || type == "prop" || type == "labl") {
    if (type == "labl" &&
        (splits || page.added_planes.value_or(0) != 0 || (cut && index != page.metadata.place)))
      return false;
    return !is_encoded_utf16(piece.bytes, order) || !leaves_out_opaque("encoded text of ImageJ's", sink);
  }
  const auto& axes = page.meaning().axes;
  const auto channel = std::ranges::find(axes, Axis::Kind::channel, &Axis::kind);
  if (type == "luts")
    return !splits && !page.has_new_channels &&
           (!cut || index == (channel == axes.end() ? 0 : channel->index));
  if (type == "rang") return !splits && !cut && keeps_levels(page);
  if (type != "roi " && type != "over") return !leaves_out_opaque("ImageJ's plots and other extras", sink);
  if (cut || splits || has_moved(page)) {
    sink.notes.emplace_back("left out, since their places changed: ImageJ's selections and overlays");
    return false;
  }
  // A selection of this subtype is a picture.
  constexpr std::size_t subtype_at = 48;
  const bool is_picture = piece.bytes.size() >= subtype_at + 2 &&
                          to_unsigned(piece.bytes.substr(subtype_at, 2), std::endian::big) == 4;
  return !is_picture || !leaves_out_opaque("pictures in ImageJ's overlay", sink);
}

}  // namespace

std::int64_t count_images(std::string_view description) { return Lines(description).length("images"); }

Meaning meaning_of(std::string_view description, bool is_unsigned, std::int64_t pages) {
  const Lines lines(description);
  const std::string unit(lines.text("unit"));
  const auto unit_of = [&](std::string_view key, std::string_view otherwise) {
    return std::string(lines.text(key).empty() ? otherwise : lines.text(key));
  };
  // ImageJ leaves out a spacing of 1. tifffile, which always claims this version, does so if it has none.
  const bool implies_spacing = !unit.empty() && lines.text("ImageJ") != "1.11a";
  Meaning meaning;
  meaning.axes = {
      {Axis::Kind::channel, lines.length("channels")},
      {Axis::Kind::z, lines.length("slices"), 0, lines.number("spacing", implies_spacing ? 1 : 0),
       unit_of("zunit", unit)},
      {Axis::Kind::time, lines.length("frames"), 0, lines.number("finterval"), unit_of("tunit", "s")}};
  // ImageJ, too, takes a stack whose axes do not add up for slices.
  if (1.0 * meaning.axes[0].length * meaning.axes[1].length * meaning.axes[2].length != pages) {
    meaning.axes[0].length = meaning.axes[2].length = 1;
    meaning.axes[1].length = pages;
  }
  std::erase_if(meaning.axes, [](const Axis& axis) { return axis.length == 1; });
  Calibration& calibration = meaning.calibration;
  calibration = {.unit = std::string(lines.text("vunit")), .pixel_unit = unit};
  calibration.only_for_unsigned = is_unsigned && !lines.text("cf").empty();
  if (calibration.only_for_unsigned && lines.text("cf") == "0") {
    calibration.scale = lines.number("c1", 1);
    calibration.offset = lines.number("c0");
  }
  return meaning;
}

void calibrate_rows(std::string_view description, Metadata::Resolution resolution, Calibration& calibration) {
  const std::string unit(Lines(description).text("yunit"));
  if (unit.empty() || unit == calibration.pixel_unit) return;
  calibration.pixel_width = 1 / resolution.x;
  calibration.pixel_height = kernels::value_in(calibration.pixel_unit, {1 / resolution.y, unit});
}

bool splits_colors(const Page& page) {
  return page.format.channels > 1 && !has_levels(page.format.type) &&
         (has_new_type(page) || !page.source_type);
}

std::string updated_description(std::string_view description, const Page& page, std::int64_t pages,
                                Notes& notes) {
  Lines lines(description);
  if (lines.erase_encoded()) notes.emplace_back("left out: encoded lines of ImageJ's description");
  if (const int added = page.added_planes.value_or(0); added != 0) {
    lines.set("images", pages);
    const std::int64_t slices = lines.length("slices");
    set_lengths(lines, page.meaning().axes);
    if (lines.length("slices") != slices && (!lines.text("zorigin").empty() || !lines.text("unit").empty()))
      lines.set("zorigin", lines.number("zorigin") + added / 2.0);
  }
  if (pages == 1 && std::max({lines.length("images"), lines.length("channels"), lines.length("slices"),
                              lines.length("frames")}) > 1) {
    lines.erase({"images", "channels", "slices", "frames", "hyperstack", "mode", "loop"});
    for (const Axis& axis : page.meaning().axes) {
      if (axis.kind == Axis::Kind::z && axis.index != 0)
        lines.set("zorigin", lines.number("zorigin") - axis.index);
      // The range of display is the first channel's.
      if (axis.kind == Axis::Kind::channel && axis.index != 0) lines.erase({"min", "max"});
    }
    notes.emplace_back("what describes the stack as a whole was left out");
  }
  if (splits_colors(page)) {
    if (lines.length("channels") * lines.length("slices") != pages && lines.text("frames").empty())
      lines.set("slices", pages);
    lines.set("images", pages * page.format.channels);
    lines.set("channels", lines.length("channels") * page.format.channels);
    lines.set("hyperstack", "true");
    lines.set("mode", "composite");
    notes.emplace_back("the colours are the channels of a composite, since ImageJ opens no RGB of this type");
  }
  const Placement placement = placement_of(page);
  for (const auto& [key, line] : {std::pair("xorigin", placement.x), {"yorigin", placement.y}}) {
    if (line != Placement::Line() && !(lines.text(key).empty() && lines.text("unit").empty()))
      lines.set(key, line(lines.number(key)));
  }
  if (!keeps_levels(page) && lines.erase({"min", "max"}))
    notes.emplace_back("left out, since it is not true of the result: ImageJ's range of display");
  update_calibration(lines, page, notes);
  return lines.joined();
}

void update_extras(Entry& lengths, Entry& extras, const Page& page, bool cut, const Sink& sink) {
  const std::string old = extras.values;
  const std::endian order = old.starts_with("IJIJ") ? std::endian::big : std::endian::little;
  const std::vector<Extra> pieces = split_extras(lengths, old, order);
  if (pieces.empty() && !leaves_out_opaque("ImageJ's damaged extras", sink)) return;
  std::string list = old.substr(0, 4);
  std::string kept;
  std::vector<std::uint64_t> kept_lengths = {0};
  for (std::size_t first = 0, end = 0; first < pieces.size(); first = end) {
    std::uint64_t count = 0;
    for (; end < pieces.size() && pieces[end].type == pieces[first].type; ++end) {
      if (!is_kept(pieces[end], static_cast<std::int64_t>(end - first), order, page, cut, sink)) continue;
      kept += pieces[end].bytes;
      kept_lengths.push_back(pieces[end].bytes.size());
      ++count;
    }
    if (count > 0)
      list +=
          to_bytes(to_unsigned(pieces[first].type, std::endian::big), 4, order) + to_bytes(count, 4, order);
  }
  kept_lengths[0] = list.size();
  lengths = Entry::numbers(lengths_tag, Type::u32, kept_lengths);
  extras.values = list + kept;
  if (kept_lengths.size() == 1) lengths.values = extras.values = "";
}

}  // namespace glconv::io::tiff::imagej
