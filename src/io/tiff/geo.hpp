#pragma once

#include "io/tiff/directory.hpp"
#include "io/xml.hpp"

// The tags of GeoTIFF and GDAL.
namespace glconv::io::tiff::geo {

constexpr int no_data_tag = 42113;

bool is_tag(int tag);
/// Whether the directory ties its pixels to places on the ground.
bool has_position(const Directory& directory);
void calibrate(const Directory& directory, Calibration& calibration);

/// Says that this page, in a .msk file, masks all of a picture's bands.
void describe_as_mask(Page& page, int bands);

/// What GDAL calls an item of its metadata.
struct Label {
  std::string_view name;
  std::string_view role;
  std::string_view domain;
};
/// Changes the item, or says why it has to go.
bool keeps_item(xml::Node item, const Label& label, const Page& page, const Sink& sink);
/// Makes those among the entries true of this page.
void update(std::vector<Entry>& entries, const Page& page, const Sink& sink);

}  // namespace glconv::io::tiff::geo
