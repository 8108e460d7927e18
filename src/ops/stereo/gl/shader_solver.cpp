#include "ops/stereo/gl/shader_solver.hpp"

#include <algorithm>

#include "core/stereo_options.hpp"
#include "ops/stereo/problem.hpp"
#include "shader/image_access.hpp"

namespace glconv::stereo {

void define_unrolled(shader::Code& code, std::string_view name, int count) {
  std::string calls;
  for (int i = 0; i < count; ++i) calls += fmt::format("{}f({})", i == 0 ? "" : "; ", i);
  code.define(fmt::format("{}(f)", name), calls);
}

void declare_scratch(shader::Code& code, std::string_view name, int binding, std::string_view access,
                     int words_per_element) {
  code.append(
      shader::embedded("stereo/scratch.glsl",
                       {{"name", name},
                        {"binding", std::to_string(binding)},
                        {"access", access},
                        {"type", words_per_element == 1 ? "uint" : fmt::format("uvec{}", words_per_element)},
                        {"bytes", std::to_string(4 * words_per_element)}}));
}

void ShaderSolver::run(std::span<const Surface> inputs, std::span<const Surface> outputs) {
  setting_.context->run([&] {
    prefetch();
    dispatch({inputs[0], inputs[1], outputs[0]});
  });
}

std::string ShaderSolver::identity() const {
  std::string text = describe(options(), channels());
  for (const shader::Source& source : sources_) text += digest(source.text);
  return text;
}

void ShaderSolver::prefetch() {
  setting_.context->run([&] {
    while (programs_.size() < sources_.size())
      programs_.push_back(setting_.context->programs().get(sources_[programs_.size()]));
  });
}

double ShaderSolver::build_seconds() const {
  if (caps().software()) return 0.5;
  const auto short_passes = static_cast<double>(sources_.size() - 1);
  return gl::compile_seconds(longest_pass(), caps()) + short_passes * gl::compile_seconds({}, caps());
}

std::string ShaderSolver::listing() const {
  std::string text;
  for (std::size_t i = 0; i < sources_.size(); ++i)
    text += sources_[i].text + (i < programs_.size() ? programs_[i]->log() : "") + "\n";
  return text;
}

shader::Code ShaderSolver::preamble() {
  shader::Code code = shader::preamble(shader::Stage::compute, PixelType::f32);
  code.append(shader::embedded("stereo/common.glsl"));
  return code;
}

void ShaderSolver::declare_pair(shader::Code& code) const {
  code.define("CHANNELS", channels());
  shader::ImageAccess access(code, PixelType::f32);
  access.readable({"left", 0, Storage::buffer, setting_.format});
  access.readable({"right", 1, Storage::buffer, setting_.format});
}

void ShaderSolver::declare_disparities(shader::Code& code) {
  shader::ImageAccess(code, PixelType::f32).writable({"result", 2, Storage::buffer, disparity_format});
}

void ShaderSolver::add_pass(shader::Code code, std::string_view file) {
  code.append(shader::embedded(file));
  sources_.push_back({shader::Stage::compute, code.text()});
}

gl::Launch ShaderSolver::start(int pass, const Operands& operands) const {
  gl::Launch launch(*setting_.context, *programs_[pass]);
  launch.image("left", 0, operands.left);
  launch.image("right", 1, operands.right);
  launch.image("result", 2, operands.disparities);
  launch.set("size", {operands.left.size().width, operands.left.size().height});
  launch.set("max_disparity", options().max_disparity);
  launch.set("disparities", options().disparities());
  return launch;
}

Surface ShaderSolver::scratch(int slot, Size size, int words_per_pixel) const {
  return setting_.context->scratch(slot, Storage::buffer, size, {PixelType::i32, words_per_pixel});
}

// A step is one instruction of a GPU, where a load from shared memory counts as four.
double ShaderSolver::estimate(Size size, double steps, double invocations, int dispatches) const {
  const double all_steps = static_cast<double>(size.area()) * options().disparities() * steps;
  if (caps().software()) return 30e-6 * dispatches + all_steps * 0.2e-9 / thread_count();
  // Its long chains of dependent steps take twice the usual number of invocations to fill a GPU.
  return gl::gpu_seconds({.dispatches = 1.0 * dispatches,
                          .instructions = all_steps,
                          .invocations = invocations / 2,
                          .stalling = 1.2},
                         caps().speed);
}

}  // namespace glconv::stereo
