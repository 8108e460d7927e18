#pragma once

#include <span>

#include "glconv/meaning.hpp"
#include "glconv/step.hpp"

namespace glconv::files {

/// The uncertainty of the steps' result, where the errors of the input's pixels are independent. The weights
/// of all steps and borders are added up for each input pixel before they are squared. Both have one channel.
void propagate(std::span<const LinearStep> steps, Uncertainty form, ImageView input, MutableView output);

}  // namespace glconv::files
