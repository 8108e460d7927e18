#include "ops/conv/bank/solver.hpp"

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
      if (!wanted_outputs(outputs_).empty()) part.solver->run(inputs, outputs_);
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

class DeferredSolver final : public tuner::Solver {
 public:
  DeferredSolver(std::string identity, std::function<std::unique_ptr<Solver>()> make, bool keeps)
      : identity_(std::move(identity)), make_(std::move(make)), keeps_(keeps) {}

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    if (!solver_) solver_ = make_();
    solver_->run(inputs, outputs);
    if (!keeps_) solver_.reset();
  }

  std::string identity() const override { return identity_; }
  std::string listing() const override { return solver_ ? solver_->listing() : ""; }

 private:
  std::string identity_;
  std::function<std::unique_ptr<Solver>()> make_;
  bool keeps_;
  std::unique_ptr<Solver> solver_;
};

}  // namespace

std::vector<int> wanted_outputs(std::span<const Surface> outputs) {
  std::vector<int> wanted;
  for (int i = 0; i < std::ssize(outputs); ++i) {
    if (!outputs[i].size().empty()) wanted.push_back(i);
  }
  return wanted;
}

std::unique_ptr<tuner::Solver> make_deferred_solver(std::string identity,
                                                    std::function<std::unique_ptr<tuner::Solver>()> make,
                                                    bool keeps) {
  return std::make_unique<DeferredSolver>(std::move(identity), std::move(make), keeps);
}

std::unique_ptr<tuner::Solver> make_bank_solver(std::vector<BankPart> parts) {
  return std::make_unique<BankSolver>(std::move(parts));
}

}  // namespace glconv::conv
