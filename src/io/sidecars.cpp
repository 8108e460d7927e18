#include "io/sidecars.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include <fmt/format.h>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "io/formats.hpp"
#include "io/tiff/geo.hpp"
#include "io/xml.hpp"

namespace glconv::io {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

bool is_there(const fs::path& path) {
  std::error_code missing;
  return fs::is_regular_file(path, missing);
}

fs::path with_suffix(fs::path picture, std::string_view suffix) { return picture += suffix; }

/// As GDAL prefers them: .tfw, then .tifw. The last two, .wld, may serve other pictures too.
Paths world_files_of(const fs::path& picture) {
  const std::string own = lower_case(picture.extension().string());
  if (own.size() < 3) return {};
  Paths names;
  for (std::string extension : {fmt::format(".{}{}w", own[1], own.back()), own + 'w', std::string(".wld")}) {
    names.push_back(fs::path(picture).replace_extension(extension));
    for (char& letter : extension)
      letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    names.push_back(fs::path(picture).replace_extension(extension));
  }
  return names;
}

/// Where, among six numbers, a coordinate has its origin and its steps along a row and down a column.
struct Coordinate {
  std::size_t origin, across, down;
};

/// Empty if it is not six numbers, or the picture was turned. Its origin lies `inset` into the first pixel.
std::string moved_transform(std::string_view text, std::array<Coordinate, 2> coordinates, double inset,
                            std::string_view separator, const Page& page) {
  const std::vector<std::string_view> words = split_words(text, ", \t\r\n");
  std::array<double, 6> values{};
  if (words.size() != values.size() || page.metadata.turned != 1) return "";
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::optional<double> value = parse_number<double>(words[i]);
    if (!value) return "";
    values.at(i) = *value;
  }
  const Placement::Line x = placement_of(page).x.counted_from(inset);
  const Placement::Line y = placement_of(page).y.counted_from(inset);
  for (const auto& [origin, across, down] : coordinates) {
    values.at(across) /= x.scale;
    values.at(down) /= y.scale;
    values.at(origin) -= x.shift * values.at(across) + y.shift * values.at(down);
  }
  return fmt::format("{}", fmt::join(values, separator));
}

/// False if it has to go.
bool move_position(xml::Node node, const Page& page) {
  const std::string_view name = node.name();
  if (name == "GeoTransform") {
    const std::string moved = moved_transform(node.child_value(), {{{0, 1, 2}, {3, 4, 5}}}, 0, ", ", page);
    return node.text().set(moved.c_str()) && !moved.empty();
  }
  if (name != "GCPList") return name != "GeodataXform" || xml::children(node, "SourceGCPs").empty();
  for (const xml::Node point : xml::children(node, "GCP")) {
    for (const auto& [axis, line] :
         {std::pair("Pixel", placement_of(page).x), {"Line", placement_of(page).y}})
      xml::set(point, axis, fmt::format("{}", line(point.attribute(axis).as_double())));
  }
  return page.metadata.turned == 1;
}

/// One picture's sidecars on their way to another name, or to the same.
struct Transfer {
  fs::path from;
  fs::path to;
  /// Whether the result can have sidecars, and is of the page that the input's describe.
  bool carries;
  const Page& page;
  const Sink& sink;
  std::map<fs::path, std::string>& contents;
  Paths& masks;

  std::string lose(std::string what) const {
    sink.notes.push_back("left out: " + what);
    sink.losses.push_back(std::move(what));
    return "";
  }

  /// Changes the element, or says why it has to go. Its children have had their turn.
  bool keeps(xml::Node node) const {
    const std::string_view name = node.name();
    if (has_moved(page) && !move_position(node, page)) {
      lose("the position in its .aux.xml file, which cannot follow the result");
      return false;
    }
    if (name == "PAMRasterBand" && page.has_new_channels) {
      sink.notes.emplace_back(
          "left out, since the channels changed: what its .aux.xml file says of each band");
      return false;
    }
    if (const std::optional<Marks>& marks = page.metadata.missing; marks && name == "NoDataValue") {
      node.remove_attribute("le_hex_equiv");
      return marks->value && node.text().set(fmt::format("{}", *marks->value).c_str());
    }
    if (name == "Metadata" || name == "PAMRasterBand") return !xml::children(node).empty();
    const bool is_of_band = std::string_view(node.parent().name()) == "PAMRasterBand";
    if (is_of_band && !page.metadata.gain && (name == "Description" || name == "CategoryNames")) {
      sink.notes.emplace_back("left out, since they may not be true of the result: GDAL's names of bands");
      return false;
    }
    return tiff::geo::keeps_item(
        node,
        {.name = name == "Histograms" ? "STATISTICS_" : node.attribute("key").value(),
         .role = is_of_band ? lower_case(name) : "",
         .domain = node.parent().attribute("domain").value()},
        page, sink);
  }

  std::string updated_aux(const std::string& text) const {
    pugi::xml_document document;
    if (!xml::parse(text, document)) return lose("its .aux.xml file, which is not well-formed");
    const std::vector<xml::Node> nodes = xml::descendants(document.document_element());
    std::for_each(nodes.rbegin(), nodes.rend(), [&](xml::Node node) {
      if (!keeps(node)) node.parent().remove_child(node);
    });
    return xml::children(document.document_element()).empty() ? "" : xml::print(document);
  }

