#pragma once

#include "core/tone.hpp"
#include "glconv/convolution.hpp"
#include "tune/expectation.hpp"

namespace glconv::conv {

/// Some of a volume's planes.
struct Planes {
  int first;
  int count;
};

/// The reference's answers for as many pixels as take about `most_products` multiplications. With `planes`,
/// only those of the result are the output.
tuner::Expectation expect(ImageView input, const Kernel& kernel, const ConvOptions& options, PixelType output,
                          double most_products, const FusedTones& fused = {},
                          std::optional<Planes> planes = {});

/// The same for one pixel, by channel.
std::vector<reference::Answer> answers_at(glm::ivec3 pixel, ImageView input, const Kernel& kernel,
                                          const ConvOptions& options, PixelType output,
                                          const FusedTones& fused);

}  // namespace glconv::conv
