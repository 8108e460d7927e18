#include "ops/neighbourhood/shaders.hpp"

#include <array>

#include "gl/store.hpp"
#include "ops/compute_support.hpp"
#include "platform/disk_cache.hpp"

namespace glconv::neighbourhood {

std::string planes_prologue(Storage storage) {
  return shader::embedded("neighbourhood/planes.glsl", {{"compute", storage == Storage::buffer ? "1" : "0"}});
}

void declare_source(shader::Code& code, shader::ImageAccess& access, Storage storage, Format format,
                    const Neighbourhood& around) {
  const Size size = around.footprint.size();
  const glm::ivec3 anchor = around.footprint.anchor();
  code.define("WIDTH", size.width);
  code.define("HEIGHT", size.height);
  code.define("DEPTH", size.depth);
  code.define("ANCHOR", fmt::format("ivec3({}, {}, {})", anchor.x, anchor.y, anchor.z));
  code.define("TAPS", around.footprint.count());
  code.define("CHANNELS", format.channels);
  code.define_flag("GAPS", !is_integer(format.type) || (around.border.mode == BorderMode::constant &&
                                                        std::isnan(around.border.value)));
  code.define_flag("SPREADS", around.missing == Missing::spread);
  code.define_flag("KEEPS", around.missing == Missing::keep);
  const shader::ImageBinding source{"source", source_binding, storage, format};
  access.readable(source);
  access.bordered(source, around.border.mode);
  const std::string rule = access.border_rule(around.border.mode);
  code.append(shader::embedded("neighbourhood/source.glsl", {{"rule", rule}}));
}

void check_applies(const gl::Capabilities& caps, Storage storage, PixelType arithmetic,
                   const Neighbourhood& around, Size size, Format input, PixelType output) {
  require_shaders(caps, storage, arithmetic);
  if (storage == Storage::texture && around.footprint.size().depth > 1)
    fail<Unsupported>("a 3-D footprint needs compute shaders");
  gl::check_fits(caps, storage, size, input);
  gl::check_fits(caps, storage, size, input.with(output));
}

void check_turns(const gl::Capabilities& caps, double turns) {
  // Software rendering ends all loops after 65,535, and may be taken for a GPU.
  constexpr double most_turns = 60000;
  if (turns > most_turns && gl::renders_in_software(caps.info.renderer))
    fail<Unsupported>("the footprint is too large for the loops of software rendering");
}

void add_variant(std::vector<tuner::Variant>& variants, const std::string& name, Storage storage,
                 FunctionRef<tuner::Variant()> make) {
  try {
    variants.push_back(make());
    variants.back().name = name;
    variants.back().storage = storage;
  } catch (const Unsupported& reason) {
    variants.push_back(tuner::unsupported(name, storage, reason.what()));
  }
}

ShaderSolver::ShaderSolver(gl::Context& context, Neighbourhood around, PixelType arithmetic,
                           std::vector<shader::Source> sources, std::string description)
    : context_(context),
      around_(std::move(around)),
      arithmetic_(arithmetic),
      sources_(std::move(sources)),
      description_(std::move(description)) {}

void ShaderSolver::prefetch() {
  context_.run([&] {
    for (std::size_t index = 0; index < sources_.size(); ++index) program(index);
  });
}

std::string ShaderSolver::identity() const { return digest(description_ + listing()); }

std::string ShaderSolver::listing() const {
  std::string all;
  for (const shader::Source& source : sources_) all += source.text;
  return all;
}

void ShaderSolver::run(std::span<const Surface> inputs, std::span<const Surface> outputs) {
  context_.run([&] { solve(inputs[0], outputs[0]); });
}

gl::Program& ShaderSolver::program(std::size_t index) {
  if (!programs_[index]) programs_[index] = context_.programs().get(sources_[index]);
  return *programs_[index];
}

gl::Launch ShaderSolver::start(std::size_t index) { return {context_, program(index)}; }

void ShaderSolver::bind_source(gl::Launch& launch, const Surface& source) const {
  const glm::ivec3 corner = shift() - around_.footprint.anchor();
  const double outside = around_.border.value;
  bind(launch, "source", source_binding, source);
  launch.set("source_depth", source.size().depth);
  launch.set("source_corner", {corner.x, corner.y});
  launch.set("source_corner_plane", corner.z);
  launch.set("source_outside", std::array{outside, outside, outside, outside}, arithmetic_);
}

void ShaderSolver::bind(gl::Launch& launch, const std::string& name, int binding, const Surface& image) {
  launch.image(name, binding, image);
  if (image.storage() == Storage::buffer)
    launch.set(name + "_plane_rows", static_cast<int>(image.buffer().plane_pitch / image.buffer().pitch));
}

void ShaderSolver::bind_result(gl::Launch& launch, const Surface& result) {
  if (result.storage() != Storage::buffer) return;
  bind(launch, "result_image", 0, result);
  launch.set("first_plane", 0);
}

}  // namespace glconv::neighbourhood
