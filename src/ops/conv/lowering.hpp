#pragma once

#include "ops/conv/spec.hpp"
#include "ops/fused/builder.hpp"

/// Convolutions as instructions of a fused program.
namespace glconv::conv {

/// Only short and separable kernels are. The others gain more from their own variants than from fusing.
bool can_lower(const Kernel& kernel, const ConvOptions& options, Format input, PixelType output,
               bool in_shaders);

std::vector<fused::Term> lowered(fused::Builder& builder, const Spec& spec,
                                 std::span<const fused::Term> channels);

}  // namespace glconv::conv