  std::string updated_mask(const std::string& bytes) const {
    return has_moved(page) ? lose("the mask in its .msk file, which cannot follow the result") : bytes;
  }

  std::string updated_world(const std::string& text) const {
    if (!has_moved(page)) return text;
    const std::string moved = moved_transform(text, {{{4, 0, 2}, {5, 1, 3}}}, 0.5, "\n", page);
    return moved.empty() ? lose("the position in its world file, which cannot follow the result")
                         : moved + '\n';
  }

  void remove(const fs::path& path) const {
    // A pyramid or a mask is a TIFF, and may itself be the input.
    if (!to.empty() && is_there(path) && !replaces(path, from)) contents.try_emplace(path);
  }

  void carry(const fs::path& input, const fs::path& output,
             std::string (Transfer::*update)(const std::string&) const) const {
    if (from.empty() || !is_there(input)) return;
    const std::string before = naming("read", input, [&] { return std::string(Input(input).all()); });
    const std::string after = (this->*update)(before);
    if (after.empty()) return;
    if (!carries) {
      lose(fmt::format("what {} says of the input", input.filename().string()));
    } else if (from != to && after != before && replaces(output, input)) {
      fail("it would share {} with its input, whose position is another; choose another name",
           input.filename().string());
    } else {
      contents[output] = after;
    }
  }

  void plan() const {
    for (const char* suffix : {".ovr", ".OVR", ".msk.ovr", ".msk", ".aux.xml"})
      remove(with_suffix(to, suffix));
    carry(with_suffix(from, ".aux.xml"), with_suffix(to, ".aux.xml"), &Transfer::updated_aux);
    if (carries && page.metadata.missing && page.metadata.missing->mask == Marks::Mask::beside) {
      contents.erase(masks.emplace_back(with_suffix(to, ".msk")));
    } else {
      carry(with_suffix(from, ".msk"), with_suffix(to, ".msk"), &Transfer::updated_mask);
    }
    for (const char* ending : {".RPB", "_RPC.TXT"}) {
      const fs::path model = with_suffix(fs::path(from).replace_extension(), ending);
      if (is_there(model) && (from != to || has_moved(page) || !page.is_placed))
        lose(fmt::format("the camera model in {}", model.filename().string()));
    }
    const Paths inputs = world_files_of(from);
    const Paths outputs = world_files_of(to);
    for (std::size_t i = 0; from != to && is_there(to) && i + 2 < outputs.size(); ++i) {
      if (std::ranges::none_of(inputs, [&](const fs::path& input) { return replaces(outputs[i], input); }))
        remove(outputs[i]);
    }
    const auto world = std::ranges::find_if(inputs, is_there);
    if (world == inputs.end()) return;
    carry(*world, from == to || outputs.empty() ? *world : outputs[0], &Transfer::updated_world);
  }
};

void store(const fs::path& path, const std::string& bytes) {
  if (bytes.empty()) {
    fs::remove(path);
  } else if (!is_there(path) || Input(path).all() != bytes) {
    write_file(path, {bytes});
  }
}

}  // namespace

Sidecars::Sidecars(const fs::path& output, const Page& page, const FileFormat& format, const Sink& sink) {
  const fs::path& source = page.metadata.source;
  // An image of unknown origin may have been read from the very file that it replaces.
  const bool in_place = source.empty() || replaces(output, source);
  const fs::path& target = sink.output.path();
  const bool carries = !target.empty() && page.is_placed && page.metadata.place == 0 &&
                       (in_place || (format.holds.resolution && !world_files_of(output).empty()));
  // A link and its target each have sidecars of their own.
  for (const fs::path& name : target == output || target.empty() ? Paths{target} : Paths{output, target})
    Transfer{in_place ? name : source, name, carries, page, sink, contents_, masks_}.plan();
  for (const auto& [path, bytes] : contents_) {
    if (bytes.empty())
      sink.notes.push_back(
          fmt::format("{} was removed, since it is not true of the result", path.filename().string()));
  }
}

void Sidecars::commit(FunctionRef<void(Encoder&)> write_mask) const {
  for (const auto& sidecar : contents_)
    naming("write", sidecar.first, [&] { store(sidecar.first, sidecar.second); });
  for (const fs::path& path : masks_) {
    naming("write", path, [&] {
      Output output(path, true);
      const WriteOptions options{.compression = Compression::deflate};
      Notes unused;
      const std::unique_ptr<Encoder> encoder = tiff_format().create({output, options, unused, unused});
      write_mask(*encoder);
      encoder->finish();
      output.commit();
    });
  }
}

std::optional<double> no_data_beside(const fs::path& picture) {
  const fs::path path = with_suffix(picture, ".aux.xml");
  pugi::xml_document document;
  if (!is_there(path) || !xml::parse(Input(path).all(), document)) return std::nullopt;
  std::optional<double> common;
  for (const xml::Node node : xml::descendants(document.document_element(), "NoDataValue")) {
    const std::optional<double> value = parse_number<double>(trim(node.child_value()));
    if (common && value && *common != *value && !(std::isnan(*common) && std::isnan(*value)))
      fail("its .aux.xml file gives its bands different no-data values; split them first");
    if (value) common = value;
  }
  return common;
}

fs::path mask_beside(const fs::path& picture) {
  const fs::path path = with_suffix(picture, ".msk");
  return is_there(path) ? path : fs::path();
}

}  // namespace glconv::io
