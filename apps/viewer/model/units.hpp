#pragma once

#include "glconv/length.hpp"
#include "glconv/meaning.hpp"
#include "viewer/model/look.hpp"

namespace glconv::viewer {

/// In a unit that is pleasant to read. Empty where the file states none, or only a resolution for printing.
PixelSize shown_pixel_size(const PixelSize& size);
/// As in "1.5 µm".
std::string length_text(double value, const std::string& unit);
/// The largest of 1, 2 and 5 times a power of ten that is at most this.
double round_length(double most);

/// Whether a stored value says less than calibrated_text().
bool is_calibrated(const Calibration& calibration);
/// As in "0.25 Jy".
std::string calibrated_text(double stored, const Calibration& calibration, int digits = 4);
/// At least `least`, and enough to tell the ends of a scale from its middle.
int digits_for(Levels scale, const Calibration& calibration, int least);

}  // namespace glconv::viewer
