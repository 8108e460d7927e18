#pragma once

#include "viewer/work/order.hpp"

namespace glconv::viewer {

struct Reference {
  Image image;
  /// What made it, as in "the float64 reference".
  std::string source;
};

constexpr double most_reference_products = 1e9;

/// The CPU's answer. It is the plain reference where that takes at most about `most_products` products, and
/// otherwise comes from CPU variants that were validated against it. Throws if a step only runs as a shader.
Reference reference_for(const Subject& subject, double most_products = most_reference_products);

}  // namespace glconv::viewer
