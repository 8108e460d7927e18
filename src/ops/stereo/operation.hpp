#pragma once

#include "glconv/stereo.hpp"
#include "ops/operation.hpp"

namespace glconv::stereo {

/// From the left and the right image to disparities.
ops::OperationPtr matching(const StereoOptions& options);

}  // namespace glconv::stereo
