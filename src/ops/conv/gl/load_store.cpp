#include "ops/conv/gl/load_store.hpp"

#include <algorithm>

#include "ops/conv/gl/repair.hpp"
#include "ops/conv/missing/parts.hpp"
#include "shader/image_access.hpp"
#include "shader/tone.hpp"

namespace glconv::conv {
namespace {

enum Binding : int { source, target, carry, original, flags };

/// How many lanes the colour mode makes of a pixel.
int mixed_lanes(const Spec& spec) { return spec.lanes() / (spec.summand == Summand::known_pairs ? 2 : 1); }

/// From `pixel` to those lanes, which have this type.
std::string mixed_glsl(const Spec& spec, std::string_view type) {
  if (spec.color == ColorMode::luma) {
    const auto real = [&](double value) { return shader::literal(value, spec.arithmetic); };
    return fmt::format("{} * pixel.x + {} * pixel.y + {} * pixel.z", real(0.3), real(0.59), real(0.11));
  }
  if (spec.color != ColorMode::weighted) return fmt::format("{}(pixel)", type);
  return fmt::format(
      "{}({})", type,
      spec.input.channels == 4 ? "pixel.xyz * pixel.w, pixel.w" : "pixel.x * pixel.y, pixel.y");
}

/// From `pixel` to the lanes that are summed.
std::string lanes_glsl(const Spec& spec) {
  switch (spec.summand) {
    case Summand::known_values: return "known_values(pixel)";
    case Summand::known_flags: return "known_flags(pixel)";
    case Summand::known_pairs: return "Px(known_values(pixel), known_flags(pixel))";
    default: return mixed_glsl(spec, "Px");
  }
}

/// From `sums` to a pixel; one lane goes to every channel.
std::string_view spread_glsl(int lanes) {
  constexpr std::array<std::string_view, 4> spreads = {"Real4(sums)", "Real4(sums, 0, 0)", "Real4(sums, 0)",
                                                       "sums"};
  return spreads[lanes - 1];
}

/// What a constant border has become in the lanes of a scratch image.
std::array<double, 4> filtered_constant(const Spec& spec, std::span<const double> row) {
  std::array<double, 4> lanes{};
  for (int lane = 0; lane < spec.lanes(); ++lane) {
    const bool premultiplied = spec.color == ColorMode::weighted && lane < spec.lanes() - 1;
    const Summand summand = lane < mixed_lanes(spec) ? spec.summand : Summand::known_flags;
    const double value =
        missing::summand_of(summand, spec.border.value * (premultiplied ? spec.border.value : 1));
    for (const double weight : row) lanes[lane] += weight != 0 ? weight * value : 0;
  }
  return lanes;
}

}  // namespace

LoadStore::LoadStore(const Pass& pass, Flags flags)
    : spec_(*pass.stencil.spec),
      storage_(pass.method->storage()),
      source_(pass.source),
      target_(pass.target),
      carry_(pass.carry),
      origin_(pass.stencil.origin),
      first_plane_(pass.stencil.first_plane),
      on_volumes_(pass.on_volumes),
      flags_(flags == Flags::raises && !is_last() ? Flags::none : flags) {
  outside_.fill(spec_.border.value);
  if (source_ != Slot::input) outside_ = filtered_constant(spec_, pass.applied);
}

std::string_view LoadStore::sums_glsl() const {
  if (!reweights()) return spread_glsl(spec_.lanes());
  if (spec_.summand != Summand::known_pairs) return "reweighted(sums, Px(carry_read(x, y)), x, y)";
  return spec_.lanes() == 2 ? "reweighted(sums.x, sums.y, x, y)" : "reweighted(sums.xy, sums.zw, x, y)";
}

shader::Code LoadStore::glsl(bool for_llvmpipe) const {
  const bool compute = storage_ == Storage::buffer;
  shader::Code code =
      shader::preamble(compute ? shader::Stage::compute : shader::Stage::fragment, spec_.arithmetic);
  if (!compute) code.append(shader::embedded("conv/precise.glsl"));
  code.define("Px", shader::vector_type(spec_.arithmetic, spec_.lanes()));
  code.define("LANES", spec_.lanes());
  code.define("ALPHA", spec_.input.channels - 1);
  code.define_flag("WEIGHTED", finishes() && spec_.color == ColorMode::weighted);
  code.define_flag("PASSES_ALPHA", passes_alpha());
  code.define_flag("REWEIGHTS", reweights());
  code.define_flag("KEEPS", reweights() && spec_.missing == Missing::keep);
  code.define_flag("AFFINE", is_affine());
  code.define_flag("LOOP_AT_EDGE", for_llvmpipe);
  code.define_flag("VOLUME", on_volumes_);
  code.define_flag("CARRY", carry_ && carry_ != Slot::known_weights);
  code.define_flag("FLAGS", flags_ == Flags::raises);

  const bool reads_input = source_ == Slot::input || reads_centre();
  const auto on_load =
      shader::define_tone(code, "on_load", reads_input ? spec_.fused.load : Tone(), spec_.input);
  const auto on_store =
      shader::define_tone(code, "on_store", is_last() ? spec_.fused.store : Tone(), spec_.input);

  shader::ImageAccess access(code, spec_.arithmetic);
  const auto read_with_border = [&](std::string_view name, Binding binding, Slot slot) {
    const shader::ImageBinding image{name, binding, storage_, slot_format(spec_, slot)};
    binding == Binding::source ? access.readable_in_quads(image) : access.readable(image);
    access.bordered(image, spec_.border.mode, slot == Slot::input ? on_load : "");
  };
  read_with_border("source", Binding::source, source_);
  if (binds_original()) read_with_border("original", Binding::original, Slot::input);
  if (carry_) access.readable_in_quads({"carry", Binding::carry, storage_, slot_format(spec_, *carry_)});
  access.writable({"target", Binding::target, storage_, slot_format(spec_, target_)});
  if (on_volumes_) {
    const std::string rule = access.border_rule(spec_.border.mode);
    code.append(shader::embedded(
        "conv/planes.glsl",
        {{"rule", rule}, {"constant", spec_.border.mode == BorderMode::constant ? "1" : "0"}}));
  }

  const bool meets_gaps = spec_.reweights() || spec_.summand != Summand::values;
  if (meets_gaps || flags_ != Flags::none) code.append(shader::embedded("conv/non_finite.glsl"));
  if (meets_gaps) {
    code.define("Known", shader::vector_type(spec_.arithmetic, mixed_lanes(spec_)));
    code.append(shader::embedded("conv/known.glsl",
                                 {{"spread", spread_glsl(mixed_lanes(spec_))},
                                  {"lanes", mixed_glsl(spec_, "Known")},
                                  {"whole_pixels", spec_.color == ColorMode::weighted ? "true" : "false"}}));
  }
  code.append(shader::embedded("conv/load.glsl",
                               {{"lanes", source_ == Slot::input ? lanes_glsl(spec_) : "Px(pixel)"}}));
  if (compute) code.append(shader::embedded("conv/load_quad.glsl"));
  if (flags_ != Flags::none) code.append(Repair::flags_glsl(Binding::flags));
  code.append(shader::embedded("conv/finish.glsl", {{"spread", sums_glsl()},
                                                    {"adjust", on_store},
                                                    {"original", binds_original() ? "original" : "source"}}));
  code.append(shader::embedded(compute ? "conv/store_quad.glsl" : "conv/store_fragment.glsl"));
  return code;
}

Surface LoadStore::surface(gl::Context& context, Slot slot, const Operands& operands) const {
  if (slot == Slot::input) return operands.input;
  if (slot == Slot::output) return operands.output;
  if (slot == Slot::known_sums) return operands.known_sums;
  if (slot == Slot::known_weights) return operands.known_weights;
  return context.scratch(static_cast<int>(slot), storage_,
                         slot_size(slot, operands.input.size(), operands.output.size()),
                         slot_format(spec_, slot));
}

// A volume on its side has its planes closer together than its rows.
void LoadStore::bind_image(gl::Launch& launch, std::string_view name, int binding,
                           const Surface& image) const {
  if (!on_volumes_) return launch.image(name, binding, image);
  BufferView view = image.buffer();
  const std::int64_t step = std::min(view.pitch, view.plane_pitch);
  launch.set(fmt::format("{}_steps", name), glm::ivec2(view.pitch / step, view.plane_pitch / step));
  launch.set(fmt::format("{}_depth", name), view.size.depth);
  view.pitch = step;
  launch.image(name, binding, view);
}

Surface LoadStore::bind(gl::Context& context, gl::Launch& launch, const Operands& operands) const {
  // Making a scratch texture disturbs unit 0, so the source is bound after the others exist.
  const Surface target = surface(context, target_, operands);
  if (storage_ == Storage::buffer) bind_image(launch, "target", Binding::target, target);
  if (carry_) bind_image(launch, "carry", Binding::carry, surface(context, *carry_, operands));
  bind_image(launch, "source", Binding::source, surface(context, source_, operands));
  launch.set("origin", origin_ - glm::ivec2(operands.shift));
  if (on_volumes_) {
    launch.set("plane_shift", first_plane_ + operands.shift.z);
    launch.set("first_plane", 0);
  }
  launch.set("source_outside", outside_, spec_.arithmetic);
  if (binds_original()) {
    const double value = spec_.border.value;
    launch.image("original", Binding::original, operands.input);
    launch.set("original_outside", std::array{value, value, value, value}, spec_.arithmetic);
  }
  if (reads_centre()) {
    const glm::ivec2 above_the_image(0, -operands.output.size().height);
    launch.set("alpha_shift", operands.input_is_border ? above_the_image : spec_.anchor - spec_.origin);
  }
  if (reweights()) launch.set("total_weight", {&total_weight_, 1}, spec_.arithmetic);
  if (is_affine()) {
    launch.set("scale", {&spec_.scale, 1}, spec_.arithmetic);
    launch.set("offset", {&spec_.offset, 1}, spec_.arithmetic);
  }
  if (flags_ != Flags::none) launch.storage_buffer(Binding::flags, operands.flags);
  return target;
}

}  // namespace glconv::conv
