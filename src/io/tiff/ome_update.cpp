// Makes an OME description true of the file that is written.
#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "io/opaque.hpp"
#include "io/tiff/ome.hpp"

namespace glconv::io::tiff::ome {
namespace {

namespace fs = std::filesystem;

/// For each of the input's directories that is written, its number in the output.
using Numbers = std::map<std::int64_t, std::int64_t>;

void set_number(xml::Node element, std::string_view name, std::size_t axis, std::int64_t value) {
  xml::set(element, fmt::format("{}{}", name, axis_letters.at(axis)).c_str(), std::to_string(value));
}

/// Also removes the elements that refer to them.
bool remove_with_references(xml::Node root, const std::vector<xml::Node>& nodes) {
  if (nodes.empty()) return false;
  std::set<std::string> ids;
  for (const xml::Node node : nodes) ids.insert(node.attribute("ID").value());
  xml::remove(nodes);
  std::vector<xml::Node> references = xml::descendants(root);
  std::erase_if(references, [&](xml::Node node) {
    return !std::string_view(node.name()).ends_with("Ref") || !ids.contains(node.attribute("ID").value());
  });
  xml::remove(references);
  return true;
}

bool remove_annotations(xml::Node root, std::string_view name_space) {
  std::vector<xml::Node> annotations = xml::descendants(root);
  std::erase_if(annotations,
                [&](xml::Node node) { return node.attribute("Namespace").value() != name_space; });
  return remove_with_references(root, annotations);
}

void remove_pictures(xml::Node root, const Sink& sink) {
  // Readers may prefer embedded planes to the file's own.
  for (const xml::Node pixels : xml::descendants(root, "Pixels")) {
    if (xml::remove(xml::children(pixels, "BinData"))) note_preview(sink.notes);
  }
  if (xml::remove(xml::descendants(root, "Thumbnail"))) note_preview(sink.notes);
  remove_annotations(root, "openmicroscopy.org/PyramidResolution");
  std::vector<xml::Node> holders = xml::children(root, "ROI");
  for (const xml::Node list : xml::children(root, "StructuredAnnotations"))
    std::ranges::copy(xml::children(list), std::back_inserter(holders));
  std::erase_if(holders, [&](xml::Node holder) {
    const bool opaque = std::ranges::any_of(xml::descendants(holder), [](xml::Node node) {
      return xml::local_name(node.name()) == "BinData" || looks_encoded(node.child_value());
    });
    return !opaque || !leaves_out_opaque("binary data in the OME description", sink);
  });
  remove_with_references(root, holders);
  for (xml::Node node : xml::descendants(root)) {
    if (looks_encoded(node.child_value()) && leaves_out_opaque("binary data in the OME description", sink))
      node.text().set("");
  }
}

/// Points the link at that file, as seen from the output. False if XML cannot spell the name.
bool point_at(xml::Node link, const char* attribute, const fs::path& file, const fs::path& output) {
  const std::string name = file.empty() ? ""
                                        : fs::absolute(file).lexically_normal().lexically_relative(
                                              fs::absolute(output).lexically_normal().parent_path());
  if (name.empty() || !xml::is_text(name)) return false;
  xml::set(link, attribute, name);
  return true;
}

/// False unless the file that the link names is filtered too, into another file.
bool point_at_result(xml::Node link, const char* attribute, const fs::path& source, const Sink& sink) {
  if (!sink.options.result_of || sink.output.path().empty()) return false;
  const fs::path input = source.parent_path() / link.attribute(attribute).value();
  const std::optional<fs::path> result = sink.options.result_of(input);
  // If the other file were replaced and that failed, the link would lead to its unfiltered pixels.
  return result && !replaces(*result, input) && point_at(link, attribute, *result, sink.output.path());
}

/// Returns the indices that are left on each axis, if the planes that are written still fill a box.
std::optional<std::array<std::vector<std::int64_t>, 3>> indices_left(const Series& series) {
  std::array<std::vector<std::int64_t>, 3> indices;
  std::size_t planes = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::set<std::int64_t> seen;
    for (const auto& plane : series.planes) seen.insert(plane.second.at(axis));
    indices.at(axis).assign(seen.begin(), seen.end());
    planes *= seen.size();
  }
  return planes == series.planes.size() ? std::optional(indices) : std::nullopt;
}

/// Describes only the planes that are in the output.
bool cut_down(Series& series, const Numbers& numbers) {
  const auto indices = indices_left(series);
  if (!indices) return false;
  const auto renumbered = [&](std::size_t axis, std::int64_t index) -> std::int64_t {
    const std::vector<std::int64_t>& left = indices->at(axis);
    return std::ranges::binary_search(left, index) ? std::ranges::lower_bound(left, index) - left.begin()
                                                   : -1;
  };
  xml::Node pixels = series.pixels;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::vector<std::int64_t>& left = indices->at(axis);
    set_number(pixels, "Size", axis, std::ssize(left) * (axis == 1 ? series.samples : 1));
    if (axis != 1 && left.back() - left.front() >= std::ssize(left))
      pixels.remove_attribute(axis == 0 ? "PhysicalSizeZ" : "TimeIncrement");
    for (const xml::Node plane : xml::children(pixels, "Plane")) {
      const std::int64_t index =
          renumbered(axis, plane.attribute(fmt::format("The{}", axis_letters.at(axis)).c_str()).as_int());
      set_number(plane, "The", axis, index);
      if (index < 0) pixels.remove_child(plane);
    }
  }
  std::int64_t channel = 0;
  for (const xml::Node element : xml::children(pixels, "Channel")) {
    if (renumbered(1, channel++) < 0) pixels.remove_child(element);
  }
  const std::vector<xml::Node> old = xml::children(pixels, "TiffData");
  for (const auto& [directory, position] : series.planes) {
    const xml::Node data =
        old.empty() ? pixels.append_child("TiffData") : pixels.insert_child_before(old[0].name(), old[0]);
    for (std::size_t axis = 0; axis < 3; ++axis)
      set_number(data, "First", axis, renumbered(axis, position.at(axis)));
    xml::set(data, "IFD", std::to_string(numbers.at(directory)));
    xml::set(data, "PlaneCount", "1");
  }
  xml::remove(old);
  series.own_files.clear();
  return true;
}

