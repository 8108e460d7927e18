#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cli/json.hpp"
#include "glconv/tune.hpp"

namespace glconv::bench {

/// One way of doing a case's work.
struct Route {
  /// Does it once, throws unless the result matches the reference, and returns the variant's name.
  std::function<std::string()> validate;
  /// Starts it once.
  std::function<void()> run;
};

struct Workload {
  Route on_device;
  Route host_to_host;
  /// What the floor is made of: the bytes read plus those written, and the plain method's arithmetic.
  std::int64_t bytes = 0;
  double multiply_adds = 0;
};

struct Case {
  std::string name;
  /// Whether it runs when no case is named.
  bool by_default = false;
  /// An object with all that another program needs to do the same work.
  cli::Json problem;
  std::function<Workload(const Device&, const PlanOptions&)> prepare;
  /// Makes its input, where that is not noise.
  std::function<Image()> input = nullptr;
};

/// Add an operation's cases with a Registered<Suite>.
struct Suite {
  int place = 0;
  std::vector<Case> (*cases)() = nullptr;
};

/// The cases that match any of the names or globs or, given none, the default ones.
std::vector<Case> select_cases(const std::vector<std::string>& patterns);

}  // namespace glconv::bench
