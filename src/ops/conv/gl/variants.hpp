#pragma once

#include "gl/context.hpp"
#include "ops/conv/gl/schedule.hpp"
#include "tune/solver.hpp"

namespace glconv::conv {

/// The fragment and compute variants.
std::vector<tuner::Variant> shader_variants(gl::Context& context, const SpecPtr& spec, Size input_size);

/// Those of these families, such as "rows", for volumes. Their solvers are ShiftedSolvers.
std::vector<tuner::Variant> variants_on_volumes(gl::Context& context, const SpecPtr& spec, Size input_size,
                                                std::initializer_list<std::string_view> families);

/// Whether the variant is a plain list of passes, as all but the FFTs are.
bool has_schedule(std::string_view variant);
Schedule schedule_of(std::string_view variant, const Spec& spec, const gl::Capabilities& caps);

}  // namespace glconv::conv
