#pragma once

#include <vector>

#include "glconv/image.hpp"
#include "glconv/kernel.hpp"

namespace glconv::viewer {

/// The kernel's gain for each pair of frequencies, in cycles per pixel: one row for each of `down`.
std::vector<double> gains(const Kernel& kernel, const std::vector<double>& across,
                          const std::vector<double>& down);

/// What the window shows of a kernel.
struct KernelPlot {
  explicit KernelPlot(Kernel weights);

  int planes = 1;
  /// The sum of its planes, which is what it does to a volume whose planes are alike.
  Kernel kernel;
  double sum = 0;
  /// RGB pictures: the weights, and the gain from -0.5 to 0.5 cycles per pixel on both axes.
  Image heat_map;
  Image response;
  /// The gain from 0 to 0.5 cycles per pixel along each axis.
  std::vector<double> gain_across;
  std::vector<double> gain_down;
  double peak_gain = 0;
};

}  // namespace glconv::viewer
