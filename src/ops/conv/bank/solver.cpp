#include "ops/conv/bank/solver.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

namespace glconv::conv {
namespace {

class BankSolver final : public tuner::Solver {
 public:
  explicit BankSolver(std::vector<BankPart> parts) : parts_(std::move(parts)) {}

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    for (const BankPart& part : parts_) {
      outputs_.clear();
      for (const int member : part.members) outputs_.push_back(outputs[member]);
      if (std::ranges::any_of(outputs_, [](const Surface& output) { return !output.size().empty(); }))
        part.solver->run(inputs, outputs_);
    }
  }

  std::string identity() const override { return distinct(&Solver::identity); }
  std::string listing() const override { return distinct(&Solver::listing); }

 private:
  std::string distinct(std::string (Solver::*text)() const) const {
    std::set<std::string> texts;
    for (const BankPart& part : parts_) texts.insert((*part.solver.*text)());
    return fmt::to_string(fmt::join(texts, "\n"));
  }

  std::vector<BankPart> parts_;
  std::vector<Surface> outputs_;
};

}  // namespace

std::unique_ptr<tuner::Solver> make_bank_solver(std::vector<BankPart> parts) {
  return std::make_unique<BankSolver>(std::move(parts));
}

}  // namespace glconv::conv
