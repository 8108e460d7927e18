#pragma once

#include <memory>

#include "glconv/image.hpp"
#include "ops/resize/spec.hpp"

namespace glconv::resize {

/// One way to resize host images.
class Resampler {
 public:
  virtual ~Resampler() = default;
  virtual void prepare(const Place& place) = 0;
  virtual void run(ImageView input, MutableView output) = 0;
};

/// For places where each output copies one input.
std::unique_ptr<Resampler> make_nearest(const Spec& spec);
/// For outputs of exactly half the size. Null unless the spec then takes the mean of 2×2 pixels, in a format
/// that has a loop for it.
std::unique_ptr<Resampler> make_halves(const Spec& spec);
/// Both passes, down strips of about so many values a row.
std::unique_ptr<Resampler> make_strips(const Spec& spec, int strip_values);

}  // namespace glconv::resize
