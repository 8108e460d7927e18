#pragma once

#include "ops/conv/missing/parts.hpp"

namespace glconv::gl {
class Context;
}

namespace glconv::conv::missing {

/// These have the names of the plain variants that make their sums.
std::vector<tuner::Variant> cpu_variants(const volume::SpecPtr& spec, Size input_size);
std::vector<tuner::Variant> shader_variants(gl::Context& context, const volume::SpecPtr& spec,
                                            Size input_size);

}  // namespace glconv::conv::missing
