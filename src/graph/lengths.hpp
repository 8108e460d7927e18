#pragma once

#include "glconv/length.hpp"
#include "graph/node.hpp"

// Arguments with units, which mean nothing until the size of the pixels is known.
namespace glconv::graph {

/// Whether it is one of the parameters that the function passes on to its generator of kernels.
bool is_for_generator(const ops::Definition& definition, const ParameterInfo& parameter);
/// Whether this text is a length, and the parameter takes one.
bool is_length_for(const ops::Definition& definition, const ParameterInfo& parameter, std::string_view text);

bool has_lengths(const Node::State& call);

/// Gives a generator's function its "kernel", and makes kernels of the texts with lengths. Without a pixel
/// size those are stand-ins, which are right only about having several planes.
void resolve_kernels(const ops::Definition& definition, const PixelSize* pixel_size,
                     ops::Arguments& arguments);

}  // namespace glconv::graph
