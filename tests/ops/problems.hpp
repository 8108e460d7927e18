#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "gl/context.hpp"
#include "glconv/device.hpp"
#include "tune/problem.hpp"

namespace glconv::test {

/// Large problems of every operation, among them those that bind the most buffers.
std::vector<std::unique_ptr<tuner::Problem>> problems_of_every_operation();
std::unique_ptr<tuner::Problem> grey_convolution(std::string_view kernel, Size size);

/// The GL device, taken for a GPU with this share of an H100's speed.
Device simulated_gpu(double speed);
gl::Context& context_of(const Device& device);

/// What the tuner takes without timing.
tuner::Variant first_choice(const tuner::Problem& problem, gl::Context& context);

}  // namespace glconv::test
