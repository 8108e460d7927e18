#include "ops/fused/gl/pass_code.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <glm/common.hpp>

#include "core/fail.hpp"
#include "core/numbers.hpp"
#include "shader/image_access.hpp"
#include "shader/tone.hpp"

namespace glconv::fused {
namespace {

using program::Code;
using program::Instruction;

constexpr Size workgroup{32, 4};
constexpr std::string_view lane_names = "xyzw";

/// With {0}, {1} and {2} for the arguments.
std::string_view pattern_of(Code code) {
  switch (code) {
    case Code::negate: return "-{0}";
    case Code::abs: return "abs({0})";
    case Code::floor: return "floor({0})";
    case Code::round: return "roundEven({0})";
    case Code::sqrt: return "sqrt_of({0})";
    case Code::exp: return "exp_of({0})";
    case Code::log: return "log_of({0})";
    case Code::sin: return "wave({0}, 0.0)";
    case Code::cos: return "wave({0}, 0.5)";
    case Code::is_nan: return "Real4(isnan({0}))";
    case Code::add: return "{0} + {1}";
    case Code::subtract: return "{0} - {1}";
    case Code::multiply: return "{0} * {1}";
    case Code::divide: return "quotient({0}, {1})";
    case Code::min: return "min_of({0}, {1})";
    case Code::max: return "max_of({0}, {1})";
    case Code::hypot: return "hypot_of({0}, {1})";
    case Code::atan2: return "atan2_of({0}, {1})";
    case Code::less: return "Real4(lessThan({0}, {1}))";
    case Code::less_equal: return "Real4(lessThanEqual({0}, {1}))";
    case Code::equal: return "Real4(equal({0}, {1}))";
    default: return "mix({1}, {2}, equal({0}, Real4(0)))";
  }
}

Tone tone_of(const Instruction& one) {
  return {.curve = one.code == Code::decode_srgb ? Curve::decode_srgb : Curve::encode_srgb,
          .white = one.value};
}

bool is_curve(Code code) { return code == Code::decode_srgb || code == Code::encode_srgb; }

/// Filters under one border, whose sources are loaded together.
struct Layer {
  Border border;
  std::vector<int> filters = {};
  std::vector<int> sources = {};
};

class Writer {
 public:
  Writer(const Passes& passes, const Pass& pass, bool compute)
      : passes_(passes), program_(passes.program()), pass_(pass), compute_(compute) {
    for (const int index : cone_.instructions) {
      const Instruction& one = program_.instructions[index];
      if (one.code != Code::filter || is_loaded(index)) continue;
      const Border border = program_.filters[one.index].border;
      const auto is_same = [&](const Layer& layer) {
        return layer.border.mode == border.mode && layer.border.value == border.value;
      };
      auto layer = std::ranges::find_if(layers_, is_same);
      if (layer == layers_.end()) layer = layers_.insert(layer, {border});
      layer->filters.push_back(index);
      if (std::ranges::count(layer->sources, one.operands[0]) == 0) layer->sources.push_back(one.operands[0]);
      filters_.push_back(index);
    }
  }

  const Cone& cone() const { return cone_; }

  /// Rows that share no loads gain nothing, and longer blocks may not fit the registers.
  int rows_within(int most_rows, const gl::Capabilities& caps) const {
    const bool shares =
        std::ranges::any_of(filters_, [&](int index) { return filter_of(index).taps.height() > 1; });
    const double longest = caps.software() ? 2000 : caps.budget.code_length / 3;
    int rows = shares ? std::max(most_rows, 1) : 1;
    while (rows > 1 &&
           (registers(rows) > gl::room_for_values(caps, program_.arithmetic) || length(rows) > longest))
      rows /= 2;
    return rows;
  }
  double registers(int rows) const {
    return 4.0 * rows * cone_.filters + 12.0 * static_cast<double>(cone_.images.size());
  }
  double length(int rows) const { return lanes() * rows * (cone_.taps + cone_.arithmetic); }
  /// Of quads or, in a fragment shader, of pixels.
  double loads() const { return loads_; }

