#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "glconv/convolution.hpp"

/// Arithmetic and short filters on images of one size, one channel at a time. The reference, the CPU and the
/// shaders all work from this form.
namespace glconv::program {

enum class Code : std::uint8_t {
  // Without arguments.
  constant,
  parameter,  ///< The call's number `index`.
  pixel,      ///< Of the input `index`, here.
  position,   ///< Along the axis `channel`, in the whole image.
  length,     ///< Along the axis `channel`, of the table `index` or, for -1, of the whole image.
  // With one.
  filter,  ///< Program::filters[index].
  noise,   ///< Uniform in [0, 1), from the seed, the position and `index`.
  negate,
  abs,
  floor,
  round,
  sqrt,
  exp,
  log,
  sin,
  cos,
  is_nan,
  decode_srgb,  ///< `value` is white.
  encode_srgb,
  // With two.
  fetch,  ///< Of the table `index`, at a whole column and row. They are clamped, and NaN counts as 0.
  add,
  subtract,
  multiply,
  divide,
  min,
  max,
  hypot,
  atan2,
  less,
  less_equal,
  equal,
  // With three.
  select,
};

constexpr int argument_count(Code code) {
  return code < Code::filter ? 0 : code < Code::fetch ? 1 : code < Code::select ? 2 : 3;
}

struct Instruction {
  Code code = Code::constant;
  /// Earlier instructions.
  std::array<int, 3> operands = {};
  int index = 0;
  int channel = 0;
  double value = 0;

  std::span<const int> arguments() const { return std::span(operands).first(argument_count(code)); }
};

/// sum(x, y) = Σ taps.at(i, j) * source(x + i - origin.x, y + j - origin.y), over the taps that are not zero.
struct Filter {
  /// If it is a pair, its factors may be summed one after the other.
  Kernel taps;
  glm::ivec2 origin{};
  /// It does not wrap.
  Border border;
  /// Or else min or max, of the values under those taps.
  Code fold = Code::add;

  /// How far it reads to either side, with what a border mirrors.
  glm::ivec2 reach() const;
};

struct Input {
  Format format;
  /// A table has a size of its own, and is read by `fetch`.
  bool is_table = false;
};

struct Output {
  Format format;
  /// An instruction for each channel.
  std::vector<int> channels;
};

struct Program {
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  std::vector<Instruction> instructions;
  std::vector<Filter> filters;
  /// f32 or f64.
  PixelType arithmetic = PixelType::f32;

  /// For each instruction, how far around an output pixel its values are needed.
  std::vector<glm::ivec2> halos() const;
  /// Equal for programs that differ only in constants and in weights that are not zero.
  std::string structure() const;
};

/// What may change from run to run.
struct Place {
  /// Where the operands' first pixel lies in the whole image.
  glm::ivec2 origin{};
  Size whole;
  int plane = 0;
  std::vector<double> parameters;
};

/// Whether a number is beyond the range of float32, or is a 32-bit integer that it would round.
bool needs_float64(double number);

/// The index that a border shows at `index`, or -1 for its constant.
int bordered(int index, int length, BorderMode mode);

}  // namespace glconv::program
