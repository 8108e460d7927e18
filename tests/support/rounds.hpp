#pragma once

#include <cstdlib>

namespace glconv::test {

/// How many times over the random tests run, which is also their seed.
inline int rounds() {
  const char* setting = std::getenv("GLCONV_TEST_ROUNDS");
  return setting != nullptr ? std::atoi(setting) : 1;
}

}  // namespace glconv::test
