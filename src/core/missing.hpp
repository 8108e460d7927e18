#pragma once

#include "glconv/convolution.hpp"

namespace glconv {

/// What becomes of missing pixels under this kernel, which is already normalized if it is to be. Never
/// `automatic`. Throws InvalidArgument for `interpolate` under a negative weight.
Missing resolve_missing(Missing requested, const Kernel& kernel);

}  // namespace glconv
