#pragma once

#include "core/tone.hpp"
#include "glconv/convolution.hpp"
#include "tune/expectation.hpp"

namespace glconv::conv {

/// The reference's answers for as many pixels as take about `most_products` multiplications.
tuner::Expectation expect(ImageView input, const Kernel& kernel, const ConvOptions& options, PixelType output,
                          double most_products, const FusedTones& fused = {});

/// The same for one pixel, by channel.
std::vector<reference::Answer> answers_at(glm::ivec2 pixel, ImageView input, const Kernel& kernel,
                                          const ConvOptions& options, PixelType output,
                                          const FusedTones& fused);

}  // namespace glconv::conv
