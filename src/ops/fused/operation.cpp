#include "ops/fused/operation.hpp"

#include <algorithm>

#include "ops/fused/problem.hpp"

namespace glconv::fused {
namespace {

void locate(const ops::Call& call, program::Place& place) {
  const ops::Operand& output = call.outputs.front();
  place.origin = {output.window.x, output.window.y};
  place.whole = output.whole;
  place.plane = call.plane;
  place.parameters = call.numbers;
}

program::Place place_of(const ops::Call& call) {
  program::Place place;
  locate(call, place);
  return place;
}

class Fused final : public ops::Operation {
 public:
  Fused(program::Program program, Reach reach)
      : program_(std::make_shared<const program::Program>(std::move(program))), reach_(reach) {}

  ops::Use use(int input) const override {
    return program_->inputs[input].is_table ? ops::Use::table : ops::Use::pixels;
  }
  std::optional<Reach> reach() const override {
    return depends_on_place(*program_) ? std::nullopt : std::optional(reach_);
  }
  void choose_windows(ops::Call& call) const override {
    ops::choose_windows_by_reach(call, reach_, [&](int input) { return program_->inputs[input].is_table; });
  }

  std::unique_ptr<tuner::Problem> problem(const ops::Call& call) const override {
    std::vector<Size> sizes(call.inputs.size());
    std::ranges::transform(call.inputs, sizes.begin(), &ops::Operand::size);
    return make_problem({program_, std::move(sizes), call.outputs.front().size(), place_of(call)});
  }
  void prepare(tuner::Solver& solver, const ops::Call& call) const override {
    locate(call, static_cast<Solver&>(solver).place());
  }

  std::vector<tuner::Expectation> expect(std::span<const Image> inputs,
                                         const ops::Call& call) const override {
    constexpr double most_work = 4e7;
    return fused::expect(*program_, inputs, call.outputs.front().size(), place_of(call), most_work);
  }
  std::vector<reference::Answer> answers_at(int output, glm::ivec3 pixel, std::span<const Image> inputs,
                                            const ops::Call& call) const override {
    return fused::answers_at(*program_, inputs, call.outputs.front().size(), place_of(call), output, pixel);
  }

 private:
  ProgramPtr program_;
  Reach reach_;
};

}  // namespace

ops::OperationPtr operation_for(program::Program program, Reach reach) {
  return std::make_shared<Fused>(std::move(program), reach);
}

}  // namespace glconv::fused
