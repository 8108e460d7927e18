#pragma once

#include <optional>

#include "core/accuracy.hpp"
#include "glconv/variable_blur.hpp"
#include "tune/solver.hpp"

/// The blur whose width varies per pixel. reference/variable_blur.hpp defines it.
namespace glconv::blur {

constexpr int top_level = 8;

inline Size level_size(Size image, int level) {
  return {((image.width - 2) >> level) + 2, ((image.height - 2) >> level) + 2};
}

/// What solvers are built for.
struct Spec {
  Format input;
  PixelType output = PixelType::f32;
  /// Of the second input. Without one, sigma follows the gaze.
  std::optional<Format> map;

  PixelType arithmetic() const { return sum_type(input.type, output); }
  bool weighted() const { return input.alpha && !input.premultiplied; }
};

/// What may change from call to call.
struct Widths {
  Gaze gaze = {};
  double map_scale = 1;
};

class Solver : public tuner::Solver {
 public:
  void set(const Widths& widths) { widths_ = widths; }

 protected:
  const Widths& widths() const { return widths_; }
  /// The highest level that some pixel may need.
  int levels_needed(const Spec& spec, Size image) const;

 private:
  Widths widths_;
};

constexpr double level_variance(int level) { return level == 0 ? 0.5 : ((2 << 2 * level) - 1) / 3.0; }

}  // namespace glconv::blur
