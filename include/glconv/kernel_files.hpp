#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "glconv/length.hpp"
#include "glconv/step.hpp"

// Kernels that are read before the image's pixel size is known. The two loaders need glconv::io.
namespace glconv {

enum class KernelUse : std::uint8_t {
  /// A file's weights are taken pixel for pixel.
  filter,
  /// A file is resampled to the image's pixels where both state their size. 72 dpi and the like state none.
  psf,
};

/// As load_kernel(), but what depends on the pixel size stays a text, for Pipeline::pixel_size() to resolve:
/// pipeline.then(nodes::convolve(Node::input(), load_kernel_argument("gaussian:sigma=0.4um"))).
/// A file's name may end in its pixel size, as in "psf.tif:pixel=50nm,pixel_z=0.2um"; in ":pixel=file" for
/// the one that it states; or in ":pixel=image" to take it as it is.
Argument load_kernel_argument(std::string_view argument, KernelUse use = KernelUse::filter);

/// The same, resolved at once.
Kernel load_kernel(std::string_view argument, const PixelSize& pixel_size, KernelUse use = KernelUse::filter);

/// Step::parse(), with this in place of FormulaFiles::kernel.
using KernelLoader = std::function<Argument(const std::string& path, KernelUse use)>;
Step parse_formula(std::string_view text, std::string_view source, const FormulaFiles& files,
                   const KernelLoader& load);

}  // namespace glconv
