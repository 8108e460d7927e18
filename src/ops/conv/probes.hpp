#pragma once

#include <string>
#include <vector>

#include "glconv/image.hpp"

namespace glconv::conv {

struct TestImage {
  std::string name;
  Image image;
  /// What the reference may spend on it.
  double most_products;
};

/// Images or volumes that show up a wrong convolution: noise of the large size, and the rest of the small
/// one. `with_gaps` adds some in which pixels are missing.
std::vector<TestImage> test_images(Size large, Size small, Format format, bool with_gaps = false);

}  // namespace glconv::conv
