#pragma once

#include "glconv/step.hpp"

namespace glconv::pipeline {

/// The pixels of a map or mask of the whole picture that lie on the lattice.
SideImage sampled(const SideImage& whole, const Lattice& lattice);

}  // namespace glconv::pipeline
