#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tune/problem.hpp"

namespace glconv::drivers {

/// A problem whose shaders are compiled.
struct Case {
  std::string name;
  std::function<std::unique_ptr<tuner::Problem>()> problem;
};

/// Every family of shaders, in the types and channel counts that strain a compiler.
std::vector<Case> cases();
/// Convolutions drawn at random, the same ones each time.
std::vector<Case> seeded_cases(int count);

}  // namespace glconv::drivers
