#include "ops/conv/spec.hpp"

#include <algorithm>
#include <cmath>

#include "core/accuracy.hpp"
#include "core/color_mode.hpp"
#include "core/fail.hpp"
#include "core/missing.hpp"
#include "reference/pixel.hpp"

namespace glconv::conv {
namespace {

bool has_zeros(const Kernel& kernel) {
  const auto any_zero = [](std::span<const double> weights) { return std::ranges::count(weights, 0.0) > 0; };
  return kernel.is_pair() ? any_zero(kernel.column_factor()) || any_zero(kernel.row_factor())
                          : any_zero(kernel.weights());
}

glm::ivec2 anchor_in_taps(Size size, const ConvOptions& options) {
  const glm::ivec2 last(size.width - 1, size.height - 1);
  if (!options.anchor) return last / 2;
  const glm::ivec2 anchor = *options.anchor;
  if (anchor.x < 0 || anchor.y < 0 || anchor.x > last.x || anchor.y > last.y) {
    fail<InvalidArgument>("the anchor {},{} lies outside the {} kernel", anchor.x, anchor.y, to_string(size));
  }
  return options.correlate ? anchor : last - anchor;
}

}  // namespace

Geometry make_geometry(Size kernel, const ConvOptions& options) {
  const glm::ivec2 last(kernel.width - 1, kernel.height - 1);
  const glm::ivec2 anchor = anchor_in_taps(kernel, options);
  if (options.shape == Shape::full) return {last, anchor, last};
  if (options.shape == Shape::valid) return {{0, 0}, anchor, -last};
  return {anchor, anchor, {0, 0}};
}

Size Geometry::output_size(Size input_size) const {
  if (input_size.empty()) fail("the image is empty");
  const Size size{input_size.width + growth.x, input_size.height + growth.y};
  if (size.empty()) {
    fail("the valid result is empty: the {} kernel does not fit inside the {} image",
         to_string(Size{1 - growth.x, 1 - growth.y}), to_string(input_size));
  }
  return size;
}

int Spec::lanes() const {
  const int sums = summand == Summand::known_pairs ? 2 : 1;
  if (color == ColorMode::luma || color == ColorMode::first) return sums;
  return sums * (color == ColorMode::keep_alpha ? input.channels - 1 : input.channels);
}

bool Spec::passes_alpha() const {
  return input.alpha && color != ColorMode::each && color != ColorMode::weighted;
}

double Spec::brightest() const {
  double most = 0;
  for (const double end : {lowest_value(input.type), highest_value(input.type)}) {
    for (const bool is_alpha : {false, input.alpha})
      most = std::max(most, std::abs(reference::toned(fused.load, end, is_alpha)));
  }
  return most;
}

bool Spec::source_may_be_non_finite() const {
  if (summand == Summand::known_flags) return false;
  // Weighting by alpha squares it.
  constexpr double safe_brightness = 1e18;
  return !is_integer(input.type) || brightest() > safe_brightness ||
         !(std::abs(border.value) <= highest_value(arithmetic));
}

double Spec::slack() const {
  constexpr double steepest_srgb = 12.92;
  if (!is_integer(output.type) || reweights()) return 0;
  return integer_slack /
         std::abs(scale * fused.store.scale * (fused.store.curve != Curve::none ? steepest_srgb : 1));
}

double Spec::relative_slack() const {
  if (source_may_be_non_finite() || color == ColorMode::weighted) return 0;
  return slack() / std::max(brightest(), std::abs(border.value));
}

bool Spec::has_exact_sums() const { return weights.whole && color != ColorMode::luma; }

bool Spec::source_is_whole() const {
  if (summand == Summand::known_flags) return true;
  return is_integer(input.type) && fused.load.is_identity() && color != ColorMode::luma &&
         border.value == std::rint(border.value);
}

Missing missing_for(const Kernel& kernel, const ConvOptions& options, Format input) {
  const Missing missing = resolve_missing(options.missing, kernel);
  const bool border_is_missing =
      options.border.mode == BorderMode::constant && std::isnan(options.border.value);
  return !is_integer(input.type) || border_is_missing ? missing : Missing::spread;
}

Spec make_spec(const Kernel& kernel, const ConvOptions& options, Format input, PixelType output,
               const FusedTones& fused) {
  if (kernel.depth() > 1)
    fail<InvalidArgument>("this takes a 2-D kernel, not one of {}", to_string(kernel.size()));
  if (!std::isfinite(options.scale) || !std::isfinite(options.offset)) {
    fail<InvalidArgument>("scale and offset must be finite");
  }
  Spec spec;
  static_cast<Geometry&>(spec) = make_geometry(kernel.size(), options);
  spec.input = input;
  spec.output = input.with(output);
  spec.arithmetic = sum_type(input.type, output);

  Kernel taps = options.correlate ? kernel : kernel.flipped();
  if (options.normalize) taps = taps.normalized();
  if (taps.abs_sum() > highest_value(spec.arithmetic)) {
    fail<InvalidArgument>("the kernel's weights are too large for {} arithmetic", to_string(spec.arithmetic));
  }
  spec.color = resolve_color_mode(options.color, input, taps);
  spec.taps = without_tiny_weights(taps, spec.arithmetic);
  spec.has_zero_taps = has_zeros(spec.taps);
  spec.weights = kind_of(taps);

  spec.border = options.border.mode == BorderMode::constant ? options.border : Border{options.border.mode};
  spec.scale = options.scale;
  spec.offset = options.offset;
  spec.fused = fused;
  spec.missing = missing_for(taps, options, input);
  const double negligible = spec.relative_slack() / 10 / static_cast<double>(taps.size().area());
  spec.terms = terms_of(taps, spec.weights, spec.arithmetic, negligible);
  return spec;
}

}  // namespace glconv::conv
