#pragma once

#include "tune/solver.hpp"

namespace glconv::conv {

/// A solver for some kernels of a bank, and the places of their outputs.
struct BankPart {
  std::unique_ptr<tuner::Solver> solver;
  std::vector<int> members;
};

/// Runs the parts in turn, but for those whose outputs are all empty.
std::unique_ptr<tuner::Solver> make_bank_solver(std::vector<BankPart> parts);

}  // namespace glconv::conv
