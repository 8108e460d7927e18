#include "ops/conv/volume/gl/slab_solver.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "core/tiling.hpp"
#include "gl/store.hpp"
#include "ops/conv/gl/shifted_solver.hpp"

namespace glconv::conv::volume {
namespace {

constexpr int between_slot = -30;

/// The same pixels, with rows and planes in each other's places.
Surface laid_on_side(const Surface& volume) {
  BufferView view = volume.buffer();
  std::swap(view.size.height, view.size.depth);
  std::swap(view.pitch, view.plane_pitch);
  return view;
}

void run_shifted(tuner::Solver& solver, const Surface& input, const Surface& output, glm::ivec3 shift) {
  static_cast<ShiftedSolver&>(solver).shift = shift;
  solver.run({&input, 1}, {&output, 1});
}

class SlabSolver final : public Solver {
 public:
  SlabSolver(gl::Context& context, SpecPtr spec, const SlabStages& stages)
      : Solver(std::move(spec)),
        context_(context),
        on_side_(stages.on_side ? stages.on_side->build() : nullptr),
        upright_(stages.upright ? stages.upright->build() : nullptr),
        most_planes_(stages.most_planes) {}

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    const Size output = outputs[0].size();
    const int depth = slab_depth(spec(), inputs[0].size(), output, most_planes_, context_.caps());
    context_.run([&] {
      for_tiles(output, {output.width, output.height, depth},
                [&](Rect slab) { run_slab(inputs[0], outputs[0].region(slab), first_plane() + slab.z); });
    });
  }

  void prefetch() override {
    if (on_side_) on_side_->prefetch();
    if (upright_) upright_->prefetch();
  }
  std::string identity() const override { return joined(&tuner::Solver::identity); }
  std::string listing() const override { return joined(&tuner::Solver::listing); }

 private:
  void run_slab(const Surface& input, const Surface& output, int first) {
    if (!on_side_) return run_shifted(*upright_, input, output, {0, 0, first});
    const Size size{input.size().width, input.size().height, output.size().depth};
    const Surface sums = upright_ ? context_.scratch(between_slot, Storage::buffer, size,
                                                     input.format().with(spec().plane.arithmetic))
                                  : output;
    run_shifted(*on_side_, laid_on_side(input), laid_on_side(sums), {0, first, 0});
    if (upright_) run_shifted(*upright_, sums, output, {});
  }

  std::string joined(std::string (tuner::Solver::*text)() const) const {
    return (on_side_ ? (*on_side_.*text)() : "") + (upright_ ? (*upright_.*text)() : "");
  }

  gl::Context& context_;
  std::unique_ptr<tuner::Solver> on_side_;
  std::unique_ptr<tuner::Solver> upright_;
  int most_planes_;
};

}  // namespace

int slab_depth(const Spec& spec, Size input, Size output, int most_planes, const gl::Capabilities& caps) {
  constexpr std::int64_t most_bytes = 256 << 20;
  // The most pixels that a row of sums is padded by.
  constexpr int padding = 32;
  const Size plane{std::max(input.width, output.width) + padding, std::max(input.height, output.height)};
  const auto pixel_bytes =
      static_cast<std::int64_t>(spec.plane.input.with(spec.plane.arithmetic).pixel_bytes());
  const std::int64_t fitting =
      std::min(caps.info.limits.buffer_bytes, most_bytes) / (plane.area() * pixel_bytes);
  const int most = std::clamp(static_cast<int>(fitting), 1, most_planes);
  return ceil_div(output.depth, ceil_div(output.depth, most));
}

tuner::Variant slab_variant(std::string name, gl::Context& context, const SpecPtr& spec, Size input,
                            SlabStages stages) {
  const Size output = spec->output_size(input);
  const double slabs =
      1.0 * output.depth / slab_depth(*spec, input, output, stages.most_planes, context.caps());
  try {
    gl::check_fits(context.caps(), Storage::buffer, input, spec->plane.input);
    gl::check_fits(context.caps(), Storage::buffer, output, spec->plane.output);
  } catch (const Unsupported& error) {
    return tuner::unsupported(std::move(name), Storage::buffer, error.what());
  }
  tuner::Variant variant{.name = std::move(name), .storage = Storage::buffer, .build = {}};
  for (const std::optional<tuner::Variant>* stage : {&stages.on_side, &stages.upright}) {
    if (!stage->has_value()) continue;
    variant.estimate += slabs * (*stage)->estimate;
    variant.build_estimate += (*stage)->build_estimate;
  }
  variant.build = [&context, spec, parts = std::move(stages)] {
    return std::make_unique<SlabSolver>(context, spec, parts);
  };
  return variant;
}

}  // namespace glconv::conv::volume
