#pragma once

#include "glconv/kernels.hpp"

namespace glconv::conv {

/// The generator that a function of the formulas convolves with, or null.
const kernels::Generator* generator_called(std::string_view function);

}  // namespace glconv::conv
