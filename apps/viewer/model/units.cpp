#include "viewer/model/units.hpp"

#include <cmath>
#include <limits>

#include "glconv/kernels.hpp"
#include "viewer/model/tone.hpp"

namespace glconv::viewer {
namespace {

/// Files spell one unit in many ways.
std::string spelling_of(const std::string& unit) {
  const std::string plain = unit.empty() ? unit : to_string(Length{1, unit}).substr(1);
  return plain == "um" ? "µm" : plain;
}

Length shown(const Length& side) {
  const std::string unit = spelling_of(side.unit);
  // Finer than 2540 dpi is a microscope's.
  const bool is_for_print = unit == "in" || (unit == "cm" && side.value > 1e-3);
  if (side.value == 0 || unit.empty() || unit.starts_with("pixel") || is_for_print) return {};
  if (unit == "cm") return {side.value * 1e4, "µm"};
  return unit == "deg" && side.value < 0.01 ? Length{side.value * 3600, "arcsec"} : Length{side.value, unit};
}

}  // namespace

PixelSize shown_pixel_size(const PixelSize& size) {
  const PixelSize all{shown(size.x), shown(size.y), shown(size.z)};
  return all.x.unit == all.y.unit ? all : PixelSize();
}

std::string length_text(double value, const std::string& unit) {
  return short_text(value) + (unit.empty() ? "" : " " + spelling_of(unit));
}

double round_length(double most) {
  const double power = std::pow(10, std::floor(std::log10(most)));
  return power * (most >= 5 * power ? 5 : most >= 2 * power ? 2 : 1);
}

bool is_calibrated(const Calibration& calibration) {
  return calibration.scale != 1 || calibration.offset != 0 || !calibration.unit.empty();
}

std::string calibrated_text(double stored, const Calibration& calibration, int digits) {
  return short_text(calibration.scale * stored + calibration.offset, digits) +
         (calibration.unit.empty() ? "" : " " + calibration.unit);
}

int digits_for(Levels scale, const Calibration& calibration, int least) {
  for (int digits = least; digits <= std::numeric_limits<double>::max_digits10; ++digits) {
    const auto text = [&](double value) { return calibrated_text(value, calibration, digits); };
    const std::string middle = text(scale.low / 2 + scale.high / 2);
    if (middle != text(scale.low) && middle != text(scale.high)) return digits;
  }
  return least;
}

}  // namespace glconv::viewer
