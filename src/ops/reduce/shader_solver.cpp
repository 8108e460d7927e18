#include <cmath>

#include "core/accuracy.hpp"
#include "core/numbers.hpp"
#include "gl/cost.hpp"
#include "gl/store.hpp"
#include "ops/compute_support.hpp"
#include "ops/per_pixel.hpp"
#include "ops/reduce/variants.hpp"

namespace glconv::reduce {
namespace {

enum Binding : int { source = per_pixel::first_free_binding, parts };
/// The pass that reads the image, the passes that read parts, and the fragment shader that writes the result.
enum Role : std::uint8_t { opening, middle, closing };

/// The invocations of a workgroup. Each takes a column of quads, or of parts.
constexpr Size group{32, 4};
/// The pixels, or parts, on a side of what one fragment joins.
constexpr int fragment_side = 4;

PixelType arithmetic(const Spec& spec) { return sum_type(spec.input.type, spec.output); }

/// Each pass joins the parts that the last one left, in a tree of fixed shape.
class ShaderSolver final : public tuner::Solver {
 public:
  /// `rows` is for each invocation of a compute shader, and 0 for fragment shaders.
  ShaderSolver(gl::Context& context, const Spec& spec, int rows)
      : context_(context), spec_(spec), rows_(rows) {}

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    context_.run([&] {
      prefetch();
      pixels_ = static_cast<double>(inputs[0].size().area());
      storage_ == Storage::buffer ? dispatch(inputs[0], outputs[0]) : draw(inputs[0], outputs[0]);
    });
  }

  void prefetch() override {
    if (!programs_.empty()) return;
    context_.run([&] {
      std::vector<std::shared_ptr<gl::Program>> programs;
      programs.reserve(sources_.size());
      for (const shader::Source& text : sources_) programs.push_back(context_.programs().get(text));
      programs_ = std::move(programs);
    });
  }

  std::string identity() const override { return digest(listing()); }
  std::string listing() const override {
    std::string all;
    for (const shader::Source& text : sources_) all += text.text;
    return all;
  }

 private:
  /// A part takes one quad.
  void dispatch(Surface from, const Surface& result) {
    const Size tile{4 * group.width, rows_ * group.height};
    for (int pass = 0;; ++pass) {
      const Size groups{ceil_div(from.size().width, tile.width), ceil_div(from.size().height, tile.height)};
      const Surface to = stores_[pass % 2].shape(storage_, {4 * groups.width, groups.height}, real_);
      gl::Launch launch = start(pass == 0 ? opening : middle, from);
      launch.image("parts", Binding::parts, to);
      launch.image("result_image", 0, result);
      launch.dispatch(from.size(), tile,
                      gl::watchdog_load({.multiply_adds = 4.0 * real_.channels}, real_.type));
      if (groups.area() == 1) return;
      from = to;
    }
  }

  /// A part takes a texel for each of its planes.
  void draw(Surface from, const Surface& result) {
    Size items = from.size();
    for (int pass = 0; pass == 0 || std::max(items.width, items.height) > fragment_side; ++pass) {
      items = {ceil_div(items.width, fragment_side), ceil_div(items.height, fragment_side)};
      const Surface to = stores_[pass % 2].shape(storage_, {planes_ * items.width, items.height}, real_);
      gl::Launch launch = start(pass == 0 ? opening : middle, from);
      per_pixel::run(launch, to, fragment_side * fragment_side * planes_);
      from = to;
    }
    gl::Launch launch = start(closing, from);
    per_pixel::run(launch, result, fragment_side * fragment_side * planes_);
  }

  gl::Launch start(Role role, const Surface& from) {
    gl::Launch launch(context_, *programs_[role]);
    launch.image("source", Binding::source, from);
    launch.set("pixels", {&pixels_, 1}, real_.type);
    return launch;
  }

  void add_parts(shader::Code& code, shader::ImageAccess& access, Role role) const {
    access.readable_in_quads({"source", Binding::source, storage_, role == opening ? spec_.input : real_});
    code.define("Value", shader::vector_type(real_.type, real_.channels));
    code.define("CHANNELS", real_.channels);
    code.define("PLANES", planes_);
    code.define("HIGHEST", shader::literal(highest_value(real_.type), real_.type));
    if (!spec_.adds()) code.define("EXTREME", spec_.statistic == Statistic::minimum ? "min" : "max");
    code.define_flag("MEAN", spec_.statistic == Statistic::mean);
    code.define_flag("INTEGERS", is_integer(spec_.input.type));
    code.define_flag("SKIPS_NAN", skips_nan_);
    code.define_flag("OPENING", role == opening);
    code.define_flag("CLOSING", role == closing);
    code.append(shader::embedded(
        "reduce/part.glsl",
        {{"statistic", shader::embedded(spec_.adds() ? "reduce/sum.glsl" : "reduce/extreme.glsl")}}));
  }

