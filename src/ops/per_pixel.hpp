#pragma once

#include <functional>

#include "gl/per_pixel.hpp"
#include "tune/solver.hpp"

namespace glconv::per_pixel {

/// What the tuner needs to know of such shaders.
struct Family {
  std::string_view name;
  PixelType arithmetic = PixelType::f32;
  /// The result first, and then all that is read.
  std::vector<std::pair<Size, Format>> images;
  double loads = 1;
  std::function<std::unique_ptr<tuner::Solver>(Storage)> build;
};

/// compute/NAME and fragment/NAME.
std::vector<tuner::Variant> variants(const Family& family, const gl::Capabilities& caps);

}  // namespace glconv::per_pixel
