#pragma once

#include "core/parallel.hpp"
#include "ops/conv/missing/parts.hpp"

namespace glconv::gl {
class Context;
}

/// These have the names of the plain variants that make their sums.
namespace glconv::conv::missing {

/// Gives the plain variants for a part of the problem.
using PlainVariants = FunctionRef<std::vector<tuner::Variant>(const volume::SpecPtr& part)>;

/// For CPU variants that cannot reweight as they go.
std::vector<tuner::Variant> cpu_variants(const volume::SpecPtr& spec, Size input_size, PlainVariants plain);
std::vector<tuner::Variant> shader_variants(gl::Context& context, const volume::SpecPtr& spec,
                                            Size input_size);

}  // namespace glconv::conv::missing
