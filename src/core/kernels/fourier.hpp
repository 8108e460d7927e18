#pragma once

#include <complex>
#include <vector>

#include "glconv/kernel.hpp"

// Plain float64 transforms for designing kernels. Images have their own, in src/ops/conv.
namespace glconv::kernels {

/// Gains at the multiples of 1 / period, by planes and rows. Along x they end at half a cycle per pixel.
using Spectrum = std::vector<std::complex<double>>;

/// The least period from this on that suits the transforms.
int period_from(int least);

/// With the origin where a convolution has it, at size / 2. The period is at least the kernel's size.
Spectrum spectrum_of(const Kernel& kernel, Size period);

/// One period of the weights that have these gains, beginning at the origin.
std::vector<double> weights_of(Spectrum spectrum, Size period);

}  // namespace glconv::kernels
