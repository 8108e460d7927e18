#pragma once

#include <optional>
#include <vector>

#include "glconv/variable_blur.hpp"
#include "reference/answer.hpp"

namespace glconv::reference {

/// A pixel's sigma, and how far rounding in the arithmetic may move it, in units of the arithmetic's
/// precision.
struct Sigma {
  double value = 0;
  double sensitivity = 0;
};

Sigma sigma_at(const Gaze& gaze, int x, int y);
Sigma sigma_at(ImageView map, double scale, int x, int y);

/// The definition of the variable blur.
///
/// Level 0 is the image. Level k + 1 is level k under [1 4 6 4 1] / 16 on both axes, at every second pixel.
/// Read through a cubic B-spline, level k >= 1 is a blur of variance (2 * 4^k - 1) / 3. Level 0 is read
/// through [v/2, 1 - v, v/2] on both axes, a blur of variance v <= 1/2. A pixel is the blend of two
/// neighbouring levels that has the variance sigma^2. Every level's border is replicated.
class VariableBlur {
 public:
  VariableBlur(ImageView image, PixelType arithmetic);

  std::vector<Answer> at(int x, int y, Sigma sigma) const;

 private:
  /// A weighted sum, and the same sum of finite magnitudes.
  struct Sum {
    double value = 0;
    double magnitude = 0;

    void add(double weight, Sum term);
  };
  struct Level {
    Size size;
    std::vector<Sum> sums;
  };

  Sum sample(int level, int x, int y, int channel) const;
  Level reduced(int level) const;
  Sum near(int x, int y, int channel, double variance) const;
  Sum blurred(int level, int x, int y, int channel) const;
  Answer blend(int x, int y, int channel, Sigma sigma) const;

  ImageView image_;
  bool weighted_;
  bool wide_;
  /// Level 0 holds only its size.
  std::vector<Level> levels_;
};

}  // namespace glconv::reference
