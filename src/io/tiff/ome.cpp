#include "io/tiff/ome.hpp"

#include <algorithm>
#include <set>

#include "core/kernels/lengths.hpp"
#include "core/text.hpp"

namespace glconv::io::tiff::ome {
namespace {

std::int64_t number_in(xml::Node element, std::string_view name, char letter, int least) {
  return std::clamp(element.attribute(fmt::format("{}{}", name, letter).c_str()).as_int(), least, 1 << 20);
}

/// The UUID by which the description refers to the file that it is in.
std::string own_id(xml::Node root, const std::filesystem::path& file) {
  const std::string_view declared = trim(root.attribute("UUID").value());
  std::set<std::string_view> ids;
  std::optional<std::string_view> by_name;
  for (const xml::Node link : xml::descendants(root, "UUID")) {
    const std::string_view id = trim(link.child_value());
    if (id == declared) return std::string(id);
    if (file.filename() == link.attribute("FileName").value()) by_name = id;
    ids.insert(id);
  }
  // A lone file that was renamed still means itself.
  return std::string(by_name ? *by_name : ids.size() == 1 && declared.empty() ? *ids.begin() : declared);
}

Series series_of(xml::Node pixels, int samples) {
  Series series{pixels};
  const std::string_view order = pixels.attribute("DimensionOrder").as_string("XYZCT");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    series.lengths.at(axis) = number_in(pixels, "Size", axis_letters.at(axis), 1);
    series.order.at(axis) = axis;
  }
  std::ranges::stable_sort(series.order, {},
                           [&](std::size_t axis) { return order.find(axis_letters.at(axis)); });
  const std::vector<xml::Node> channels = xml::children(pixels, "Channel");
  samples = channels.empty() ? samples : channels[0].attribute("SamplesPerPixel").as_int(samples);
  if (samples > 1 && series.lengths[1] % samples == 0) series.samples = samples;
  series.lengths[1] /= series.samples;
  return series;
}

/// Returns how many planes there were room for.
std::int64_t add_planes(Series& series, Position position, std::int64_t first, std::int64_t end) {
  const auto is_inside = [&](std::size_t axis) { return position.at(axis) < series.lengths.at(axis); };
  std::int64_t directory = first;
  for (; directory < end && std::ranges::all_of(series.order, is_inside); ++directory) {
    series.planes[directory] = position;
    for (const std::size_t axis : series.order) {
      ++position.at(axis);
      if (is_inside(axis) || axis == series.order.back()) break;
      position.at(axis) = 0;
    }
  }
  return directory - first;
}

}  // namespace

bool is_description(std::string_view text) {
  return trim(text, " \t\r\n\xEF\xBB\xBF").starts_with('<') &&
         (text.find("<OME") != text.npos || text.find(":OME") != text.npos);
}

Description::Description(std::string_view text, const std::filesystem::path& file, std::int64_t directories,
                         int samples) {
  if (!xml::parse(text, document)) return;
  const xml::Node root = document.document_element();
  const std::string own = own_id(root, file);
  const bool is_mapped = !xml::descendants(root, "TiffData").empty();
  std::int64_t unmapped = 0;
  for (const xml::Node image : xml::children(root, "Image")) {
    for (const xml::Node pixels : xml::children(image, "Pixels")) {
      Series& one = series.emplace_back(series_of(pixels, samples));
      if (!is_mapped) unmapped += add_planes(one, {}, unmapped, directories);
      for (const xml::Node data : xml::children(pixels, "TiffData")) {
        const std::vector<xml::Node> links = xml::children(data, "UUID");
        const bool is_own = links.empty() || trim(links[0].child_value()) == own;
        if (!links.empty()) (is_own ? one.own_files : one.other_files).push_back(links[0]);
        if (!is_own) continue;
        const std::int64_t first = std::max(data.attribute("IFD").as_int(), 0);
        // Older schemas call it NumPlanes.
        std::int64_t count = data.attribute("PlaneCount").as_int(data.attribute("NumPlanes").as_int());
        if (count == 0) count = data.attribute("IFD") ? 1 : directories;
        add_planes(one,
                   {number_in(data, "First", 'Z', 0), number_in(data, "First", 'C', 0),
                    number_in(data, "First", 'T', 0)},
                   first, std::min(first + count, directories));
      }
    }
  }
}

Meaning meaning_of(const Series& series, const Position& position) {
  const xml::Node pixels = series.pixels;
  const auto unit = [&](const char* name) { return pixels.attribute(name).as_string("µm"); };
  const std::array<Axis, 3> axes = {
      {{Axis::Kind::z, 1, 0, pixels.attribute("PhysicalSizeZ").as_double(), unit("PhysicalSizeZUnit")},
       {Axis::Kind::channel},
       {Axis::Kind::time, 1, 0, pixels.attribute("TimeIncrement").as_double(),
        pixels.attribute("TimeIncrementUnit").as_string("s")}}};
  Meaning meaning{.name = pixels.parent().attribute("Name").value()};
  for (const std::size_t axis : series.order) {
    if (series.lengths.at(axis) == 1) continue;
    meaning.axes.push_back(axes.at(axis));
    meaning.axes.back().length = series.lengths.at(axis);
    meaning.axes.back().index = position.at(axis);
  }
  if (pixels.attribute("PhysicalSizeX")) {
    const Length height{pixels.attribute("PhysicalSizeY").as_double(), unit("PhysicalSizeYUnit")};
    meaning.calibration = {.pixel_width = pixels.attribute("PhysicalSizeX").as_double(),
                           .pixel_height = kernels::value_in(unit("PhysicalSizeXUnit"), height),
                           .pixel_unit = unit("PhysicalSizeXUnit")};
  }
  return meaning;
}

}  // namespace glconv::io::tiff::ome
