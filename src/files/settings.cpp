#include "files/settings.hpp"

#include <algorithm>
#include <cmath>

#include "io/axes.hpp"
#include "io/fits/fits.hpp"

namespace glconv::files {

Settings Settings::of(const Pages& pages, const Pipeline& given) {
  Settings settings{given.missing_mode(), given.given_pixel_size()};
  const auto says_what_is_missing = [](const auto& page) { return page->metadata.missing || page->has_mask; };
  if (settings.missing == Missing::automatic && std::ranges::any_of(pages, says_what_is_missing))
    settings.missing = Missing::keep;
  const auto fill = [](Length& length, double value, const std::string& unit) {
    if (length.value == 0 && value != 0) length = {std::abs(value), unit};
  };
  const Meaning& meaning = pages.front()->meaning();
  const Calibration& calibration = meaning.calibration;
  // ImageJ's pixels of exactly one unit are read as having no resolution.
  const bool is_one = calibration.pixel_width == 0 && !calibration.pixel_unit.empty() &&
                      pages.front()->metadata.find(io::Kind::fits_header, io::fits::cards_item).empty();
  fill(settings.pixel_size.x, is_one ? 1 : calibration.pixel_width, calibration.pixel_unit);
  fill(settings.pixel_size.y, is_one ? 1 : calibration.pixel_height, calibration.pixel_unit);
  if (const Axis* z = io::z_axis(meaning)) fill(settings.pixel_size.z, z->spacing, z->unit);
  return settings;
}

PixelSize Settings::pixel_size_on_lattices(const Meaning& meaning) const {
  PixelSize size = pixel_size;
  size.x.value *= meaning.mosaic.width * meaning.subsampling.width;
  size.y.value *= meaning.mosaic.height * meaning.subsampling.height;
  return size;
}

}  // namespace glconv::files
