#pragma once

#include <span>

#include "glconv/meaning.hpp"
#include "glconv/step.hpp"

namespace glconv::files {

/// The uncertainty of the steps' result, where the errors of the input's pixels are independent. The weights
/// of all steps and borders are added up for each input pixel before they are squared. Both have one channel.
void propagate(std::span<const LinearStep> steps, Uncertainty form, ImageView input, MutableView output);

/// The same where the picture has missing pixels, at which `known` is 0: they have no weight, and the others
/// that much more. `picture` is what the steps made, in f32, of an image with NaN there. It is exact for one
/// kernel; several are taken for one.
void propagate_around_gaps(std::span<const LinearStep> steps, Uncertainty form, ImageView input,
                           ImageView known, ImageView picture, MutableView output);

}  // namespace glconv::files
