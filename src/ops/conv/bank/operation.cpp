#include "ops/conv/bank/operation.hpp"

#include "ops/conv/bank/problem.hpp"
#include "ops/conv/expect.hpp"

namespace glconv::conv {
namespace {

class Bank final : public ops::Operation {
 public:
  Bank(std::vector<Kernel> kernels, const ConvOptions& options, Reach reach)
      : kernels_(std::move(kernels)), options_(options), reach_(reach) {}

  std::optional<Reach> reach() const override { return reach_; }

  std::unique_ptr<tuner::Problem> problem(const ops::Call& call) const override {
    return make_bank_problem(kernels_, options_, call.inputs[0].format, call.outputs[0].format.type,
                             call.inputs[0].size());
  }
  std::vector<tuner::Expectation> expect(std::span<const Image> inputs,
                                         const ops::Call& call) const override {
    return expect_bank(inputs[0], kernels_, options_, call.outputs[0].format.type, 2e8);
  }
  std::vector<reference::Answer> answers_at(int output, glm::ivec3 pixel, std::span<const Image> inputs,
                                            const ops::Call& call) const override {
    return conv::answers_at(pixel, inputs[0], kernels_[output], options_, call.outputs[0].format.type, {});
  }

 private:
  std::vector<Kernel> kernels_;
  ConvOptions options_;
  Reach reach_;
};

}  // namespace

ops::OperationPtr bank_operation(std::vector<Kernel> kernels, const ConvOptions& options, Reach reach) {
  return std::make_shared<Bank>(std::move(kernels), options, reach);
}

}  // namespace glconv::conv
