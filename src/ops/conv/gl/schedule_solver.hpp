#pragma once

#include "gl/context.hpp"
#include "ops/conv/gl/schedule.hpp"
#include "tune/solver.hpp"

namespace glconv::conv {

/// A variant whose ShiftedSolver runs the schedule. Where a pass does not apply, it is one whose build() says
/// why.
tuner::Variant schedule_variant(std::string name, gl::Context& context, const SpecPtr& spec, Size input,
                                Schedule schedule);

}  // namespace glconv::conv
