#pragma once

#include "ops/conv/missing/variants.hpp"

namespace glconv::conv::missing {

/// Each runs a plain variant on the known values and another on the flags, and divides in a last pass.
std::vector<tuner::Variant> two_sum_variants(gl::Context& context, const volume::SpecPtr& spec,
                                             Size input_size, PlainVariants plain);

}  // namespace glconv::conv::missing
