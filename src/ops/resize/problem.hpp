#pragma once

#include "ops/resize/spec.hpp"
#include "tune/problem.hpp"

namespace glconv::resize {

/// Its solvers are resize::Solvers, and take any sizes that the method allows. Throws InvalidArgument if it
/// does not allow these.
std::unique_ptr<tuner::Problem> make_problem(const Spec& spec, Size input, Size output);

/// For the output window: all of a small one, or else a sample. `input` holds the input window.
tuner::Expectation expect(const Spec& spec, ImageView input, const Place& place);

/// Each channel of one pixel, which is counted from the output window's corner.
std::vector<reference::Answer> answers_at(const Spec& spec, ImageView input, const Place& place,
                                          glm::ivec2 pixel);

}  // namespace glconv::resize
