#include <algorithm>

#include <fmt/core.h>

#include "gl/launch.hpp"
#include "gl/store.hpp"
#include "ops/compute_support.hpp"
#include "ops/fused/gl/pass_code.hpp"
#include "ops/fused/solver.hpp"
#include "platform/disk_cache.hpp"

namespace glconv::fused {
namespace {

/// A program as shaders for one storage.
struct Shaders {
  Shaders(ProgramPtr from, int most_rows, const gl::Capabilities& caps)
      : program(std::move(from)),
        storage(most_rows > 0 ? Storage::buffer : Storage::texture),
        passes(*program, most_rows > 0) {
    for (const Pass& pass : passes.list()) codes.emplace_back(passes, pass, most_rows, caps);
  }

  ProgramPtr program;
  Storage storage;
  Passes passes;
  std::vector<PassCode> codes;
};

class ShaderSolver final : public Solver {
 public:
  ShaderSolver(gl::Context& context, std::shared_ptr<const Shaders> shaders, program::Place place)
      : Solver(std::move(place)), context_(context), shaders_(std::move(shaders)) {
    for (int i = 0; i < shaders_->passes.slots(); ++i) stores_.push_back(gl::Store::for_solver(context));
    for (std::size_t i = 0; i < shaders_->passes.images().size(); ++i)
      names_.push_back(fmt::format("image{}", i));
    surfaces_.resize(names_.size());
  }

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    std::ranges::copy(outputs, std::ranges::copy(inputs, surfaces_.begin()).out);
    context_.run([&] {
      prefetch();
      for (std::size_t pass = 0; pass < programs_.size(); ++pass) run_pass(pass, outputs.front().size());
    });
  }

  void prefetch() override {
    if (programs_.size() == shaders_->codes.size()) return;
    context_.run([&] {
      while (programs_.size() < shaders_->codes.size())
        programs_.push_back(context_.programs().get(shaders_->codes[programs_.size()].source));
    });
  }

  std::string identity() const override { return digest(listing()); }
  std::string listing() const override {
    std::string text;
    for (const PassCode& code : shaders_->codes) text += code.source.text;
    return text;
  }

 private:
  void run_pass(std::size_t pass, Size size) {
    const PassCode& code = shaders_->codes[pass];
    const PixelType arithmetic = shaders_->program->arithmetic;
    for (const int target : shaders_->passes.list()[pass].targets) {
      const PassImage& image = shaders_->passes.images()[target];
      if (image.slot >= 0)
        surfaces_[target] = stores_[image.slot].shape(shaders_->storage, size, image.format);
    }
    const bool draws = shaders_->storage == Storage::texture;
    gl::Launch launch(context_, *programs_[pass]);
    for (int binding = draws ? 1 : 0; binding < std::ssize(code.images); ++binding)
      launch.image(names_[code.images[binding]], binding, surfaces_[code.images[binding]]);
    launch.set("size", {size.width, size.height});
    launch.set("origin", place().origin);
    launch.set("plane", place().plane);
    launch.set("whole_size", {place().whole.width, place().whole.height});
    for (const int index : code.parameters)
      launch.set(fmt::format("parameter{}", index), {&place().parameters[index], 1}, arithmetic);
    const double load = gl::watchdog_load(code.work, arithmetic);
    draws ? launch.draw(surfaces_[code.images.front()].texture(), load)
          : launch.dispatch(size, code.work.tile, load);
  }

  gl::Context& context_;
  std::shared_ptr<const Shaders> shaders_;
  std::vector<std::shared_ptr<gl::Program>> programs_;
  std::vector<gl::Store> stores_;
  /// For each of the passes' images.
  std::vector<std::string> names_;
  std::vector<Surface> surfaces_;
};

void check_applies(const Setting& setting, Storage storage, const gl::Capabilities& caps) {
  const program::Program& program = *setting.program;
  require_shaders(caps, storage, program.arithmetic);
  const auto check = [&](Size size, Format format) {
    if (format.type == PixelType::f64) require_compute(caps, format.type);
    gl::check_fits(caps, storage, size, format);
  };
  for (std::size_t i = 0; i < program.inputs.size(); ++i) check(setting.sizes[i], program.inputs[i].format);
  for (const program::Output& output : program.outputs) check(setting.size, output.format);
}

/// One format with as many bytes as all these images.
Format together(const Shaders& shaders, std::span<const int> images) {
  std::size_t bytes = 0;
  for (const int image : images) bytes += shaders.passes.images()[image].format.pixel_bytes();
  return {PixelType::f32, static_cast<int>(std::max<std::size_t>(bytes / 4, 1))};
}

tuner::Variant variant_of(gl::Context& context, const Setting& setting, int most_rows) {
  const gl::Capabilities& caps = context.caps();
  tuner::Variant variant{
      .name = most_rows > 0 ? fmt::format("compute/fused:4x{}", most_rows) : "fragment/fused",
      .storage = most_rows > 0 ? Storage::buffer : Storage::texture,
      .build = nullptr};
  try {
    check_applies(setting, variant.storage, caps);
    const auto shaders = std::make_shared<const Shaders>(setting.program, most_rows, caps);
    for (const PassImage& image : shaders->passes.images()) {
      if (image.slot >= 0) gl::check_fits(caps, variant.storage, setting.size, image.format);
    }
    for (std::size_t i = 0; i < shaders->codes.size(); ++i) {
      const PassCode& code = shaders->codes[i];
      const std::size_t targets = shaders->passes.list()[i].targets.size();
      const std::span read = std::span(code.images).subspan(targets);
      // The model takes each load to be as wide as all that is read.
      gl::Work work = code.work;
      work.loads /= static_cast<double>(std::max<std::size_t>(read.size(), 1));
      variant.estimate += gl::run_seconds(
          work,
          {variant.storage, setting.size, together(*shaders, read),
           together(*shaders, std::span(code.images).first(targets)), setting.program->arithmetic},
          caps);
      variant.build_estimate += gl::compile_seconds(work, caps);
    }
    variant.build = [&context, shaders, place = setting.place] {
      return std::make_unique<ShaderSolver>(context, shaders, place);
    };
  } catch (const Unsupported& error) {
    return tuner::unsupported(variant.name, variant.storage, error.what());
  }
  return variant;
}

}  // namespace

std::vector<tuner::Variant> shader_variants(gl::Context& context, const Setting& setting) {
  const auto is_too_wide = [](const auto& image) {
    return image.format.channels > tuner::most_shader_channels;
  };
  if (std::ranges::any_of(setting.program->inputs, is_too_wide) ||
      std::ranges::any_of(setting.program->outputs, is_too_wide))
    return tuner::too_many_channels();
  const auto spans_rows = [](const program::Filter& filter) { return filter.taps.height() > 1; };
  const bool shares_rows = std::ranges::any_of(setting.program->filters, spans_rows);
  std::vector<tuner::Variant> variants;
  for (const int rows : {1, 2, 4, 0}) {
    if (rows <= 1 || shares_rows) variants.push_back(variant_of(context, setting, rows));
  }
  return variants;
}

}  // namespace glconv::fused
