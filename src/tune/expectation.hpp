#pragma once

#include <string>
#include <vector>

#include <glm/ext/vector_int2.hpp>
#include <glm/ext/vector_int3.hpp>

#include "core/parallel.hpp"
#include "glconv/image.hpp"
#include "reference/answer.hpp"

namespace glconv::tuner {

struct Verdict {
  /// Empty if the result passed.
  std::string fault;
  /// The largest finite difference from the reference.
  double max_error = 0;

  bool passed() const { return fault.empty(); }
};

/// How `got`, a value of an output of this type, differs from the answer at that place. Empty if it agrees.
std::string disagreement(double got, reference::Answer answer, PixelType type, glm::ivec3 pixel, int channel);

/// The reference's answers for one output image: all of its pixels, or a sample.
class Expectation {
 public:
  using Reference = FunctionRef<std::vector<reference::Answer>(int x, int y)>;
  using VolumeReference = FunctionRef<std::vector<reference::Answer>(glm::ivec3 pixel)>;

  /// Asks the reference for at most `most_pixels`. A sample is seeded, and favours borders and tile seams.
  Expectation(Size size, Format format, std::int64_t most_pixels, Reference reference);
  static Expectation for_volume(Size size, Format format, std::int64_t most_pixels,
                                VolumeReference reference);
  /// For an output that has no reference: any values pass.
  Expectation(Size size, Format format) : size_(size), format_(format) {}

  Size size() const { return size_; }
  Format format() const { return format_; }

  /// Allows the answers' tolerance plus the rounding of the output type.
  Verdict check(ImageView result) const;
  /// An image in which every checked value is wrong.
  Image poison() const;

 private:
  Size size_;
  Format format_;
  std::vector<glm::ivec3> pixels_;
  std::vector<reference::Answer> answers_;
};

}  // namespace glconv::tuner
