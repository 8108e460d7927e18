#pragma once

#include "ops/pixel/spec.hpp"
#include "ops/table.hpp"

namespace glconv::pixel {

/// What all pixel operations share, once they say what they are for a call.
class PerPixel : public ops::Operation {
 public:
  virtual Spec spec(const ops::Call& call) const = 0;

  std::optional<Reach> reach() const override { return Reach(); }
  bool runs_in_groups() const override { return false; }
  std::unique_ptr<tuner::Problem> problem(const ops::Call& call) const override;
  bool may_overwrite(int /*input*/) const override { return true; }
  std::vector<tuner::Expectation> expect(std::span<const Image> inputs, const ops::Call& call) const override;
  std::vector<reference::Answer> answers_at(int output, glm::ivec3 pixel, std::span<const Image> inputs,
                                            const ops::Call& call) const override;
};

/// It works on any regions. The numbers of its call are the scale, the offset, and then the value to fill in.
ops::OperationPtr with_numbers_of_call(Operation operation, bool shifted);

/// A change of type and nothing else.
const ops::OperationPtr& plain_copy();

ops::Definitions definitions();

}  // namespace glconv::pixel
