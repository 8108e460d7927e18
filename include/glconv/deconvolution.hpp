#pragma once

#include "glconv/step.hpp"

namespace glconv {

struct RichardsonLucyOptions {
  int iterations = 30;
  /// Without it, each is the textbook iteration. With it, 20 do about as much as 100 of those.
  bool accelerated = true;
  /// The level that the image would have without any light. The result leaves it out.
  double background = 0;
  /// Missing pixels are ignored. They are filled in, unless this is `keep`.
  Missing missing = Missing::automatic;
};

namespace steps {

/// Richardson-Lucy deconvolution, as docs/deconvolution.md defines it. Throws InvalidArgument for a PSF whose
/// sum is not positive.
Step richardson_lucy(Kernel psf, const RichardsonLucyOptions& options = {});

}  // namespace steps
}  // namespace glconv
