#pragma once

#include "glconv/step.hpp"

/// Steps that blur an image by a width that varies from pixel to pixel.
namespace glconv {

namespace steps {

/// Both blurs blend two levels of a Gaussian pyramid, so their cost does not depend on sigma. Away from the
/// edges, each pixel's weights sum to 1, are centred on it and have exactly the standard deviation asked for.
/// The border is replicated, and colour is weighted by alpha.
Step gaze_blur(const LiveGaze& gaze);
/// Sigma is `scale` times the map, which has one channel and the image's size. NaN and negatives count as 0.
Step map_blur(SideImage map, double scale = 1);

}  // namespace steps

namespace reference {

/// The results are f64.
Image gaze_blur(ImageView image, Gaze gaze);
Image map_blur(ImageView image, ImageView map, double scale = 1);

}  // namespace reference
}  // namespace glconv
