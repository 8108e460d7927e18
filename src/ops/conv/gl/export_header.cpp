#include "ops/conv/gl/export_header.hpp"

#include <array>
#include <set>

#include <fmt/format.h>

#include "core/text.hpp"
#include "shader/tokens.hpp"

namespace glconv::conv {
namespace {

constexpr std::string_view fragment_launch =
    R"(Attach the target to a framebuffer, set the viewport to its size, turn blending off, and draw three
vertices (GL_TRIANGLES, from a vertex array without attributes) with the vertex shader below. Point each sampler
at its texture, which has to be complete: GL_NEAREST will do. Row 0 of a texture is the image's top row.
)";

constexpr std::string_view compute_launch =
    R"(Images are storage buffers of interleaved values, top row first, each row padded to a multiple of 4 pixels.
For each one that a pass binds, set uniform ivec4 NAME_shape to (width, height, bytes per row, 0). Dispatch
enough workgroups to cover the target, and call glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT) between passes.
)";

std::string commented(std::string_view text, std::string_view indent = "") {
  std::string comment;
  for (const std::string_view line : shader::lines_of(text)) {
    comment += line.empty() ? "//\n" : fmt::format("// {}{}\n", indent, line);
  }
  return comment;
}

std::string_view name_of(Slot slot) {
  constexpr std::array<std::string_view, 6> names = {"input",  "output", "rows_a",
                                                     "rows_b", "sums_a", "sums_b"};
  return names[static_cast<std::size_t>(slot)];
}

std::string texture_format_name(Format format) {
  constexpr std::array<std::string_view, 4> layouts = {"R", "RG", "RGBA", "RGBA"};
  constexpr std::array<std::string_view, 6> types = {"8", "16", "16I", "32I", "16F", "32F"};
  return fmt::format("GL_{}{}", layouts[format.channels - 1], types[static_cast<std::size_t>(format.type)]);
}

std::string image_list(const Schedule& schedule, Dialect dialect) {
  const Spec& spec = *schedule.front().stencil.spec;
  std::set<Slot> slots{Slot::input};
  for (const Pass& pass : schedule) slots.insert(pass.target);
  std::string text = "Images, for an input of W x H pixels:\n";
  for (const Slot slot : slots) {
    const Size input = spec.taps.size();
    const Size size = slot_size(slot, input, spec.output_size(input));
    const auto side = [](char name, int growth) {
      return growth == 0 ? std::string{name} : fmt::format("{}{:+}", name, growth);
    };
    const Format format = slot_format(spec, slot);
    text += fmt::format("  image {}: {} x {}, {}{}\n", name_of(slot), side('W', size.width - input.width),
                        side('H', size.height - input.height), to_string(format),
                        dialect == Dialect::glsl430 ? "" : ", " + texture_format_name(format));
  }
  if (dialect != Dialect::glsl430 && spec.input.type == PixelType::f32 &&
      spec.output.type == PixelType::f32) {
    text +=
        "The input and output may also be normalized textures such as GL_RGBA8; values then run from 0 to "
        "1.\n";
  }
  if (dialect == Dialect::es300) {
    text += "Float targets need EXT_color_buffer_float, and u16 textures EXT_texture_norm16.\n";
  }
  return text;
}

std::string weight_list(const Pass& pass, const gl::Capabilities& caps) {
  const PixelType arithmetic = pass.stencil.spec->arithmetic;
  PassCode code = pass.method->write(pass.stencil, caps);
  std::string text = "  weights: ";
  switch (code.weights_in) {
    case WeightsIn::storage_buffer:  // Only the repair has one, and that is not exported.
    case WeightsIn::text: return text + "in the code\n";
    case WeightsIn::uniform_array: text += "uniform array"; break;
    case WeightsIn::texture: text += fmt::format("sampler, {} GL_R32F", to_string(pass.stencil.size)); break;
    case WeightsIn::uniform_block:
      code.weights.resize(round_up<std::size_t>(code.weights.size(), 4));
      text += "uniform buffer at binding 0";
  }
  text += fmt::format(", holding these {} values of {}:", code.weights.size(), to_string(arithmetic));
  constexpr std::size_t per_line = 6;
  for (std::size_t i = 0; i < code.weights.size(); ++i) {
    text += fmt::format("{}{},", i % per_line == 0 ? "\n    " : " ",
                        trim(shader::literal(code.weights[i], arithmetic), "lf"));
  }
  return text + "\n";
}

/// Where the code finds an image.
std::string binding_of(std::string_view image, std::string_view code) {
  const std::size_t buffer = code.find(fmt::format("buffer {}_as_", image));
  if (buffer == code.npos) return image == "target" ? "colour attachment 0" : "sampler";
  const std::string_view binding = code.substr(code.rfind("binding = ", buffer));
  return fmt::format("storage buffer at {}", binding.substr(0, binding.find(')')));
}

}  // namespace

std::string schedule_comment(const Schedule& schedule, std::string_view variant, Dialect dialect) {
  const Spec& spec = *schedule.front().stencil.spec;
  std::string text =
      fmt::format("Convolution by a {} kernel, written by glconv: variant {}, border {}, color {}.\n",
                  to_string(spec.taps.size()), variant, to_string(spec.border), to_string(spec.color));
  if (schedule.size() > 1) {
    text +=
        fmt::format("It takes {} shaders, run in order. Each starts at a version line.\n", schedule.size());
  }
  if (needs_repair(schedule))
    text += "A NaN or an Inf in the input may spread to pixels where its weight is zero.\n";
  text += "\n" + image_list(schedule, dialect) + "\n";
  if (dialect == Dialect::glsl430) return commented(text.append(compute_launch) + "\n");
  return commented(text.append(fragment_launch)) + "// It takes the same version line as this shader.\n" +
         commented(shader::embedded("cover.vert") + "\n", "  ");
}

std::string pass_comment(const Schedule& schedule, std::size_t index, std::string_view code,
                         const gl::Capabilities& caps) {
  const Pass& pass = schedule[index];
  std::string text = fmt::format("Pass {} of {}:\n", index + 1, schedule.size());
  const auto list = [&](std::string_view image, Slot slot) {
    text += fmt::format("  bind {}: {}, {}\n", image, name_of(slot), binding_of(image, code));
  };
  list("source", pass.source);
  if (code.find("original_read") != code.npos) list("original", Slot::input);
  if (pass.carry) list("carry", *pass.carry);
  list("target", pass.target);
  if (pass.method->storage() == Storage::buffer) {
    text +=
        fmt::format("  workgroup: covers {} pixels\n", to_string(pass.method->work(pass.stencil, caps).tile));
  }
  return commented(text + weight_list(pass, caps));
}

}  // namespace glconv::conv
