#include "ops/pixel/gl/variants.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/fail.hpp"
#include "gl/cost.hpp"
#include "gl/launch.hpp"
#include "gl/store.hpp"
#include "ops/compute_support.hpp"
#include "ops/pixel/gl/program.hpp"

namespace glconv::pixel {
namespace {

using Surfaces = std::span<const Surface>;

class ShaderSolver final : public Solver {
 public:
  ShaderSolver(gl::Context& context, const Spec& spec, int rows)
      : Solver(spec), context_(context), layout_(spec), rows_(rows), source_(write_program(spec, rows)) {}

  void run(Surfaces inputs, Surfaces outputs) override {
    context_.run([&] {
      prefetch();
      gl::Launch launch(context_, *program_);
      set_parameters(launch);
      for (std::size_t i = 0; i < inputs.size(); ++i)
        launch.image(input_names[i], static_cast<int>(i), inputs[i]);
      if (can_go_together(outputs)) return dispatch(launch, outputs, nullptr);
      for (const Surface& output : outputs) dispatch(launch, outputs, &output);
    });
  }

  void prefetch() override {
    if (!program_) context_.run([&] { program_ = context_.programs().get(source_); });
  }

  std::string identity() const override { return digest(source_.text); }
  std::string listing() const override { return source_.text + (program_ ? program_->log() : ""); }

 private:
  int lead(const Surface& output) const {
    const BufferView& view = output.buffer();
    return static_cast<int>(view.offset % view.pitch / layout_.unit_bytes(view.format) % layout_.units());
  }

  /// Not if one grid of runs cannot suit them all, or if two of them may share a word.
  bool can_go_together(Surfaces outputs) const {
    return !spec().shifted || std::ranges::all_of(outputs, [&](const Surface& output) {
      const auto buffer_of = [](const Surface& surface) { return surface.buffer().buffer; };
      return lead(output) == lead(outputs[0]) &&
             std::ranges::count(outputs, buffer_of(output), buffer_of) == 1;
    });
  }

  void set_parameters(gl::Launch& launch) const {
    if (spec().tone.scales()) {
      launch.set("scale", {&spec().tone.scale, 1}, arithmetic_);
      launch.set("offset", {&spec().tone.offset, 1}, arithmetic_);
    }
    if (spec().value.empty()) return;
    std::array<glm::ivec2, value_names.size()> words{};
    const std::size_t pixel_bytes = spec().outputs[0].pixel_bytes();
    for (std::size_t at = 0; at + pixel_bytes <= sizeof words; at += pixel_bytes)
      spec().store_value(reinterpret_cast<std::byte*>(words.data()) + at);
    for (std::size_t i = 0; i < words.size(); ++i) launch.set(value_names[i], words[i]);
  }

  /// Writes all outputs, or only one; the others then pass for empty.
  void dispatch(gl::Launch& launch, Surfaces outputs, const Surface* only) const {
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      launch.image(output_names[i], static_cast<int>(spec().inputs.size() + i),
                   only == nullptr || only == &outputs[i] ? outputs[i] : outputs[i].region({}));
    }
    const Format format = outputs[0].format();
    const Size size = outputs[0].size();
    const int units = size.width * format.channels / layout_.unit_values(format);
    const int before = lead(only != nullptr ? *only : outputs[0]);
    launch.set("extent", {units, size.height});
    launch.set("lead", before);
    launch.dispatch({units + before, size.height},
                    {RunLayout::group.width * layout_.units(), RunLayout::group.height * rows_}, 8);
  }

  gl::Context& context_;
  RunLayout layout_;
  int rows_;
  PixelType arithmetic_ = spec().arithmetic();
  shader::Source source_;
  std::shared_ptr<gl::Program> program_;
};

void check_applies(const Spec& spec, Size size, const gl::Capabilities& caps) {
  require_compute(caps, spec.arithmetic());
  if (spec.arithmetic() == PixelType::f64 && spec.tone.curve != Curve::none)
    fail<Unsupported>("GLSL has no power function in float64");
  for (const auto* formats : {&spec.inputs, &spec.outputs}) {
    for (const Format format : *formats) {
      gl::check_fits(caps, Storage::buffer, size, format);
    }
  }
}

/// A GPU reaches its bandwidth with about 32 bytes of loads under way in each of many invocations.
double best_rows(const Spec& spec, Size size, const gl::Capabilities& caps) {
  const double bytes_that_fill_a_gpu = 8e6 * gl::relative_size(caps.speed);
  const RunLayout layout(spec);
  int loaded = 0;
  for (const Format format : spec.inputs) loaded += 4 * layout.words(format);
  if (caps.software() || loaded == 0) return 1;
  return std::clamp(std::min(32.0 / loaded, traffic(spec, size) / bytes_that_fill_a_gpu), 1.0, 4.0);
}

}  // namespace

std::vector<tuner::Variant> shader_variants(gl::Context& context, const Spec& spec, Size size) {
  const auto is_too_wide = [](Format format) { return format.channels > tuner::most_shader_channels; };
  if (std::ranges::any_of(spec.inputs, is_too_wide) || std::ranges::any_of(spec.outputs, is_too_wide))
    return tuner::too_many_channels();
  const gl::Capabilities& caps = context.caps();
  const double seconds = caps.software()
                             ? 5e-5 + traffic(spec, size) / 2e9
                             : gl::gpu_seconds({.bytes = traffic(spec, size), .stalling = 1.15}, caps.speed);
  std::vector<tuner::Variant> variants;
  for (const int rows : {1, 2, 4}) {
    const std::string name = fmt::format("compute/runs:rows={}", rows);
    try {
      check_applies(spec, size, caps);
      const double misfit = std::abs(std::log2(rows / best_rows(spec, size, caps)));
      variants.push_back({name, Storage::buffer, seconds * (1 + 0.05 * misfit), 0.05, [&context, spec, rows] {
                            return std::make_unique<ShaderSolver>(context, spec, rows);
                          }});
    } catch (const Unsupported& error) {
      variants.push_back(tuner::unsupported(name, Storage::buffer, error.what()));
    }
  }
  return variants;
}

}  // namespace glconv::pixel
