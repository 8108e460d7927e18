#include "ops/resize/gl/solver.hpp"

#include <algorithm>
#include <deque>

#include "gl/cost.hpp"
#include "gl/store.hpp"
#include "gl/transfer.hpp"
#include "ops/per_pixel.hpp"
#include "ops/resize/recent.hpp"

namespace glconv::resize {
namespace {

enum Binding : int { source = per_pixel::first_free_binding, columns, rows };
/// The passes that read the input, that lie between two others, and that write the output; or all in one.
enum Role : std::uint8_t { opening, middle, closing, single };

/// A tile's rows have a gap after every 32 columns, so that strides of 4, 8 and 16 spread over the banks.
constexpr int tile_pitch = tile_columns + tile_columns / 32;

/// One direction's taps on the device. An output's column holds its first input, and below that its weights.
class Tables {
 public:
  void fill(gl::Context& context, const AxisWindow& window, Storage storage, PixelType real) {
    steps_.clear();
    for (const Taps& taps : in_short_sums(taps_of(window))) {
      Image table = Image::uninitialized({taps.outputs(), 1 + taps.most}, {real});
      for (int i = 0; i < taps.outputs(); ++i) {
        table.set(i, 0, 0, taps.spans[i].first);
        for (int k = 0; k < taps.most; ++k) table.set(i, 1 + k, 0, taps.of(i)[k]);
      }
      if (stores_.size() == steps_.size()) stores_.push_back(gl::Store::for_solver(context));
      steps_.push_back(stores_[steps_.size()].shape(storage, table.size(), table.format()));
      gl::copy(&context, table.view(), steps_.back());
    }
  }

  const std::vector<Surface>& steps() const { return steps_; }

 private:
  std::deque<gl::Store> stores_;
  std::vector<Surface> steps_;
};

int taps_in(const Surface& table) { return table.size().height - 1; }

class ShaderSolver final : public Solver {
 public:
  ShaderSolver(gl::Context& context, const Spec& spec, Shape shape)
      : Solver(spec), context_(context), shape_(shape) {}

  void prefetch() override {
    context_.run([&] {
      for (const Role role :
           shape_.form == Form::passes ? std::array{opening, closing} : std::array{single, single})
        program(role);
    });
  }

  /// The text serves every method, but the probes reach only the paths that theirs takes.
  std::string identity() const override {
    return digest(fmt::format("{} {}{}", to_string(spec().method), spec().antialias, listing()));
  }
  std::string listing() const override {
    return sources_[single].text + sources_[opening].text + sources_[middle].text + sources_[closing].text;
  }

 private:
  void prepare(const Place& place) override {
    place_ = place;
    const auto steps = [&](Recent<Tables>& recent, const AxisWindow& window) -> const std::vector<Surface>& {
      return recent
          .get(window, [&](Tables& tables) { tables.fill(context_, window, shape_.storage, real_.type); })
          .steps();
    };
    columns_ = steps(recent_columns_, across(spec(), place));
    rows_ = steps(recent_rows_, down(spec(), place));
  }

  void resample(const Surface& input, const Surface& output) override {
    context_.run([&] {
      if (shape_.form == Form::passes || !suits(shape_.form, spec(), place_)) return in_passes(input, output);
      gl::Launch launch = start(single, input);
      launch.image("columns", Binding::columns, columns_[0]);
      launch.image("rows", Binding::rows, rows_[0]);
      const double across_taps = taps_in(columns_[0]);
      const double down_taps = taps_in(rows_[0]);
      if (shape_.form == Form::direct) return per_pixel::run(launch, output, 2 * across_taps * down_taps);
      const int width = tile_width(spec(), place_);
      launch.set("tile_width", width);
      launch.image("result_image", 0, output);
      launch.dispatch(
          output.size(), {width, shape_.rows},
          gl::watchdog_load({.loads = across_taps + down_taps * tile_columns / width}, real_.type));
    });
  }

  void in_passes(Surface from, const Surface& output) {
    const std::size_t passes = columns_.size() + rows_.size();
    std::size_t done = 0;
    for (const bool goes_down : {goes_down_first(place_), !goes_down_first(place_)}) {
      for (const Surface& table : goes_down ? rows_ : columns_) {
        const Role role = done == 0 ? opening : done + 1 < passes ? middle : closing;
        Size size = from.size();
        (goes_down ? size.height : size.width) = table.size().width;
        const Surface to = role == closing ? output : between_[done % 2].shape(shape_.storage, size, real_);
        gl::Launch launch = start(role, from);
        launch.image("columns", Binding::columns, table);
        launch.set("direction", goes_down ? glm::ivec2(0, 1) : glm::ivec2(1, 0));
        per_pixel::run(launch, to, 2 * taps_in(table));
        from = to;
        ++done;
      }
    }
  }

