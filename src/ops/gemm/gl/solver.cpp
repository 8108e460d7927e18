#include "ops/gemm/gl/solver.hpp"

#include <algorithm>
#include <array>

#include "gl/cost.hpp"
#include "gl/launch.hpp"
#include "ops/gemm/gl/sources.hpp"

namespace glconv::matmul {
namespace {

/// What the product shader adds to its result.
enum class Addition : std::uint8_t { none, scaled_addend, addend };

class ShaderSolver final : public Solver {
 public:
  ShaderSolver(gl::Context& context, const Spec& spec, const Tiling& tiling, int k)
      : Solver(spec), context_(context), tiling_(tiling), k_(k) {
    sources_.push_back(product_source(spec, tiling));
    if (tiling.splits || spec.transpose_c) sources_.push_back(finish_source(spec));
  }

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    context_.run([&] {
      prefetch();
      multiply(inputs, outputs[0], spec().shape_of(inputs, outputs[0]));
    });
  }

  void prefetch() override {
    if (programs_.size() == sources_.size()) return;
    context_.run([&] {
      while (programs_.size() < sources_.size())
        programs_.push_back(context_.programs().get(sources_[programs_.size()]));
    });
  }

  std::string identity() const override {
    std::string text = identity_of(spec(), k_);
    for (const shader::Source& source : sources_) text += digest(source.text);
    return text;
  }

  std::string listing() const override {
    std::string text;
    for (std::size_t i = 0; i < sources_.size(); ++i)
      text += sources_[i].text + (i < programs_.size() ? programs_[i]->log() : "") + "\n";
    return text;
  }

 private:
  double load_per_product() const {
    const double loads = tiling_.depth > 0 ? 0 : 1.0 / tiling_.each.width + 1.0 / tiling_.each.height;
    const auto load_of = [&](const gl::Work& work) { return gl::watchdog_load(work, spec().format.type); };
    return load_of({.multiply_adds = spec().complex() ? 4.0 : 1.0, .loads = loads}) - load_of({});
  }

  void multiply(std::span<const Surface> inputs, const Surface& d, GemmShape shape) {
    const Slicing slicing = slice(tiling_, shape);
    const bool adds_c = spec().has_c && !spec().transpose_c && slicing.slices == 1;
    const Surface slices =
        slicing.slices == 1
            ? d
            : context_.scratch(0, Storage::buffer, {shape.n, shape.m * slicing.slices}, spec().format);

    gl::Launch launch(context_, *programs_[0]);
    launch.image("a", 0, inputs[0]);
    launch.image("b", 1, inputs[1]);
    launch.image("target", 3, slices);
    launch.set("rows", shape.m);
    launch.set("slice_depth", slicing.depth);
    set_scalar(launch, "alpha", scalars().alpha);
    set_scalar(launch, "beta", scalars().beta);
    const Addition first = adds_c ? Addition::scaled_addend : Addition::none;
    for (int k = 0; k < shape.k; k += slicing.slices * slicing.depth) {
      const int depth = std::min(slicing.slices * slicing.depth, shape.k - k);
      launch.image("addend", 2, k == 0 && adds_c ? inputs[2] : slices);
      launch.set("addition", static_cast<int>(k == 0 ? first : Addition::addend));
      launch.set("k_range", {k, k + depth});
      launch.dispatch({shape.n, round_up(shape.m, tiling_.tile.height) * ceil_div(depth, slicing.depth)},
                      tiling_.tile, std::min(slicing.depth, depth) * load_per_product());
    }
    if (slicing.slices > 1 || spec().transpose_c) finish(slices, spec().has_c ? inputs[2] : d, d);
  }

  void finish(const Surface& slices, const Surface& c, const Surface& d) {
    const int count = slices.size().height / d.size().height;
    gl::Launch launch(context_, *programs_[1]);
    launch.image("slices", 0, slices);
    launch.image("addend", 2, c);
    launch.image("target", 3, d);
    launch.set("slices", count);
    set_scalar(launch, "beta", scalars().beta);
    launch.dispatch(d.size(), {8 * group_length(spec()), 8},
                    gl::watchdog_load({.loads = count + 1.0}, spec().format.type));
  }

  void set_scalar(gl::Launch& launch, std::string_view name, std::complex<double> value) const {
    const std::array parts = {value.real(), value.imag()};
    launch.set(name, std::span(parts).first(spec().format.channels), spec().format.type);
  }

  gl::Context& context_;
  Tiling tiling_;
  int k_;
  /// The product, then the finish if it may be needed.
  std::vector<shader::Source> sources_;
  std::vector<std::shared_ptr<gl::Program>> programs_;
};

}  // namespace

std::unique_ptr<tuner::Solver> make_shader_solver(gl::Context& context, const Spec& spec,
                                                  const Tiling& tiling, int k) {
  return std::make_unique<ShaderSolver>(context, spec, tiling, k);
}

}  // namespace glconv::matmul