  shader::Source compute_source(Role role) const {
    shader::Code code = shader::preamble(shader::Stage::compute, real_.type);
    shader::ImageAccess access(code, real_.type);
    access.writable({"result_image", 0, storage_, spec_.result()});
    access.writable({"parts", Binding::parts, storage_, real_});
    add_parts(code, access, role);
    code.define("ACROSS", group.width);
    code.define("DOWN", group.height);
    code.define("ROWS", rows_);
    code.append(shader::embedded("reduce/tree.comp"));
    return {shader::Stage::compute, code.text()};
  }

  shader::Source fragment_source(Role role) const {
    per_pixel::Text text(storage_, real_.type, spec_.result());
    add_parts(text.code(), text.access(), role);
    text.code().append(shader::embedded("reduce/tree.frag"));
    return text.source();
  }

  gl::Context& context_;
  Spec spec_;
  int rows_;
  Storage storage_ = rows_ > 0 ? Storage::buffer : Storage::texture;
  Format real_{arithmetic(spec_), spec_.input.channels};
  bool skips_nan_ = spec_.skips_nan && !is_integer(spec_.input.type);
  int planes_ = !spec_.adds() ? 1 : skips_nan_ && spec_.statistic == Statistic::mean ? 3 : 2;
  std::vector<shader::Source> sources_ =
      rows_ > 0 ? std::vector{compute_source(opening), compute_source(middle)}
                : std::vector{fragment_source(opening), fragment_source(middle), fragment_source(closing)};
  std::vector<std::shared_ptr<gl::Program>> programs_;
  std::array<gl::Store, 2> stores_ = {gl::Store(&context_), gl::Store(&context_)};
  double pixels_ = 0;
};

void check_applies(const Spec& spec, Size size, Storage storage, const gl::Capabilities& caps) {
  require_shaders(caps, storage, arithmetic(spec));
  gl::check_fits(caps, storage, size, spec.input);
}

double seconds(const Spec& spec, Size size, int rows, const gl::Capabilities& caps) {
  const auto pixels = static_cast<double>(size.area());
  const double passes = std::ceil(std::log(std::max(size.width, size.height) + 1) /
                                  std::log(rows > 0 ? rows * group.height : fragment_side));
  const double values = pixels * spec.input.channels;
  // Joining a workgroup's parts costs as much as a few more rows would.
  const double instructions =
      rows > 0 ? values * 12 * (1 + 4.0 / rows) : (pixels * 100 + values * 12) * (spec.adds() ? 2 : 1);
  if (caps.software()) return 30e-6 * passes + (rows > 0 ? 2e-10 : 3e-11) * instructions / thread_count();
  const bool wide = arithmetic(spec) == PixelType::f64;
  return gl::gpu_seconds({.dispatches = passes,
                          .bytes = pixels * static_cast<double>(spec.input.pixel_bytes()),
                          .instructions = instructions,
                          .float64_instructions = wide ? instructions / 2 : 0,
                          .invocations = pixels / (rows > 0 ? 4 * rows : 16),
                          .waits = passes * (3 + rows / 4.0)},
                         caps.speed);
}

}  // namespace

std::vector<tuner::Variant> shader_variants(gl::Context& context, const Spec& spec, Size size) {
  if (spec.input.channels > tuner::most_shader_channels) return tuner::too_many_channels();
  std::vector<tuner::Variant> variants;
  for (const int rows : {4, 16, 0}) {
    const Storage storage = rows > 0 ? Storage::buffer : Storage::texture;
    const std::string name = rows > 0 ? fmt::format("compute/tree:rows={}", rows) : "fragment/tree";
    try {
      check_applies(spec, size, storage, context.caps());
      variants.push_back(
          {name, storage, seconds(spec, size, rows, context.caps()), 0.1,
           [&context, spec, rows] { return std::make_unique<ShaderSolver>(context, spec, rows); }});
    } catch (const Unsupported& error) {
      variants.push_back(tuner::unsupported(name, storage, error.what()));
    }
  }
  return variants;
}

}  // namespace glconv::reduce