  gl::Program& program(Role role) {
    if (!programs_[role]) programs_[role] = context_.programs().get(sources_[role]);
    return *programs_[role];
  }

  gl::Launch start(Role role, const Surface& from) {
    gl::Launch launch(context_, program(role));
    launch.image("source", Binding::source, from);
    launch.set("copies", copies(spec(), place_) ? 1 : 0);
    return launch;
  }

  void add_common(shader::Code& code, Role role) const {
    code.define("CHANNELS", real_.channels);
    code.define_flag("PREMULTIPLIES", has_straight_alpha(spec()) && (role == opening || role == single));
    code.define_flag("UNPREMULTIPLIES", has_straight_alpha(spec()) && role >= closing);
    code.append(shader::embedded("resize/weighing.glsl"));
  }

  shader::Source per_pixel_source(Role role) const {
    per_pixel::Text text(shape_.storage, real_.type,
                         role >= closing ? spec().input.with(spec().output) : real_);
    text.access().readable({"source", Binding::source, shape_.storage,
                            role == opening || role == single ? spec().input : real_});
    text.access().readable({"columns", Binding::columns, shape_.storage, {real_.type}});
    if (role == single) text.access().readable({"rows", Binding::rows, shape_.storage, {real_.type}});
    add_common(text.code(), role);
    text.code().append(shader::embedded(role == single ? "resize/direct.glsl" : "resize/pass.glsl"));
    return text.source();
  }

  shader::Source single_source() const {
    if (shape_.form == Form::passes) return {};
    if (shape_.form == Form::direct) return per_pixel_source(single);
    shader::Code code = shader::preamble(shader::Stage::compute, real_.type);
    shader::ImageAccess access(code, real_.type);
    access.writable({"result_image", 0, Storage::buffer, spec().input.with(spec().output)});
    access.readable_in_quads({"source", Binding::source, Storage::buffer, spec().input});
    access.readable_in_quads({"columns", Binding::columns, Storage::buffer, {real_.type}});
    access.readable({"rows", Binding::rows, Storage::buffer, {real_.type}});
    add_common(code, single);
    code.define("INVOCATIONS", tile_invocations);
    code.define("ROWS", shape_.rows);
    code.define("PITCH", tile_pitch);
    code.append(shader::embedded("resize/tile.comp"));
    return {shader::Stage::compute, code.text()};
  }

  gl::Context& context_;
  Shape shape_;
  Format real_{arithmetic(spec()), spec().input.channels};
  std::array<shader::Source, 4> sources_ = {per_pixel_source(opening), per_pixel_source(middle),
                                            per_pixel_source(closing), single_source()};
  std::array<std::shared_ptr<gl::Program>, 4> programs_;
  Place place_;
  Recent<Tables> recent_columns_;
  Recent<Tables> recent_rows_;
  std::span<const Surface> columns_;
  std::span<const Surface> rows_;
  std::array<gl::Store, 2> between_ = {gl::Store::for_solver(context_), gl::Store::for_solver(context_)};
};

}  // namespace

int tile_width(const Spec& spec, const Place& place) {
  const Axis axis = across(spec, place).axis;
  if (std::max(axis.most_taps(), down(spec, place).axis.most_taps()) > longest_sum) return 0;
  // A tile starts at a whole quad, and the first inputs of its outputs are rounded.
  const std::int64_t room = tile_columns - axis.most_taps() - 4;
  const auto width = static_cast<int>(std::min<std::int64_t>(room * axis.output / axis.input + 1, 256));
  return width / 4 * 4;
}

int tile_bytes(const Spec& spec, int rows) {
  return tile_pitch * rows * spec.input.channels * static_cast<int>(size_of(arithmetic(spec)));
}

bool suits(Form form, const Spec& spec, const Place& place) {
  if (form == Form::tile) return tile_width(spec, place) > 0;
  const Size taps{across(spec, place).axis.most_taps(), down(spec, place).axis.most_taps()};
  return form == Form::passes || taps.area() <= longest_sum;
}

std::unique_ptr<Solver> make_shader_solver(gl::Context& context, const Spec& spec, Shape shape) {
  return std::make_unique<ShaderSolver>(context, spec, shape);
}

}  // namespace glconv::resize
