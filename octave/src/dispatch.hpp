#pragma once

#include <mex.h>

namespace glconv::octave {

/// Runs a function of the package. What it throws becomes an error with an identifier.
void dispatch(const char* function, int wanted, mxArray** results, int given, const mxArray** arguments);

}  // namespace glconv::octave
