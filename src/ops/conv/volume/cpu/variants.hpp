#pragma once

#include "ops/conv/volume/spec.hpp"

namespace glconv::conv::volume {

std::vector<tuner::Variant> cpu_variants(const SpecPtr& spec, Size input_size);

/// Only those that may be the quickest.
std::vector<tuner::Variant> likely_cpu_variants(const SpecPtr& spec, Size input_size);

}  // namespace glconv::conv::volume
