#include "ops/conv/volume/operation.hpp"

#include "core/fail.hpp"
#include "ops/conv/expect.hpp"
#include "ops/conv/operation.hpp"
#include "ops/conv/volume/problem.hpp"

namespace glconv::conv::volume {
namespace {

class Convolution final : public ops::Operation {
 public:
  Convolution(Kernel kernel, const ConvOptions& options)
      : kernel_(options.normalize ? kernel.normalized() : std::move(kernel)),
        options_(options),
        plane_(make_geometry(kernel_.size(), options)),
        pile_(pile_geometry(kernel_.depth(), options)) {
    options_.normalize = false;
  }

  bool spans_planes() const override { return true; }

  Size size(std::span<const Size> inputs) const override {
    const Size plane = plane_.output_size(inputs.front());
    const int depth = inputs.front().depth + pile_.growth.x;
    if (depth < 1) {
      fail("the valid result is empty: the {} kernel does not fit inside the {} volume",
           to_string(kernel_.size()), to_string(inputs.front()));
    }
    return {plane.width, plane.height, depth};
  }
  ops::Interval range(std::span<const ops::Interval> inputs, std::span<const Format> formats) const override {
    return range_of(kernel_, options_, inputs.front(), formats.front());
  }
  bool keeps_levels() const override {
    return options_.offset == 0 && std::abs(options_.scale * kernel_.sum() - 1) <= 1e-9 * kernel_.abs_sum();
  }

  std::optional<Reach> reach() const override {
    Reach reach = reach_of(plane_, kernel_.size(), options_.border);
    reach.front = pile_.origin.x;
    reach.back = kernel_.depth() - 1 - pile_.origin.x;
    return reach;
  }
  void choose_windows(ops::Call& call) const override {
    Rect& output = call.outputs.front().window;
    const Rect wanted = output;
    Operation::choose_windows(call);
    output = output.in_planes(wanted.z, wanted.depth);
  }

  std::unique_ptr<tuner::Problem> problem(const ops::Call& call) const override {
    return std::make_unique<Problem>(kernel_, options_, call.inputs[0].format, call.outputs[0].format.type,
                                     call.inputs[0].size());
  }
  void prepare(tuner::Solver& solver, const ops::Call& call) const override {
    static_cast<Solver&>(solver).set_first_plane(skipped_planes(call) - pile_.origin.x);
  }

  std::vector<tuner::Expectation> expect(std::span<const Image> inputs,
                                         const ops::Call& call) const override {
    const ops::Operand& output = call.outputs.front();
    return {conv::expect(inputs.front(), kernel_, options_, output.format.type, 6e7, {},
                         Planes{skipped_planes(call), output.window.depth})};
  }
  std::vector<reference::Answer> answers_at(int, glm::ivec3 pixel, std::span<const Image> inputs,
                                            const ops::Call& call) const override {
    pixel.z += skipped_planes(call);
    return conv::answers_at(pixel, inputs.front(), kernel_, options_, call.outputs[0].format.type, {});
  }

 private:
  /// How many planes of the result for the input's window lie before the output's.
  static int skipped_planes(const ops::Call& call) {
    return call.outputs.front().window.z - call.inputs.front().window.z;
  }

  Kernel kernel_;
  ConvOptions options_;
  Geometry plane_;
  Geometry pile_;
};

}  // namespace

ops::OperationPtr operation_for(Kernel kernel, const ConvOptions& options) {
  return std::make_shared<Convolution>(std::move(kernel), options);
}

}  // namespace glconv::conv::volume
