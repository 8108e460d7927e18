#pragma once

#include <functional>
#include <string>
#include <vector>

#include "glconv/glconv.hpp"

namespace glconv::test {

/// Runs the check on the CPU, in fragment shaders and, where there are any, in compute shaders.
void on_every_tier(const std::function<void(const Device&, const PlanOptions&)>& check);

std::string text_of_file(const std::string& path);
/// The text of one of the examples.
std::string example_formula(const std::string& name);

/// An image of f32 for each of the pipeline's inputs, with values from 0 to 255.
std::vector<Image> inputs_for(const Pipeline& pipeline, Size size, Format format = {});
std::vector<Image> run_on(Pipeline& pipeline, const std::vector<Image>& inputs);

/// Checks that NaN and Inf agree, and that the rest do within this share of the largest finite value
/// expected.
void check_close(ImageView result, ImageView expected, double share);

/// A seeded formula of filters, arithmetic and positions, which is well conditioned.
std::string random_formula(std::uint64_t seed, bool with_any_operation);

}  // namespace glconv::test
