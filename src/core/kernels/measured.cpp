// The text of a measured point-spread function: "[1 2 1]:pixel=0.1um".
#include "core/kernels/measured.hpp"

#include <array>

#include "core/fail.hpp"
#include "core/kernels/settings.hpp"
#include "core/kernels/weights.hpp"
#include "core/text.hpp"

namespace glconv::kernels {
namespace {

constexpr std::array<Parameter, 4> parameters = {
    {{"pixel"}, {"pixel_y"}, {"pixel_z"}, {"strict", "", Parameter::Kind::integer, 1}}};

/// An axis on which the PSF has the image's own pixels.
Length same() { return {1}; }

}  // namespace

MeasuredText split_measured(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return {text, {}};
  const std::string_view rest = trim(text.substr(colon + 1));
  const bool has_settings = (rest.starts_with("pixel") || rest.starts_with("strict")) && has_any(rest, "=");
  return has_settings ? MeasuredText{text.substr(0, colon), rest} : MeasuredText{text, {}};
}

std::string measured(const Kernel& psf, const PixelSize& own) {
  std::string text = fmt::format("{}:pixel={}", to_literal(psf), to_string(own.x));
  if (own.y != own.x) text += ",pixel_y=" + to_string(own.y);
  if (psf.depth() > 1 && own.z.value != 0) text += ",pixel_z=" + to_string(own.z);
  return text;
}

std::string measured_as_stated(const Kernel& psf, const PixelSize& stated) {
  const auto believed = [](const Length& pixel) { return is_placeholder(pixel) ? same() : pixel; };
  return measured(psf, {believed(stated.x), believed(stated.y), believed(stated.z)}) + ",strict=0";
}

Kernel with_settings(const Kernel& weights, std::string_view settings, const PixelSize* image) {
  const Settings given(parameters, settings, image);
  if (!given.length("pixel")) fail<InvalidArgument>("the PSF's own pixel size is missing, as in pixel=0.1um");
  if (weights.depth() > 1 && given.length("pixel_z").value_or(Length()).value == 0)
    fail<InvalidArgument>("a 3-D PSF needs pixel_z too; 1px stands for the image's own planes");
  PixelSize own{*given.length("pixel"), given.length("pixel_y").value_or(*given.length("pixel")),
                given.length("pixel_z").value_or(same())};
  const bool is_strict = given.flag("strict");
  if (image == nullptr) return gaussian({0.5, 0.5, weights.depth() > 1 ? 0.5 : 0});
  for (const auto axis : {&PixelSize::x, &PixelSize::y, &PixelSize::z}) {
    if (!is_strict && !(own.*axis).unit.empty() && is_placeholder(image->*axis)) own.*axis = same();
  }
  return resampled(weights, own, *image);
}

}  // namespace glconv::kernels
