#pragma once

#include <vector>

#include "core/reduction.hpp"
#include "gl/context.hpp"
#include "tune/solver.hpp"

namespace glconv::reduce {

std::string describe(const Spec& spec);

std::vector<tuner::Variant> cpu_variants(const Spec& spec, Size size);
std::vector<tuner::Variant> shader_variants(gl::Context& context, const Spec& spec, Size size);

}  // namespace glconv::reduce