  shader::Source write(PassCode& made, int rows, const gl::Capabilities& caps) {
    if (!compute_) code_.line("#extension GL_ARB_gpu_shader5 : enable");
    code_.append(
        "#if __VERSION__ >= 400 || defined(GL_ARB_gpu_shader5)\n#define PRECISE precise\n#else\n#define "
        "PRECISE\n#endif\n");
    code_.define_flag("COMPUTE", compute_);
    code_.define_flag("LOOP_AT_EDGE", compute_ && caps.software());
    code_.line("uniform ivec2 size, origin, whole_size;");
    code_.line("uniform int plane;");
    code_.line("uniform Real hidden_zero;");
    code_.append(shader::embedded("fused/math.glsl"));
    declare(made);
    for (std::size_t i = 0; i < layers_.size(); ++i) write_sources(i);
    write_finish();
    write_block(rows, (gl::room_for_values(caps, program_.arithmetic) - registers(rows)) / 1.5);
    code_.define("GROUP_QUADS", workgroup.width);
    code_.define("GROUP_ROWS", workgroup.height);
    code_.define("BLOCK_ROWS", rows);
    code_.define("LEFT", left_);
    code_.define("RIGHT", right_);
    code_.append(shader::embedded("fused/main.glsl"));
    return {stage(), code_.text()};
  }

 private:
  shader::Stage stage() const { return compute_ ? shader::Stage::compute : shader::Stage::fragment; }
  int lanes() const { return compute_ ? 4 : 1; }
  bool is_loaded(int index) const { return passes_.home_of(index, pass_.level).image >= 0; }
  bool is_table(int image) const {
    return image < std::ssize(program_.inputs) && program_.inputs[image].is_table;
  }
  const program::Filter& filter_of(int index) const {
    return program_.filters[program_.instructions[index].index];
  }

  std::string real(double value) const {
    if (program_.arithmetic == PixelType::f32) value = static_cast<float>(value);
    if (std::isfinite(value)) return fmt::format("Real4({})", shader::literal(value, program_.arithmetic));
    return std::isnan(value) ? "NOT_A_NUMBER" : value > 0 ? "INFINITE" : "-INFINITE";
  }

  void declare(PassCode& made) {
    const Storage storage = compute_ ? Storage::buffer : Storage::texture;
    made.images = pass_.targets;
    made.images.insert(made.images.end(), cone_.images.begin(), cone_.images.end());
    for (int binding = 0; binding < std::ssize(made.images); ++binding) {
      const int image = made.images[binding];
      const std::string name = fmt::format("image{}", image);
      const shader::ImageBinding bound{name, binding, storage, passes_.images()[image].format};
      if (binding < std::ssize(pass_.targets)) {
        access_.writable(bound);
        continue;
      }
      is_table(image) ? access_.readable(bound) : access_.readable_in_quads(bound, true);
      code_.append(
          shader::embedded(is_table(image) ? "fused/table.glsl" : "fused/image.glsl", {{"name", name}}));
    }
    std::set<Code> curves;
    for (const int index : cone_.instructions) {
      const Instruction& one = program_.instructions[index];
      if (is_loaded(index)) continue;
      if (one.code == Code::parameter && made.parameters.insert(one.index).second)
        code_.line("uniform Real parameter{};", one.index);
      if (is_curve(one.code) && curves.insert(one.code).second)
        code_.append(shader::curve_function(tone_of(one)));
      const bool is_transcendental =
          (one.code >= Code::exp && one.code <= Code::cos) || one.code == Code::atan2 || is_curve(one.code);
      if (is_transcendental && program_.arithmetic == PixelType::f64)
        fail<Unsupported>("shaders have no powers, logarithms or angles in float64");
    }
  }

  std::string expression(const Instruction& one) const {
    const auto argument = [&](int place) { return fmt::format("v{}", one.operands[place]); };
    const char axis = one.channel == 0 ? 'x' : 'y';
    switch (one.code) {
      // Compilers take a product with zero for zero, even under `precise`. This uniform is never set.
      case Code::constant: return one.value == 0 ? "Real4(hidden_zero)" : real(one.value);
      case Code::parameter: return fmt::format("Real4(parameter{})", one.index);
      case Code::position:
        return fmt::format("Real4({} + origin.{})", one.channel == 0 ? "columns" : "row", axis);
      case Code::length:
        return one.index < 0 ? fmt::format("Real4(whole_size.{})", axis)
                             : fmt::format("Real4(image{}_shape.{})", one.index, axis);
      case Code::noise:
        return fmt::format("noise_at({}, {}u, columns + origin.x, row + origin.y, plane)", argument(0),
                           one.index);
      case Code::fetch:
        return fmt::format("image{}_fetch({}, {}, {})", one.index, argument(0), argument(1), one.channel);
      case Code::decode_srgb:
      case Code::encode_srgb: {
        const auto curved = [&](char lane) {
          return shader::curve_call(tone_of(one), argument(0) + '.' + lane);
        };
        return fmt::format("Real4({}, {}, {}, {})", curved('x'), curved('y'), curved('z'), curved('w'));
      }
      default: return fmt::format(fmt::runtime(pattern_of(one.code)), argument(0), argument(1), argument(2));
    }
  }

