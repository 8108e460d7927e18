#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "glconv/kernels.hpp"

// Kernels whose weights follow from the image's pixel size.
namespace glconv::kernels {

/// A literal or a file's name, and what follows it from ":pixel" on, without the colon.
struct MeasuredText {
  std::string_view weights;
  std::string_view settings;
};
MeasuredText split_measured(std::string_view text);

/// A literal with the pixel size that its file states. It is resampled only along the axes on which both that
/// and the image's are known, and no placeholders.
std::string measured_as_stated(const Kernel& psf, const PixelSize& stated);

/// Resamples the weights as the settings say. Without a pixel size it checks them, and gives a stand-in.
Kernel with_settings(const Kernel& weights, std::string_view settings, const PixelSize* image);

/// parse_kernel() while the pixel size is not known. The kernel has several planes if the true one may.
Kernel stand_in_for(std::string_view text);

}  // namespace glconv::kernels
