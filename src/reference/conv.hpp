#pragma once

#include <optional>
#include <vector>

#include <glm/ext/vector_int3.hpp>

#include "core/accuracy.hpp"
#include "glconv/convolution.hpp"
#include "reference/answer.hpp"

namespace glconv::reference {

/// Convolution by its definition, one output pixel at a time.
class Convolution {
 public:
  /// `arithmetic` is the type that the checked code sums in. It sets the tolerance, and which weights are too
  /// small to count. Where that code converts pixels as it loads them, they are not exact, and each is only
  /// as accurate as one of `least_magnitude`.
  Convolution(ImageView image, const Kernel& kernel, const ConvOptions& options, PixelType arithmetic,
              std::optional<double> least_magnitude = {});

  Size size() const { return size_; }
  /// One answer per channel.
  std::vector<Answer> at(int x, int y, int z = 0) const;

 private:
  struct Source {
    double value;
    /// Above |value| where that is a sum of channels that cancel.
    double magnitude;
  };

  /// The index that the border puts at `index`, or -1 for its constant.
  int inside(int index, int length) const;
  double input(glm::ivec3 place, int channel) const;
  /// What is filtered for this channel, at a place inside the image or at -1.
  Source source(glm::ivec3 place, int channel) const;
  bool is_missing(glm::ivec3 place, int channel) const;
  /// Where the pixel under the anchor is, as source() takes it.
  glm::ivec3 centre(glm::ivec3 pixel) const;
  /// Σ w·x, where x is what `term` makes of each place. It may give nothing.
  template <class Term>
  Answer sum_of(glm::ivec3 pixel, bool may_be_exact, double least, const Term& term) const;
  /// With what the options ask for missing pixels.
  Answer sum(glm::ivec3 pixel, int channel) const;
  Answer scaled(Answer sum) const;

  ImageView image_;
  Kernel kernel_;
  ConvOptions options_;
  AccuracyRule rule_;
  /// What scaling, adding or dividing once may lose.
  double roundoff_;
  std::optional<double> least_magnitude_;
  double total_weight_ = 0;
  Size size_;
  /// Where the result starts in the full result.
  glm::ivec3 start_{};
  glm::ivec3 anchor_{};
};

}  // namespace glconv::reference
