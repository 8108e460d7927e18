#include "tune/problem.hpp"

#include <algorithm>
#include <array>

namespace glconv::tuner {

int size_class(Size size) {
  constexpr std::array<std::int64_t, 3> limits = {1 << 13, 1 << 17, 1 << 20};
  return static_cast<int>(std::ranges::lower_bound(limits, size.volume()) - limits.begin());
}

}  // namespace glconv::tuner
