#include "ops/rank/operation.hpp"

#include "ops/rank/problem.hpp"
#include "reference/neighbourhood.hpp"

namespace glconv::rank {
namespace {

class RankFilter final : public neighbourhood::Operation {
 public:
  RankFilter(Neighbourhood neighbours, int rank) : Operation(std::move(neighbours)), rank_(rank) {}

  std::optional<PixelType> exact_type(PixelType input) const override {
    return type_that_holds(input, around().border);
  }

  /// Programs work in floats, which on the CPU are several times slower than short integers.
  ops::Fusing fusing(Format input, PixelType, bool in_shaders) const override {
    const Footprint& footprint = around().footprint;
    const int most_taps = in_shaders ? 25 : 9;
    const bool fuses = (rank_ == 0 || rank_ == footprint.count() - 1) &&
                       footprint.size().volume() <= most_taps && !spans_planes() &&
                       input.channels <= tuner::most_shader_channels &&
                       around().border.mode != BorderMode::wrap && around().missing == Missing::spread &&
                       (in_shaders || !is_integer(input.type));
    return fuses ? ops::Fusing::filter : ops::Fusing::never;
  }
  std::vector<fused::Term> lower(fused::Builder& builder, std::span<const fused::Pixel> inputs,
                                 PixelType) const override {
    const program::Filter filter{around().footprint.mask(), around().footprint.anchor(), around().border,
                                 rank_ == 0 ? fused::Code::min : fused::Code::max};
    std::vector<fused::Term> channels;
    for (const fused::Term channel : inputs.front().channels)
      channels.push_back(builder.filter(filter, channel));
    return channels;
  }

  std::unique_ptr<tuner::Problem> problem(const ops::Call& call) const override {
    return make_problem({around(), rank_, call.inputs[0].format, call.outputs[0].format.type},
                        call.outputs[0].size());
  }

 private:
  std::vector<reference::Answer> reference_at(ImageView input, PixelType, glm::ivec3 pixel) const override {
    return reference::ranked_at(input, around(), rank_, pixel);
  }

  int rank_;
};

}  // namespace

ops::OperationPtr operation_for(Neighbourhood around, int rank) {
  return std::make_shared<RankFilter>(std::move(around), rank);
}

}  // namespace glconv::rank
