#include "ops/user/problem.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/fail.hpp"
#include "ops/per_pixel.hpp"
#include "ops/user/compile_log.hpp"
#include "ops/user/loop_guard.hpp"

namespace glconv::user {
namespace {

/// The loop guard takes the binding after the last image's.
int binding_of(std::size_t image) { return per_pixel::first_free_binding + static_cast<int>(image); }

/// All that comes before the user's text.
shader::Source frame(const Spec& spec, Storage storage, const std::string& prologue) {
  // Users have functions of these names too.
  per_pixel::Text text(storage, PixelType::f32, spec.inputs[0].with(spec.output),
                       prologue + "#define saturate glconv_saturate\n#define periodic glconv_periodic\n");
  text.code().define("CHANNELS", spec.inputs[0].channels);
  text.code().define_flag("HAS_ALPHA", spec.inputs[0].alpha);
  const auto offer = [&](const std::string& name, int binding, Format format) {
    const std::string image = name + "_image";
    text.access().readable({image, binding, storage, format});
    text.access().bordered({image, binding, storage, format}, spec.border.mode);
    text.code().append(
        shader::embedded("user/image.glsl", {{"name", name}, {"channels", std::to_string(format.channels)}}));
  };
  for (std::size_t i = 0; i < spec.inputs.size(); ++i) offer(spec.names[i], binding_of(i), spec.inputs[i]);
  text.code().append(shader::embedded("user/epilogue.glsl"));
  return text.source();
}

class ShaderSolver final : public Solver {
 public:
  /// Compiles at once, since no validation will.
  ShaderSolver(gl::Context& context, Spec spec, Storage storage) : context_(context), spec_(std::move(spec)) {
    set(*spec_.shader->parameters(), spec_.border.value);
    constexpr std::size_t most_blocks = 8;
    constexpr std::size_t most_textures = 16;
    if (spec_.inputs.size() + 2 > most_blocks && storage == Storage::buffer)
      fail<Unsupported>("a compute shader takes up to {} images", most_blocks - 2);
    if (spec_.inputs.size() >= most_textures)
      fail<Unsupported>("a shader takes up to {} images", most_textures - 1);
    if (spec_.shader->has_loops() && LoopGuard::is_needed_on(context))
      guard_.emplace(context, binding_of(spec_.inputs.size()));
    source_ = frame(spec_, storage, guard_ ? guard_->prologue() : "");
    const auto lines_before = static_cast<int>(std::ranges::count(source_.text, '\n'));
    source_.text += spec_.shader->code();
    try {
      context_.run([&] {
        program_ = context_.programs().get(source_);
        program_->use();
      });
    } catch (const gl::CompileError& error) {
      throw Error(first_error(error.what(), spec_.shader->name(), lines_before));
    }
  }

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    // Without loops it can hardly be longer.
    constexpr double assumed_loads = 64;
    context_.run([&] {
      gl::Launch launch(context_, *program_);
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        launch.image(spec_.names[i] + "_image", binding_of(i), inputs[i]);
        launch.set(spec_.names[i] + "_image_outside", std::array{outside(), outside(), outside(), outside()},
                   PixelType::f32);
      }
      // Equal shaders share a program, so a default is set like any other value.
      for (const ShaderParameter& parameter : parameters()) set_uniform(launch, parameter);
      if (needs_timing(parameters(), inputs)) launch.time_bands();
      if (guard_) guard_->arm(launch);
      per_pixel::run(launch, outputs[0], assumed_loads, work_per_pixel_);
      work_per_pixel_ = std::max(work_per_pixel_, launch.timed_work_per_pixel());
      if (guard_ && guard_->found_cut_loop()) {
        fail(
            "{}: a loop was cut short, since software rendering stops after 65,535 turns for a pixel; "
            "split the work into several steps, or use a hardware GPU",
            spec_.shader->name());
      }
    });
  }

  std::string identity() const override { return digest(source_.text); }
  std::string listing() const override { return source_.text + program_->log(); }

 private:
  /// Any number may bound a loop, so the shader is timed whenever one comes to another power of two.
  bool needs_timing(const Parameters& parameters, std::span<const Surface> inputs) {
    if (!spec_.shader->has_loops() || context_.caps().software()) return false;
    const std::size_t known = timed_magnitudes_.size();
    int place = 0;
    const auto note = [&](double value) { timed_magnitudes_.emplace(place++, std::ilogb(value)); };
    for (const Surface& input : inputs) {
      note(input.size().width);
      note(input.size().height);
    }
    for (const ShaderParameter& parameter : parameters) std::ranges::for_each(parameter.value, note);
    return timed_magnitudes_.size() > known;
  }

  void set_uniform(gl::Launch& launch, const ShaderParameter& parameter) const {
    if (parameter.value.empty()) return;
    if (parameter.kind == ShaderParameter::Kind::real) {
      return launch.set(parameter.name, parameter.value, PixelType::f32);
    }
    const GladGLContext& api = context_.api();
    const std::array setters = {api.Uniform1iv, api.Uniform2iv, api.Uniform3iv, api.Uniform4iv};
    std::array<GLint, 4> whole{};
    std::ranges::copy(parameter.value, whole.begin());
    setters[parameter.components - 1](program_->location(parameter.name), 1, whole.data());
  }

  gl::Context& context_;
  Spec spec_;
  shader::Source source_;
  std::shared_ptr<gl::Program> program_;
  std::optional<LoopGuard> guard_;
  /// Each number's place and binary exponent.
  std::set<std::pair<int, int>> timed_magnitudes_;
  double work_per_pixel_ = 0;
};

class Problem final : public tuner::Problem {
 public:
  Problem(Spec spec, std::vector<Size> sizes) : spec_(std::move(spec)), sizes_(std::move(sizes)) {}

  std::string key() const override {
    return fmt::format("user {} on {} class {}", digest(spec_.shader->code()), to_string(spec_.inputs[0]),
                       tuner::size_class(sizes_[0]));
  }

  std::vector<tuner::Variant> cpu_variants() const override { return {}; }

  std::vector<tuner::Variant> shader_variants(gl::Context& context) const override {
    per_pixel::Family family{.name = "user",
                             .images = {{sizes_[0], spec_.inputs[0].with(spec_.output)}},
                             .loads = 4,
                             .build = [&context, spec = spec_](Storage storage) {
                               return std::make_unique<ShaderSolver>(context, spec, storage);
                             }};
    for (std::size_t i = 0; i < sizes_.size(); ++i) family.images.emplace_back(sizes_[i], spec_.inputs[i]);
    return per_pixel::variants(family, context.caps());
  }

  std::vector<tuner::Probe> probes() const override { return {}; }

  tuner::Probe workload() const override {
    tuner::Probe probe{"noise", {}, {{sizes_[0], spec_.inputs[0].with(spec_.output)}}};
    for (std::size_t i = 0; i < sizes_.size(); ++i)
      probe.inputs.push_back(noise_image(sizes_[i], spec_.inputs[i]));
    return probe;
  }

 private:
  Spec spec_;
  std::vector<Size> sizes_;
};

}  // namespace

void check_compiles(gl::Context& context, const Spec& spec) {
  const ShaderSolver compiled(context, spec, Storage::texture);
}

std::unique_ptr<tuner::Problem> make_problem(Spec spec, std::vector<Size> sizes) {
  return std::make_unique<Problem>(std::move(spec), std::move(sizes));
}

}  // namespace glconv::user
