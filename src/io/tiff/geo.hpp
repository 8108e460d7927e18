#pragma once

#include "io/tiff/directory.hpp"

// The tags of GeoTIFF and GDAL.
namespace glconv::io::tiff::geo {

constexpr int no_data_tag = 42113;

bool is_tag(int tag);
/// Whether the directory ties its pixels to places on the ground.
bool has_position(const Directory& directory);
void calibrate(const Directory& directory, Calibration& calibration);
/// Makes those among the entries true of this page.
void update(std::vector<Entry>& entries, const Page& page, const Sink& sink);

}  // namespace glconv::io::tiff::geo
