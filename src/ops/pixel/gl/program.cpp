#include "ops/pixel/gl/program.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "shader/image_access.hpp"
#include "shader/tone.hpp"

namespace glconv::pixel {
namespace {

int bytes_of(PixelType type) { return static_cast<int>(size_of(type)); }

std::uint32_t byte_mask(int first, int count) { return 0xffffffffU >> (32 - 8 * count) << 8 * first; }

/// Values that keep their type move as bits, so they need no float64 and keep denormals and NaN payloads.
class Writer {
 public:
  Writer(const Spec& spec, int rows)
      : spec_(spec),
        layout_(spec),
        rows_(rows),
        code_(shader::preamble(shader::Stage::compute, spec.arithmetic())),
        access_(code_, spec.arithmetic()) {}

  std::string text() {
    code_.define("RUN", layout_.units());
    code_.define("ROWS", rows_);
    code_.define("GROUP_WIDTH", RunLayout::group.width);
    code_.define("GROUP_HEIGHT", RunLayout::group.height);
    int binding = 0;
    for (std::size_t i = 0; i < spec_.inputs.size(); ++i)
      declare(input_names[i], binding++, spec_.inputs[i], false);
    for (std::size_t i = 0; i < spec_.outputs.size(); ++i)
      declare(output_names[i], binding++, spec_.outputs[i], true);
    if (!spec_.value.empty()) code_.line("uniform ivec2 {};", fmt::join(value_names, ", "));
    if (spec_.tone.scales()) code_.append(shader::embedded("pixel/scale.glsl"));
    code_.append(shader::curve_function(spec_.tone));
    // Writing this function adds the ones that it calls.
    const std::string make = make_function();
    code_.append(make);
    code_.append(shader::embedded("pixel/runs.comp", {{"rows", rows_text()}}));
    return code_.text();
  }

 private:
  void declare(std::string_view name, int binding, Format format, bool written) {
    const int words = layout_.words(format);
    const int per_block = std::gcd(words, 4);
    shader::Code blocks;
    const std::string block = per_block == 1 ? "uint" : fmt::format("uvec{}", per_block);
    for (int i = 0; i < words / per_block; ++i) {
      std::vector<std::string> parts(per_block);
      for (int k = 0; k < per_block; ++k) parts[k] = fmt::format("words[{}]", i * per_block + k);
      if (written) {
        blocks.line("{}_blocks[first + {}u] = {}({});", name, i, block, fmt::join(parts, ", "));
        continue;
      }
      blocks.line("{0} block{1} = {2}_blocks[first + {1}u];", block, i, name);
      for (int k = 0; k < per_block; ++k) blocks.line("{} = block{}.{};", parts[k], i, "xyzw"[k]);
    }
    const char* reader = spec_.shifted ? "pixel/read_shifted.glsl" : "pixel/read_aligned.glsl";
    for (const char* file : {"pixel/operand.glsl", written ? "pixel/write.glsl" : reader}) {
      code_.append(
          shader::embedded(file, {{"name", name},
                                  {"binding", std::to_string(binding)},
                                  {"pixel_bytes", std::to_string(format.pixel_bytes())},
                                  {"unit_bytes", std::to_string(layout_.unit_bytes(format))},
                                  {"words", std::to_string(words)},
                                  {"block", block},
                                  {"per_block", std::to_string(per_block)},
                                  {"word_i", per_block == 1 ? "" : fmt::format("[i % {}]", per_block)},
                                  {"blocks", blocks.text()}}));
    }
  }

  /// make(x, y, in0, ...) writes the outputs' runs.
  std::string make_function() {
    shader::Code make;
    std::string parameters;
    for (std::size_t i = 0; i < spec_.inputs.size(); ++i)
      parameters += fmt::format(", uint {}[{}]", input_names[i], layout_.words(spec_.inputs[i]));
    make.open(fmt::format("void make(int x, int y{})", parameters));
    const int words = layout_.words(spec_.outputs[0]);
    make.line("uint words[{}];", words);
    for (int output = 0; output < std::ssize(spec_.outputs); ++output) {
      for (int word = 0; word < words; ++word) make.line("words[{}] = {};", word, output_word(output, word));
      make.line("{}_write(x, y, words);", output_names[output]);
    }
    make.close();
    return make.text();
  }

  std::string rows_text() const {
    shader::Code loads;
    shader::Code stores;
    for (int row = 0; row < rows_; ++row) {
      std::string arguments;
      for (std::size_t i = 0; i < spec_.inputs.size(); ++i) {
        loads.line("uint {}_{}[{}];", input_names[i], row, layout_.words(spec_.inputs[i]));
        loads.line("{0}_read(x, min(y + {1}, extent.y - 1), {0}_{1});", input_names[i], row);
        arguments += fmt::format(", {}_{}", input_names[i], row);
      }
      stores.line("if (y + {0} < extent.y) make(x, y + {0}{1});", row, arguments);
    }
    return loads.text() + stores.text();
  }

