#pragma once

#include "ops/fused/solver.hpp"
#include "tune/problem.hpp"

namespace glconv::fused {

std::unique_ptr<tuner::Problem> make_problem(Setting setting);

/// For each output: all of its pixels, or as many as take about `most_work` intervals.
std::vector<tuner::Expectation> expect(const program::Program& program, std::span<const Image> inputs,
                                       Size size, const program::Place& place, double most_work);
std::vector<reference::Answer> answers_at(const program::Program& program, std::span<const Image> inputs,
                                          Size size, const program::Place& place, int output,
                                          glm::ivec2 pixel);

}  // namespace glconv::fused
