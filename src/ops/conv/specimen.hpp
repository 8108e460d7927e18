#pragma once

#include "ops/conv/spec.hpp"
#include "tune/problem.hpp"

// The CPU's vector code depends on types and colour modes, and takes weights, sizes and borders as data.
namespace glconv::conv {

std::string cpu_class_of(const Spec& spec);

/// A small convolution of the same class, to which this CPU variant applies.
struct Specimen {
  Specimen(const Spec& spec, std::string_view variant, int planes);

  Kernel kernel;
  ConvOptions options;
  Format input;
  Size size;
};

/// Far fewer and smaller than those for a shader, which may go wrong at any seam.
std::vector<tuner::Probe> specimen_probes(
    Size size, const Spec& spec,
    FunctionRef<tuner::Probe(std::string name, Image input, double most_products)> probe);

}  // namespace glconv::conv