  /// For the pixels at `columns` and `row`. Filters' sums are there already. Gives how many images it loads.
  int write_values(const std::vector<int>& results, std::string_view inside) {
    const Cone cone = passes_.cone_of(results, pass_.level, true);
    for (const int image : cone.images) {
      if (!is_table(image))
        code_.line("Real4 of_image{0}[4]; image{0}_load(columns, row, {1}, of_image{0});", image, inside);
    }
    for (const int index : cone.instructions) {
      const Passes::Home home = passes_.home_of(index, pass_.level);
      if (home.image >= 0) {
        code_.line("Real4 v{} = of_image{}[{}];", index, home.image, home.channel);
      } else if (program_.instructions[index].code != Code::filter) {
        code_.line("PRECISE Real4 v{} = {};", index, expression(program_.instructions[index]));
      }
    }
    return static_cast<int>(cone.images.size());
  }

  void write_sources(std::size_t index) {
    const Layer& layer = layers_[index];
    const std::string rule = access_.border_rule(layer.border.mode);
    code_.open(fmt::format("void sources{}(int x, int y, const bool inside, out Real4 sources[{}])", index,
                           layer.sources.size()));
    code_.line(
        "ivec4 shown = inside ? x + ivec4(0, 1, 2, 3) : ivec4({0}(x, size.x), {0}(x + 1, size.x), {0}(x + 2, "
        "size.x), {0}(x + 3, size.x));",
        rule);
    code_.line("int shown_row = {}(y, size.y), row = max(shown_row, 0);", rule);
    code_.line("ivec4 columns = inside ? shown : max(shown, 0);");
    images_per_layer_.push_back(write_values(layer.sources, "inside"));
    for (std::size_t i = 0; i < layer.sources.size(); ++i) {
      if (layer.border.mode != BorderMode::constant) {
        code_.line("sources[{}] = v{};", i, layer.sources[i]);
      } else {
        code_.line("sources[{}] = mix(v{}, {}, lessThan(shown | shown_row, ivec4(0)));", i, layer.sources[i],
                   real(layer.border.value));
      }
    }
    code_.close();
  }

  void write_finish() {
    std::string sums;
    for (const int index : filters_) sums += fmt::format(", Real4 v{}", index);
    code_.open(fmt::format("void finish(int x, int y{})", sums));
    code_.line("ivec4 columns = {};", compute_ ? "x + ivec4(0, 1, 2, 3)" : "ivec4(x)");
    code_.line("int row = min(y, size.y - 1);");
    images_at_finish_ = write_values(passes_.results_of(pass_), "true");
    for (const int target : pass_.targets) {
      const auto pixel = [&](char lane) {
        std::vector<std::string> values(4, "0");
        std::ranges::transform(passes_.images()[target].channels, values.begin(),
                               [&](int index) { return fmt::format("v{}.{}", index, lane); });
        return fmt::format("Real4({})", fmt::join(values, ", "));
      };
      if (compute_) {
        code_.line("if (y == row) image{}_write_quad(x, y, {}, {}, {}, {});", target, pixel('x'), pixel('y'),
                   pixel('z'), pixel('w'));
      } else {
        code_.line("image{}_write({});", target, pixel('x'));
      }
    }
    code_.close();
  }

  /// What the quad at this offset adds to every sum that it lies under.
  std::vector<std::string> additions_from(const Layer& layer, int row, int first_column, int rows) const {
    std::vector<std::string> additions;
    for (const int index : layer.filters) {
      const program::Filter& filter = filter_of(index);
      const auto source =
          std::ranges::find(layer.sources, program_.instructions[index].operands[0]) - layer.sources.begin();
      for (int pixel = 0; pixel < rows * lanes(); ++pixel) {
        const int y = row - pixel / lanes() + filter.origin.y;
        for (int column = 0; column < 4 && y >= 0 && y < filter.taps.height(); ++column) {
          const int x = first_column + column - pixel % lanes() + filter.origin.x;
          if (x < 0 || x >= filter.taps.width() || filter.taps.at(x, y) == 0) continue;
          const std::string sum =
              fmt::format("sum{}_{}.{}", index, pixel / lanes(), lane_names[pixel % lanes()]);
          const std::string value = fmt::format("quad[{}].{}", source, lane_names[column]);
          additions.push_back(filter.fold == Code::add
                                  ? fmt::format("{} += {} * {};", sum,
                                                shader::literal(filter.taps.at(x, y), program_.arithmetic),
                                                value)
                                  : fmt::format("{} = {}.x;", sum,
                                                fmt::format(fmt::runtime(pattern_of(filter.fold)),
                                                            "Real4(" + sum + ")", "Real4(" + value + ")")));
        }
      }
    }
    return additions;
  }

