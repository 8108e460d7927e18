#pragma once

#include "tune/device_state.hpp"
#include "tune/search.hpp"

namespace glconv::tuner {

bool admits_cpu_variant(const Problem& problem, const VariantFilter& filter);

/// A plan on the context, or on the CPU if that is null. Where no shader can solve the problem the plan is
/// the CPU's, unless the options rule that out; a problem that has no CPU variant goes to GL.
Plan make_plan(detail::DeviceState& device, gl::Context* context, const Problem& problem,
               const PlanOptions& options);

/// Measures the device's variants beside the CPU's.
TuneReport tune(detail::DeviceState& device, const Problem& problem, const PlanOptions& options);

}  // namespace glconv::tuner
