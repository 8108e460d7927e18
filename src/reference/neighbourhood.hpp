#pragma once

#include <vector>

#include "core/footprint.hpp"
#include "glconv/image.hpp"
#include "reference/answer.hpp"

namespace glconv::reference {

/// By channel, the value that has `rank` smaller ones under the footprint.
std::vector<Answer> ranked_at(ImageView image, const Neighbourhood& around, int rank, glm::ivec3 pixel);

struct BilateralWidths {
  /// In pixels. Along z it means nothing for a footprint of one plane.
  double space = 1;
  double space_z = 1;
  /// In the units stored.
  double range = 1;
};

std::vector<Answer> bilateral_at(ImageView image, const Neighbourhood& around, BilateralWidths sigma,
                                 PixelType arithmetic, glm::ivec3 pixel);

}  // namespace glconv::reference
