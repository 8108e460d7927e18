#include "io/tiff/geo.hpp"

#include <algorithm>
#include <array>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "io/opaque.hpp"
#include "io/tiff/tags.hpp"

namespace glconv::io::tiff::geo {
namespace {

constexpr int pixel_scale_tag = 33550;
constexpr int tiepoints_tag = 33922;
constexpr int transform_tag = 34264;
constexpr int keys_tag = 34735;
constexpr int gdal_metadata_tag = 42112;
constexpr int rpc_tag = 50844;

std::vector<xml::Node> items_in(const Entry& entry, pugi::xml_document& document) {
  return xml::parse(entry.text(), document) ? xml::children(document.document_element(), "Item")
                                            : std::vector<xml::Node>();
}

std::string_view unit_in(const Entry* keys) {
  // After a header, each key is four numbers: its name, where its value is, a count and the value.
  for (std::size_t at = 4; keys != nullptr && at < keys->count(); at += 4) {
    constexpr int model_key = 1024;
    constexpr int linear_unit_key = 3076;
    const std::uint64_t value = keys->number(at + 3);
    if (keys->number(at) == model_key && value == 2) return "degree";
    if (keys->number(at) == linear_unit_key) return value == 9001 ? "m" : value == 9002 ? "foot" : "";
  }
  return "";
}

/// Whether whole places are the centres of pixels, and not their corners.
bool counts_from_centres(std::span<const Entry> entries) {
  const auto keys = std::ranges::find(entries, keys_tag, &Entry::tag);
  constexpr int raster_type_key = 1025;
  for (std::size_t at = 4; keys != entries.end() && at < keys->count(); at += 4) {
    if (keys->number(at) == raster_type_key) return keys->number(at + 3) == 2;
  }
  return false;
}

/// `scale` is the input's, and places count from `inset` into the first pixel.
void move(Entry& entry, const std::vector<double>& scale, const Placement& placement, double inset) {
  std::vector<double> values = entry.doubles();
  if (entry.tag == rpc_tag) inset = 0.5;
  const Placement::Line x = placement.x.counted_from(inset);
  const Placement::Line y = placement.y.counted_from(inset);
  if (entry.tag == pixel_scale_tag && values.size() >= 2) {
    values[0] /= x.scale;
    values[1] /= y.scale;
  } else if (entry.tag == tiepoints_tag && values.size() == 6 && scale.size() >= 2) {
    // Some readers take a lone point for the corner, whatever pixel it names.
    values[3] -= (x(values[0]) - values[0]) * scale[0] / x.scale;
    values[4] += (y(values[1]) - values[1]) * scale[1] / y.scale;
  } else if (entry.tag == tiepoints_tag) {
    for (std::size_t at = 0; at + 6 <= values.size(); at += 6) {
      values[at] = x(values[at]);
      values[at + 1] = y(values[at + 1]);
    }
  } else if (entry.tag == transform_tag && values.size() == 16) {
    for (std::size_t row = 0; row < 12; row += 4) {
      values[row] /= x.scale;
      values[row + 1] /= y.scale;
      values[row + 3] -= x.shift * values[row] + y.shift * values[row + 1];
    }
  } else if (entry.tag == rpc_tag && values.size() >= 4) {
    // The offsets of lines and samples, and then their scales.
    values[2] = y(values[2]);
    values[3] = x(values[3]);
    if (values.size() >= 9) values[7] *= y.scale, values[8] *= x.scale;
  } else {
    return;
  }
  if (!values.empty()) entry = Entry::doubles(entry.tag, values);
}

void update_items(Entry& entry, const Page& page, const Sink& sink) {
  pugi::xml_document document;
  const std::vector<xml::Node> items = items_in(entry, document);
  if (items.empty() && !leaves_out_opaque("GDAL's metadata, which is not well-formed", sink)) return;
  for (const xml::Node item : items) {
    const Label label{item.attribute("name").value(), item.attribute("role").value(),
                      item.attribute("domain").value()};
    if (!keeps_item(item, label, page, sink)) item.parent().remove_child(item);
  }
  entry = Entry::text(entry.tag, xml::print(document));
  if (items.empty()) entry.values.clear();
}

void update_no_data(std::vector<Entry>& entries, std::optional<double> value) {
  const auto old = std::ranges::find(entries, no_data_tag, &Entry::tag);
  if (old != entries.end() && value && parse_number<double>(trim(old->text())) == value) return;
  if (old != entries.end()) entries.erase(old);
  if (value) entries.push_back(Entry::text(no_data_tag, fmt::format("{}", *value)));
}

}  // namespace

void describe_as_mask(Page& page, int bands) {
  std::string items;
  for (int band = 1; band <= bands; ++band)
    items += fmt::format(R"(<Item name="INTERNAL_MASK_FLAGS_{}">2</Item>)", band);
  keep(Entry::text(gdal_metadata_tag, "<GDALMetadata>" + items + "</GDALMetadata>"), page);
}

bool keeps_item(xml::Node item, const Label& label, const Page& page, const Sink& sink) {
  const auto& [name, role, domain] = label;
  const std::optional<double> gain = page.metadata.gain;
  const auto stale = [&](std::string_view what) {
    sink.notes.push_back(fmt::format("left out, since it is not true of the result: GDAL's {}", what));
    return false;
  };
  if (page.has_new_channels && (!role.empty() || item.attribute("sample")))
    return stale("account of each band");
  const bool is_offset = role == "offset" || name.ends_with("add_offset");
  if ((is_offset || role == "scale" || role == "unittype" || name.ends_with("scale_factor")) && !gain)
    return stale("calibration of values");
  if (is_offset && gain != 1)
    item.text().set(fmt::format("{}", item.text().as_double() * *gain + 0.0).c_str());
  if (name.starts_with("STATISTICS_") && (page.values != Values::unchanged || has_moved(page)))
    return stale("statistics");
  if (has_moved(page) && (domain == "RPC" || domain == "GEOLOCATION" || domain == "TILING_SCHEME"))
    return stale(domain);
  if (domain == "IMAGE_STRUCTURE" || name == "OVR_RESAMPLING_ALG" || domain == "rio_overview") return false;
  return !looks_encoded(item.child_value()) || !leaves_out_opaque("encoded items of GDAL's metadata", sink);
}

bool is_tag(int tag) {
  constexpr std::array tags = {pixel_scale_tag, tiepoints_tag,     transform_tag, keys_tag, keys_tag + 1,
                               keys_tag + 2,    gdal_metadata_tag, no_data_tag,   rpc_tag};
  return std::ranges::count(tags, tag) != 0;
}

bool has_position(const Directory& directory) {
  return directory.find(tiepoints_tag) != nullptr || directory.find(transform_tag) != nullptr ||
         directory.find(rpc_tag) != nullptr;
}

void calibrate(const Directory& directory, Calibration& calibration) {
  if (const Entry* scale = directory.find(pixel_scale_tag);
      scale != nullptr && scale->doubles().size() >= 2) {
    calibration.pixel_width = scale->doubles()[0];
    calibration.pixel_height = scale->doubles()[1];
    calibration.pixel_unit = unit_in(directory.find(keys_tag));
  }
  const Entry* metadata = directory.find(gdal_metadata_tag);
  if (metadata == nullptr) return;
  pugi::xml_document document;
  for (const xml::Node item : items_in(*metadata, document)) {
    const std::string_view role =
        item.attribute("sample").as_int() == 0 ? item.attribute("role").value() : "";
    if (role == "scale") calibration.scale = item.text().as_double(1);
    if (role == "offset") calibration.offset = item.text().as_double();
    if (role == "unittype") calibration.unit = item.child_value();
  }
}

void update(std::vector<Entry>& entries, const Page& page, const Sink& sink) {
  const Placement placement = placement_of(page);
  const double inset = counts_from_centres(entries) ? 0.5 : 0;
  const auto found = std::ranges::find(entries, pixel_scale_tag, &Entry::tag);
  const std::vector<double> scale = found == entries.end() ? std::vector<double>() : found->doubles();
  for (Entry& entry : entries) {
    if (placement != Placement()) move(entry, scale, placement, inset);
    if (entry.tag == gdal_metadata_tag) update_items(entry, page, sink);
  }
  if (page.metadata.missing) update_no_data(entries, page.metadata.missing->value);
}

}  // namespace glconv::io::tiff::geo
