#pragma once

#include <memory>
#include <vector>

#include <glm/ext/vector_int2.hpp>

#include "core/tone.hpp"
#include "glconv/convolution.hpp"
#include "ops/conv/terms.hpp"

namespace glconv::conv {

/// Where a kernel lies for each output pixel.
struct Geometry {
  /// The first tap lies this far left of, and above, the output pixel.
  glm::ivec2 origin{};
  /// The tap over the pixel whose alpha passes through.
  glm::ivec2 anchor{};
  /// The output's size less the input's.
  glm::ivec2 growth{};

  /// Throws if the result would be empty.
  Size output_size(Size input_size) const;
};

Geometry make_geometry(Size kernel, const ConvOptions& options);

/// What a sum takes from the source, in which a NaN is a missing value.
enum class Summand : std::uint8_t {
  values,
  /// 0 for a missing value.
  known_values,
  /// 0 for a missing value, and 1 for any other.
  known_flags,
  /// Both of those, in lanes side by side.
  known_pairs,
};

/// A convolution in the one form that every variant solves, for images of any size:
///
///     sum(x, y) = Σ taps.at(i, j) * source(x + i - origin.x, y + j - origin.y)
///
/// The source is the input with the fused load, its border, and then its colour mode, applied.
struct Spec : Geometry {
  /// Already flipped and normalized. Weights too small for the arithmetic are zero.
  Kernel taps{{1.0}};
  WeightKind weights;
  /// What may be summed in place of `taps`. Where that is zero they are too, or too small to matter.
  std::vector<SeparableTerm> terms;
  bool has_zero_taps = false;
  /// Programs have to take the weights as data.
  bool weights_change = false;
  /// Whether the CPU may cut an image of one row into many.
  bool may_fold = false;

  Border border;
  /// Never `automatic`.
  ColorMode color = ColorMode::each;
  double scale = 1;
  double offset = 0;
  FusedTones fused;
  /// Never `automatic`, and `spread` wherever the others would come to the same.
  Missing missing = Missing::spread;
  /// The sums of known values and of flags are stored as they are, without the colour mode.
  Summand summand = Summand::values;

  Format input;
  Format output;
  /// f32 or f64.
  PixelType arithmetic = PixelType::f32;

  /// Whether the known pixels make up for the missing ones. Only the variants in missing/ do that.
  bool reweights() const { return missing != Missing::spread; }
  /// How many sums each pixel takes.
  int lanes() const;
  /// Whether alpha is copied from the pixel under the anchor.
  bool passes_alpha() const;
  /// The largest finite magnitude that a value of the input can have, once it is loaded.
  double brightest() const;
  /// Whether the source can hold a NaN or an Inf.
  bool source_may_be_non_finite() const;
  /// What any sum may be off by, since the output is rounded to integers. Under weighted colour it is for
  /// each unit of the filtered alpha, and alpha itself has none.
  double slack() const;
  /// The part of the source's largest possible magnitude that is within the slack. Mostly it is 0.
  double relative_slack() const;
  /// Whether integers in the source have to give exact sums.
  bool has_exact_sums() const;
  /// Whether the types show that the source holds only integers.
  bool source_is_whole() const;
  /// Whether a NaN or an Inf can come to lie under a zero weight.
  bool may_meet_zero_taps() const { return source_may_be_non_finite() && has_zero_taps; }
};

/// What Spec::missing is for an input of this format. The kernel is already normalized, if it is to be.
Missing missing_for(const Kernel& kernel, const ConvOptions& options, Format input);

using SpecPtr = std::shared_ptr<const Spec>;

Spec make_spec(const Kernel& kernel, const ConvOptions& options, Format input, PixelType output,
               const FusedTones& fused = {});

}  // namespace glconv::conv
