#pragma once

#include "core/reduction.hpp"
#include "tune/problem.hpp"

namespace glconv::reduce {

/// Its solvers take an image of any size, and write one pixel of Spec::result(). Throws InvalidArgument for
/// an empty image, or an output type other than f32 and f64.
std::unique_ptr<tuner::Problem> make_problem(const Spec& spec, Size size);

/// It reads the whole image, far more slowly than a solver.
tuner::Expectation expect(const Spec& spec, ImageView image);

}  // namespace glconv::reduce
