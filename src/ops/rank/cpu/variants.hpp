#pragma once

#include "ops/rank/spec.hpp"

namespace glconv::rank {

std::vector<tuner::Variant> cpu_variants(const SpecPtr& spec, Size size);

/// Only those that may be the quickest.
std::vector<tuner::Variant> likely_cpu_variants(const SpecPtr& spec, Size size);

/// The vector code depends on the types and on the kind of footprint, and takes the rest as data.
std::string cpu_class_of(const Spec& spec);
/// A small filter of the same class, to which this variant applies.
Spec specimen_of(const Spec& spec, std::string_view variant);

}  // namespace glconv::rank
