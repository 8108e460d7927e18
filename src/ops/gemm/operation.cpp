#include "ops/gemm/operation.hpp"

#include "ops/gemm/problem.hpp"

namespace glconv::matmul {
namespace {

Scalars scalars_of(const ops::Call& call) {
  return {{call.numbers[0], call.numbers[1]}, {call.numbers[2], call.numbers[3]}};
}

Rect stored(bool transposed, Rect rect) {
  return transposed ? Rect{rect.y, rect.x, rect.height, rect.width} : rect;
}

class Product final : public ops::Operation {
 public:
  explicit Product(const Spec& spec) : spec_(spec) {}

  void choose_windows(ops::Call& call) const override {
    const Rect block = call.outputs[0].window;
    const int k = transposed_if(spec_.transpose_a, call.inputs[0].whole).width;
    call.inputs[0].window = stored(spec_.transpose_a, {0, block.y, k, block.height});
    call.inputs[1].window = stored(spec_.transpose_b, {block.x, 0, block.width, k});
    if (spec_.has_c) call.inputs[2].window = stored(spec_.transpose_c, block);
  }
  bool runs_in_groups() const override { return false; }

  std::unique_ptr<tuner::Problem> problem(const ops::Call& call) const override {
    const Size block = call.outputs[0].size();
    const int k = transposed_if(spec_.transpose_a, call.inputs[0].whole).width;
    return std::make_unique<Problem>(spec_, GemmShape{block.height, block.width, k});
  }
  void prepare(tuner::Solver& solver, const ops::Call& call) const override {
    static_cast<Solver&>(solver).set_scalars(scalars_of(call));
  }
  bool may_overwrite(int input) const override { return input == 2 && !spec_.transpose_c; }

  std::vector<tuner::Expectation> expect(std::span<const Image> inputs,
                                         const ops::Call& call) const override {
    return {matmul::expect(spec_, scalars_of(call), inputs, 1.5e8)};
  }
  std::vector<reference::Answer> answers_at(int, glm::ivec3 pixel, std::span<const Image> inputs,
                                            const ops::Call& call) const override {
    return reference_for(spec_, scalars_of(call), inputs).at(pixel.y, pixel.x);
  }

 private:
  Spec spec_;
};

}  // namespace

ops::OperationPtr product(const Spec& spec) { return std::make_shared<Product>(spec); }

}  // namespace glconv::matmul
