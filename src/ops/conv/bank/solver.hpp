#pragma once

#include "tune/solver.hpp"

namespace glconv::conv {

/// The spectra that a bank keeps between runs end here. Further ones are made anew whenever they are needed.
constexpr std::int64_t bank_spectrum_bytes = 128 << 20;

/// A solver for some kernels of a bank, and the places of their outputs.
struct BankPart {
  std::unique_ptr<tuner::Solver> solver;
  std::vector<int> members;
};

/// The places of those that are not empty.
std::vector<int> wanted_outputs(std::span<const Surface> outputs);

/// Runs the parts in turn, but for those whose outputs are all empty.
std::unique_ptr<tuner::Solver> make_bank_solver(std::vector<BankPart> parts);

/// Makes the real solver only to run it. Unless it `keeps` that one, it does so for every run.
std::unique_ptr<tuner::Solver> make_deferred_solver(std::string identity,
                                                    std::function<std::unique_ptr<tuner::Solver>()> make,
                                                    bool keeps);

}  // namespace glconv::conv