void update_pixels(xml::Node pixels, const Page& page, bool retype, std::endian order, Notes& notes) {
  const Size growth = growth_of(page);
  for (const auto& [name, by] : {std::pair("SizeX", growth.width), {"SizeY", growth.height}})
    xml::set(pixels, name, std::to_string(std::int64_t{pixels.attribute(name).as_int()} + by));
  constexpr std::array types = {"uint8", "uint16", "int16", "int32", "", "float", "double"};
  const std::string type = types.at(static_cast<std::size_t>(page.format.type));
  const char* type_name = pixels.attribute("PixelType") ? "PixelType" : "Type";
  const bool as_stored = page.storage.bits != 0 || page.storage.type != nullptr;
  retype = retype && !as_stored && type != pixels.attribute(type_name).value();
  if (retype && type.empty()) fail("OME-TIFF has no f16; write f32");
  if (retype) xml::set(pixels, type_name, type);
  if (retype || page.values == Values::changed) pixels.remove_attribute("SignificantBits");
  pixels.attribute("BigEndian").set_value(order == std::endian::big);
  if (page.format.channels > 1) pixels.attribute("Interleaved").set_value(!page.planar);
  xml::remove(xml::descendants(pixels, "HashSHA1"));
  const Placement placement = placement_of(page);
  for (const auto& [name, line] : {std::pair("PhysicalSizeX", placement.x), {"PhysicalSizeY", placement.y}}) {
    if (pixels.attribute(name) && line.scale != 1)
      xml::set(pixels, name, fmt::format("{}", pixels.attribute(name).as_double() / line.scale));
  }
  if (growth == Size{} && placement == Placement()) return;
  // The schema does not say which of a plane's pixels is at its position.
  bool placed = false;
  for (xml::Node plane : xml::children(pixels, "Plane")) {
    for (const char* name : {"PositionX", "PositionXUnit", "PositionY", "PositionYUnit"})
      placed |= plane.remove_attribute(name);
  }
  if (placed) notes.emplace_back("left out, since the size changed: the positions of OME's planes");
}

/// Leaves each series with the planes that are written. Returns whether any had to go or to be renumbered.
bool keep_written_planes(Series& series, const Numbers& numbers) {
  std::erase_if(series.planes, [&](const auto& plane) { return !numbers.contains(plane.first); });
  return 1.0 * series.lengths[0] * series.lengths[1] * series.lengths[2] != series.planes.size() ||
         std::ranges::any_of(series.planes,
                             [&](const auto& plane) { return numbers.at(plane.first) != plane.first; });
}

/// Gives each series the planes that its pages say they are. False if they do not lie along its axes.
bool restack(Description& description, std::span<const Page> pages, Notes& notes) {
  for (Series& series : description.series) series.planes.clear();
  for (std::int64_t i = 0; i < std::ssize(pages); ++i) {
    const auto number = static_cast<std::size_t>(pages[i].meaning().series);
    if (number >= description.series.size()) continue;
    Series& series = description.series[number];
    const int added = pages[i].added_planes.value_or(0);
    Position& position = series.planes[i];
    for (const Axis& axis : pages[i].meaning().axes) {
      const auto kind = static_cast<std::size_t>(axis.kind);
      if (kind >= position.size() || axis.length != series.lengths.at(kind) + (kind == 0 ? added : 0))
        return false;
      position.at(kind) = axis.index;
    }
    if (added != 0 && series.planes.size() == 1 && xml::remove(xml::children(series.pixels, "Plane")))
      notes.emplace_back("left out, since their number changed: the times and positions of OME's planes");
  }
  return true;
}

