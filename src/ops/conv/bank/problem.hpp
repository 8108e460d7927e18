#pragma once

#include <memory>
#include <vector>

#include "glconv/convolution.hpp"
#include "tune/problem.hpp"

namespace glconv::conv {

/// Many kernels on one input, with one output for each, in their order. The shape has to be `same`. Its
/// solvers leave out the kernels whose outputs are empty.
std::unique_ptr<tuner::Problem> make_bank_problem(std::vector<Kernel> kernels, const ConvOptions& options,
                                                  Format input, PixelType output, Size size);

/// The reference's answers for each output, for about `most_products` multiplications in all.
std::vector<tuner::Expectation> expect_bank(ImageView input, std::span<const Kernel> kernels,
                                            const ConvOptions& options, PixelType output,
                                            double most_products);

}  // namespace glconv::conv
