#pragma once

#include "core/footprint.hpp"
#include "ops/table.hpp"

/// What the filters share that look at a footprint around each pixel, and are no plain sums.
namespace glconv::neighbourhood {

/// Its output may be any part of the result, so that a tile's margins are not computed.
class Solver : public tuner::Solver {
 public:
  /// The input's pixel under the output's first.
  glm::ivec3 shift() const { return shift_; }
  void set_shift(glm::ivec3 shift) { shift_ = shift; }

 private:
  glm::ivec3 shift_{};
};

using Reference = FunctionRef<std::vector<reference::Answer>(ImageView input, glm::ivec3 pixel)>;

/// Small images that show up wrong variants, and noise of the real size.
std::vector<tuner::Probe> probes_for(const Footprint& footprint, Format input, PixelType output,
                                     Reference reference, bool for_specimen = false);
tuner::Probe workload_for(const Footprint& footprint, Size size, Format input, PixelType output,
                          Reference reference);

/// Its solvers are the Solver above.
class Operation : public ops::Operation {
 public:
  explicit Operation(Neighbourhood around) : around_(std::move(around)) {}

  Size size(std::span<const Size> inputs) const override;
  ops::Interval range(std::span<const ops::Interval> inputs, std::span<const Format> formats) const override;
  bool keeps_levels() const override { return true; }
  bool spans_planes() const override { return around_.footprint.size().depth > 1; }
  std::optional<Reach> reach() const override;
  void choose_windows(ops::Call& call) const override;
  void prepare(tuner::Solver& solver, const ops::Call& call) const override;
  std::vector<tuner::Expectation> expect(std::span<const Image> inputs, const ops::Call& call) const override;
  std::vector<reference::Answer> answers_at(int output, glm::ivec3 pixel, std::span<const Image> inputs,
                                            const ops::Call& call) const override;

 protected:
  const Neighbourhood& around() const { return around_; }
  virtual std::vector<reference::Answer> reference_at(ImageView input, PixelType output,
                                                      glm::ivec3 pixel) const = 0;

 private:
  Neighbourhood around_;
};

constexpr ParameterInfo missing_parameter{"missing", ops::Kind::word, "auto",
                                          "What NaN does: auto, spread, interpolate or keep"};

/// With the arguments `border` and `missing`.
Neighbourhood neighbourhood_for(Footprint footprint, const ops::Arguments& arguments);

}  // namespace glconv::neighbourhood
