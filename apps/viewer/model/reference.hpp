#pragma once

#include "viewer/model/design.hpp"

namespace glconv::viewer {

struct Reference {
  Image image;
  /// What made it, as in "the float64 reference".
  std::string source;
};

constexpr double most_reference_products = 1e9;

/// The CPU's answer. It is the plain reference where that takes at most about `most_products` products, and
/// otherwise comes from CPU variants that were validated against it. Throws if a step only runs as a shader.
/// `file` is the original's, by which further inputs are found.
Reference reference_for(const cli::Steps& steps, const Image& original, std::optional<double> white = {},
                        double most_products = most_reference_products,
                        const std::filesystem::path& file = {});

}  // namespace glconv::viewer