/// Returns whether the description speaks of other files, and all of them are filtered too. Their planes
/// cannot be renumbered from here.
bool link_to_results(Description& description, const fs::path& source, bool is_restacked, const Sink& sink) {
  std::vector<xml::Node> links;
  for (const Series& series : description.series)
    std::ranges::copy(series.other_files, std::back_inserter(links));
  if (links.empty()) return false;
  if (!is_restacked && std::ranges::all_of(links, [&](xml::Node link) {
        return point_at_result(link, "FileName", source, sink);
      }))
    return true;
  sink.notes.emplace_back(
      "the OME description now covers only this file, since the others of its set are not filtered with it");
  sink.losses.emplace_back("its links to the other files of its OME set");
  return false;
}

bool update(Description& description, std::span<const Page> pages, std::endian order, const Sink& sink) {
  const xml::Node root = description.document.document_element();
  const fs::path& source = pages[0].metadata.source;
  if (const auto only = xml::children(root, "BinaryOnly"); !only.empty())
    return point_at_result(only[0], "MetadataFile", source, sink);
  const bool is_restacked =
      std::ranges::any_of(pages, [](const Page& page) { return page.added_planes.has_value(); });
  if (is_restacked && !restack(description, pages, sink.notes)) return false;
  Numbers numbers;
  for (std::int64_t i = 0; i < std::ssize(pages); ++i)
    numbers[source.empty() || is_restacked ? i : pages[i].metadata.place] = i;
  const bool whole = std::ranges::count(pages[0].metadata.losses, other_pages) == 0 &&
                     numbers.rbegin()->first + 1 == std::ssize(pages);
  const bool linked = whole && link_to_results(description, source, is_restacked, sink);
  const auto first = std::ranges::find_if(description.series, [&](const Series& series) {
    return series.planes.contains(numbers.begin()->first);
  });
  const std::string first_type =
      first == description.series.end() ? "" : first->pixels.attribute("Type").value();
  std::vector<xml::Node> absent;
  bool cut = false;
  for (Series& series : description.series) {
    const bool changed = (keep_written_planes(series, numbers) || is_restacked) && !linked;
    cut |= changed;
    if (series.planes.empty() && !linked) {
      absent.push_back(series.pixels.parent());
      continue;
    }
    const Page& page = series.planes.empty() ? pages[0] : pages[numbers.at(series.planes.begin()->first)];
    if (!series.planes.empty() && series.samples != page.format.channels) return false;
    if ((changed || (!linked && !series.other_files.empty())) && !cut_down(series, numbers)) return false;
    update_pixels(series.pixels, page,
                  !series.planes.empty() || first_type == series.pixels.attribute("Type").value(), order,
                  sink.notes);
    for (const xml::Node link : series.own_files) {
      xml::set(root, "UUID", std::string(trim(link.child_value())));
      // With no link, a plane is in the file of its description.
      if (!point_at(link, "FileName", sink.output.path(), sink.output.path()))
        link.parent().remove_child(link);
    }
  }
  if (absent.size() == description.series.size()) return false;
  absent.erase(std::unique(absent.begin(), absent.end()), absent.end());
  remove_with_references(root, absent);
  if (cut) remove_annotations(root, "openmicroscopy.org/omero/dimension/modulo");
  if (cut && !whole) sink.notes.emplace_back("what describes the stack as a whole was left out");
  if ((cut || has_moved(pages[0])) && remove_with_references(root, xml::children(root, "ROI")))
    sink.notes.emplace_back("left out, since their places changed: OME's regions of interest");
  return true;
}

}  // namespace

std::string updated_description(std::string_view text, std::span<const Page> pages, std::endian order,
                                const Sink& sink) {
  const Metadata& first = pages[0].metadata;
  const std::int64_t directories = std::max(pages.back().metadata.place + 1, std::ssize(pages));
  Description description(text, first.source, directories, pages[0].format.channels);
  if (!update(description, pages, order, sink)) {
    sink.notes.emplace_back("left out, since it cannot be made true of this file alone: the OME description");
    sink.losses.emplace_back("its OME description");
    return "";
  }
  remove_pictures(description.document.document_element(), sink);
  return R"(<?xml version="1.0" encoding="UTF-8"?>)" + std::string(trim(xml::print(description.document)));
}

}  // namespace glconv::io::tiff::ome
