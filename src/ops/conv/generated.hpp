#pragma once

#include "glconv/kernels.hpp"
#include "ops/table.hpp"

namespace glconv::conv {

/// The generator that a function of the formulas convolves with, or null.
const kernels::Generator* generator_called(std::string_view function);
/// Of a call of convolve(), or of a generator's function.
ConvOptions options_of(const ops::Arguments& arguments);

}  // namespace glconv::conv