  /// Each quad of the sources is loaded once. Compilers start all loads of a block at once, even where the
  /// values then spill, so a branch that they cannot see through ends a block when its values fill the
  /// `room`.
  void write_sums(std::size_t layer_index, int rows, double room) {
    const Layer& layer = layers_[layer_index];
    glm::ivec2 reach(0);
    for (const int index : layer.filters) reach = glm::max(reach, filter_of(index).reach());
    double values_per_quad = lanes() * static_cast<double>(layer.sources.size());
    for (const int image : passes_.cone_of(layer.sources, pass_.level).images)
      values_per_quad += lanes() * passes_.images()[image].format.channels / 2.0;
    double values = 0;
    code_.open();
    code_.line("Real4 quad[{}];", layer.sources.size());
    code_.open();
    for (int row = -reach.y; row < rows + reach.y; ++row) {
      for (int column = -round_up(reach.x, 4); column < 4 + reach.x; column += 4) {
        const std::vector<std::string> additions = additions_from(layer, row, column, rows);
        if (additions.empty()) continue;
        if ((values += values_per_quad) > room) {
          values = values_per_quad;
          code_.close();
          code_.open(fmt::format("if (hidden_zero < {}.0)", ++branches_));
        }
        code_.line("sources{}(x + {}, y + {}, inside, quad);", layer_index, column, row);
        for (const std::string& addition : additions) code_.line("{}", addition);
        left_ = std::max(left_, -column);
        right_ = std::max(right_, column);
        loads_ += images_per_layer_[layer_index] * (compute_ ? 1 : 2);
      }
    }
    code_.close();
    code_.close();
  }

  void write_block(int rows, double room) {
    code_.open("void make_block(int x, int y, const bool inside)");
    for (const int index : filters_) {
      const Code fold = filter_of(index).fold;
      const std::string start = real(fold == Code::add ? 0 : fold == Code::max ? -INFINITY : INFINITY);
      for (int output = 0; output < rows; ++output) code_.line("Real4 sum{}_{} = {};", index, output, start);
    }
    for (std::size_t layer = 0; layer < layers_.size(); ++layer) write_sums(layer, rows, room);
    for (int output = 0; output < rows; ++output) {
      std::string sums;
      for (const int index : filters_) sums += fmt::format(", sum{}_{}", index, output);
      code_.line("finish(x, y + {}{});", output, sums);
    }
    loads_ += rows * images_at_finish_;
    code_.close();
  }

  const Passes& passes_;
  const program::Program& program_;
  const Pass& pass_;
  bool compute_;
  Cone cone_ = passes_.cone_of(passes_.results_of(pass_), pass_.level);
  std::vector<Layer> layers_;
  std::vector<int> filters_;

  shader::Code code_ = shader::preamble(stage(), program_.arithmetic);
  shader::ImageAccess access_{code_, program_.arithmetic};
  /// How far beyond its own quad an invocation loads.
  int left_ = 0;
  int right_ = 0;
  int branches_ = 0;
  std::vector<int> images_per_layer_;
  int images_at_finish_ = 0;
  double loads_ = 0;
};

}  // namespace

PassCode::PassCode(const Passes& passes, const Pass& pass, int most_rows, const gl::Capabilities& caps) {
  const bool compute = most_rows > 0;
  Writer writer(passes, pass, compute);
  const int rows = writer.rows_within(most_rows, caps);
  source = writer.write(*this, rows, caps);
  work = {.tile = {4 * workgroup.width, rows * workgroup.height},
          .invocations = static_cast<int>(workgroup.area()),
          .multiply_adds = writer.cone().taps + writer.cone().arithmetic,
          .loads = writer.loads() / (compute ? 4.0 * rows : 1.0),
          .registers = writer.registers(rows),
          // The text is compiled once more for the edges.
          .code_length = 2 * writer.length(rows)};
}

}  // namespace glconv::fused
