#pragma once

#include "glconv/length.hpp"
#include "glconv/step.hpp"
#include "viewer/model/outline.hpp"

namespace glconv::viewer {

struct Convolution {
  Kernel kernel;
  ConvOptions options;
};

/// In the order in which they run. Empty unless the step is a chain of convolutions and nothing else.
std::vector<Convolution> convolutions_in(const Step& step, const PixelSize& pixel_size = {});

/// A formula that is only the first convolution of that statement. Empty if it has none.
std::string first_convolution(const Outline& outline, std::size_t statement);

}  // namespace glconv::viewer
