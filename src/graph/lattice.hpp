#pragma once

#include "graph/node.hpp"

namespace glconv::graph {

/// The same outputs for a lattice of the picture. `input_size` gives the size of a named input beside the
/// whole picture.
std::vector<Step::Output> on_lattice(std::vector<Step::Output> outputs, const Lattice& lattice,
                                     FunctionRef<Size(const std::string& name)> input_size,
                                     ParameterValues parameters, const PixelSize* pixel_size);

}  // namespace glconv::graph
