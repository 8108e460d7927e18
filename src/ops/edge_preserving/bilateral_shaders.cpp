#include <array>

#include <fmt/format.h>

#include "gl/cost.hpp"
#include "ops/edge_preserving/spec.hpp"
#include "ops/neighbourhood/shaders.hpp"

namespace glconv::edge_preserving {
namespace {

constexpr Size workgroup{16, 8};

/// `pixels` lie side by side, and share their loads.
shader::Source source_for(const Spec& spec, Storage storage, int pixels) {
  const shader::Stage stage = storage == Storage::buffer ? shader::Stage::compute : shader::Stage::fragment;
  shader::Code code = shader::preamble(stage, spec.arithmetic());
  shader::ImageAccess access(code, spec.arithmetic());
  code.append(neighbourhood::planes_prologue(storage));
  access.writable({"result_image", 0, storage, spec.input.with(spec.output)});
  neighbourhood::declare_source(code, access, storage, spec.input, spec.around);
  code.define_flag("COMPUTE", storage == Storage::buffer);
  code.define("GROUP_WIDTH", workgroup.width);
  code.define("GROUP_HEIGHT", workgroup.height);
  code.define("PIXELS", pixels);
  code.define("COLORS", spec.colors());
  code.define("LEAST_EXPONENT", shader::literal(Spec::least_exponent, spec.arithmetic()));
  // The footprint is symmetric, so one number for each of its rows tells all.
  std::vector<int> reaches(
      static_cast<std::size_t>(spec.around.footprint.size().height) * spec.around.footprint.size().depth, -1);
  for (const auto& [first, length] : spec.around.footprint.chords())
    reaches[first.z * spec.around.footprint.size().height + first.y] = length / 2;
  code.line("const int reaches[{0}] = int[{0}]({1});", reaches.size(), fmt::join(reaches, ", "));
  code.append(shader::embedded("bilateral/main.glsl"));
  return {stage, code.text()};
}

gl::Work work_for(const Spec& spec, int pixels) {
  const Footprint& footprint = spec.around.footprint;
  const double visited = footprint.count() + (pixels - 1.0) * static_cast<double>(footprint.chords().size());
  const double for_power = spec.arithmetic() == PixelType::f64 ? 20 : 8;
  return {.tile = {workgroup.width * pixels, workgroup.height},
          .invocations = static_cast<int>(workgroup.area()),
          .multiply_adds = visited * (for_power + 4 + 4 * spec.colors()),
          .loads = visited / pixels,
          .waits = visited,
          .registers = pixels * (3.0 * spec.colors() + 3),
          .code_length = pixels * 40.0};
}

class ShaderSolver final : public neighbourhood::ShaderSolver {
 public:
  ShaderSolver(gl::Context& context, const SpecPtr& spec, Storage storage, int pixels)
      : neighbourhood::ShaderSolver(context, spec->around, spec->arithmetic(),
                                    {source_for(*spec, storage, pixels)}, spec->text()),
        spec_(spec),
        work_(work_for(*spec, pixels)) {}

 private:
  void solve(const Surface& input, const Surface& output) override {
    const auto [space, space_z, range] = spec_->sigma;
    gl::Launch launch = start(0);
    bind_source(launch, input);
    launch.set("scales",
               std::array{Spec::scale_for(space), Spec::scale_for(space_z), Spec::scale_for(range),
                          1 / Spec::scale_for(range)},
               spec_->arithmetic());
    const double load = 2 * gl::watchdog_load(work_, spec_->arithmetic());
    if (output.storage() == Storage::texture) return per_pixel::run(launch, output, 1, load);
    bind_result(launch, output);
    launch.dispatch(output.size(), work_.tile, load);
  }

  SpecPtr spec_;
  gl::Work work_;
};

}  // namespace

std::vector<tuner::Variant> shader_variants(gl::Context& context, const SpecPtr& spec, Size size) {
  if (spec->input.channels > tuner::most_shader_channels) return tuner::too_many_channels();
  const gl::Capabilities& caps = context.caps();
  std::vector<tuner::Variant> variants;
  const auto add = [&](const std::string& name, Storage storage, int pixels) {
    neighbourhood::add_variant(variants, name, storage, [&]() -> tuner::Variant {
      const gl::Work work = work_for(*spec, pixels);
      const auto box = static_cast<double>(spec->around.source_size({pixels + 1, 1}).volume());
      neighbourhood::check_applies(caps, storage, spec->arithmetic(), spec->around, size, spec->input,
                                   spec->output);
      neighbourhood::check_turns(caps, box * (spec->around.missing == Missing::interpolate ? 1 + pixels : 1));
      gl::check_budget(work, spec->arithmetic(), caps);
      return {
          name, storage,
          gl::run_seconds(
              work, {storage, size, spec->input, spec->input.with(spec->output), spec->arithmetic()}, caps),
          gl::compile_seconds(work, caps), [&context, spec, storage, pixels] {
            return std::make_unique<ShaderSolver>(context, spec, storage, pixels);
          }};
    });
  };
  add("compute/direct:4", Storage::buffer, 4);
  add("compute/direct:8", Storage::buffer, 8);
  add("fragment/direct", Storage::texture, 1);
  return variants;
}

}  // namespace glconv::edge_preserving