  struct Place {
    int input;
    int value;
  };

  std::string output_word(int output, int word) {
    const int planes = static_cast<int>(std::max(spec_.inputs.size(), spec_.outputs.size()));
    switch (spec_.operation) {
      case Operation::merge: return moved(word, [&](int i) { return Place{i % planes, i / planes}; });
      case Operation::split: return moved(word, [&](int i) { return Place{0, i * planes + output}; });
      case Operation::convert: return converted(0, word);
      case Operation::fill: return filled(word);
      case Operation::masked_fill: return blended(word, filled(word));
      case Operation::masked_copy: break;
    }
    return blended(word, converted(source_input, word));
  }

  /// A word whose values come from these places.
  std::string moved(int word, const std::function<Place(int value)>& place_of) const {
    const int size = bytes_of(spec_.outputs[0].type);
    std::vector<std::string> parts;
    for (int byte = 4 * word; byte < 4 * word + 4; byte += size) {
      const Place place = place_of(byte / size);
      const int from = place.value * size + byte % size;
      std::string source = fmt::format("{}[{}]", input_names[place.input], from / 4);
      if (size >= 4) return source;
      const int shift = 8 * (byte % 4 - from % 4);
      parts.push_back(fmt::format("({} {} {} & {:#x}u)", source, shift < 0 ? ">>" : "<<", std::abs(shift),
                                  byte_mask(byte % 4, size)));
    }
    return fmt::format("{}", fmt::join(parts, " | "));
  }

  std::string converted(int input, int word) {
    const Format from = spec_.inputs[input];
    const PixelType to = spec_.outputs[0].type;
    if (from.type == to && spec_.tone.is_identity()) return fmt::format("{}[{}]", input_names[input], word);
    return access_.encoded(to, word, [&](int index) {
      const std::string value = access_.decoded(from.type, input_names[input], index);
      if (spec_.tone.scales()) return fmt::format("scaled({})", value);
      return index % from.channels == from.color_channels() ? value : shader::curve_call(spec_.tone, value);
    });
  }

  std::string filled(int word) const {
    const int period = std::lcm(static_cast<int>(spec_.outputs[0].pixel_bytes()), 4) / 4;
    return fmt::format("uint({}.{})", value_names[word % period / 2], "xy"[word % period % 2]);
  }

  /// Whether the mask's value has any bit set but a float's sign.
  std::string selects(int pixel) const {
    const PixelType type = spec_.inputs[mask_input].type;
    const int size = std::min(bytes_of(type), 4);
    const int top = (pixel + 1) * bytes_of(type) - size;
    std::uint32_t bits = byte_mask(top % 4, size);
    if (!is_integer(type)) bits &= bits >> 1;
    const std::string_view mask = input_names[mask_input];
    const std::string low_word = type == PixelType::f64 ? fmt::format(" | {}[{}]", mask, 2 * pixel) : "";
    return fmt::format("({}[{}] & {:#x}u{}) != 0u", mask, top / 4, bits, low_word);
  }

  std::string blended(int word, const std::string& selected) {
    const int pixel_bytes = static_cast<int>(spec_.outputs[0].pixel_bytes());
    std::vector<std::string> parts;
    for (int byte = 4 * word; byte < 4 * word + 4;) {
      const int count = std::min(pixel_bytes - byte % pixel_bytes, 4 - byte % 4);
      parts.push_back(
          fmt::format("({} ? {:#x}u : 0u)", selects(byte / pixel_bytes), byte_mask(byte % 4, count)));
      byte += count;
    }
    return fmt::format("({0}) & ({1}) | ({2}) & ~({1})", selected, fmt::join(parts, " | "),
                       converted(kept_input, word));
  }

  const Spec& spec_;
  RunLayout layout_;
  int rows_;
  shader::Code code_;
  shader::ImageAccess access_;
};

}  // namespace

RunLayout::RunLayout(const Spec& spec)
    : by_value_(spec.operation == Operation::convert &&
                (spec.tone.curve == Curve::none || !spec.inputs[0].alpha)) {
  int widest = 0;
  for (const auto* formats : {&spec.inputs, &spec.outputs}) {
    for (const Format format : *formats) {
      widest = std::max(widest, unit_bytes(format));
      units_ = std::max(units_, 4 / std::gcd(unit_bytes(format), 4));
    }
  }
  units_ = std::max(units_, 16 / std::gcd(widest, 16));
}

shader::Source write_program(const Spec& spec, int rows) {
  return {shader::Stage::compute, Writer(spec, rows).text()};
}

}  // namespace glconv::pixel
