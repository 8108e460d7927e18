#include "ops/conv/gl/schedule.hpp"

#include <algorithm>

#include "core/tiling.hpp"

namespace glconv::conv {
namespace {

/// Appends a pass for each slice of `whole`'s stencil. Their sums take turns in `whole.target` and the slot
/// after it, and start from `whole.carry`. Returns where the total ends up.
Slot append_slices(Schedule& schedule, const Pass& whole, const gl::Capabilities& caps) {
  const Stencil& stencil = whole.stencil;
  const Size most = whole.method->largest_stencil(*stencil.spec, caps);
  const auto other = static_cast<Slot>(static_cast<int>(whole.target) + 1);
  std::optional<Slot> carry = whole.carry;
  for_tiles(stencil.size, most, [&](Rect part) {
    Pass slice = whole;
    slice.stencil.size = part.size();
    slice.stencil.origin -= glm::ivec2(part.x, part.y);
    slice.stencil.first_plane = part.z;
    slice.stencil.weight = [weight = stencil.weight, height = stencil.size.height, part](int i, int j) {
      return weight(part.x + i, (part.z + j / part.height) * height + part.y + j % part.height);
    };
    slice.carry = carry;
    slice.target = carry == whole.target ? other : whole.target;
    carry = slice.target;
    schedule.push_back(std::move(slice));
  });
  return schedule.back().target;
}

bool sums_terms(const Pass& last) { return last.method->sums_terms() || last.source != Slot::input; }

bool reaches_a_zero_tap(const SeparableTerm& term, const Kernel& taps) {
  for (int y = 0; !taps.is_pair() && y < taps.height(); ++y) {
    for (int x = 0; x < taps.width(); ++x) {
      if (taps.at(x, y) == 0 && term.column[y] != 0 && term.row[x] != 0) return true;
    }
  }
  return false;
}

}  // namespace

Schedule whole_kernel(const Spec& spec, const MethodPtr& method, const gl::Capabilities& caps) {
  const auto weight = [&taps = spec.taps](int x, int y) {
    return taps.at(x, y % taps.height(), y / taps.height());
  };
  const Stencil stencil{&spec, spec.taps.size(), spec.origin, weight, spec.taps.width() == 1};
  Schedule schedule;
  append_slices(schedule, {method, stencil, Slot::input, Slot::sums_a}, caps);
  schedule.back().target = Slot::output;
  return spec.taps.depth() > 1 ? on_volumes(std::move(schedule)) : schedule;
}

Schedule term_by_term(const Spec& spec, const MethodPtr& along, const MethodPtr& down,
                      const gl::Capabilities& caps) {
  Schedule schedule;
  std::optional<Slot> total;
  for (const SeparableTerm& term : spec.terms) {
    const Stencil row{
        &spec, {spec.taps.width(), 1}, {spec.origin.x, 0}, [&term](int x, int) { return term.row[x]; }};
    const Stencil column{&spec,
                         {1, spec.taps.height()},
                         {0, spec.origin.y},
                         [&term](int, int y) { return term.column[y]; },
                         true};
    const Slot rows = append_slices(schedule, {along, row, Slot::input, Slot::rows_a}, caps);
    total = append_slices(schedule, {down, column, rows, Slot::sums_a, total, term.row}, caps);
  }
  schedule.back().target = Slot::output;
  return schedule;
}

Schedule on_volumes(Schedule schedule) {
  for (Pass& pass : schedule) pass.on_volumes = true;
  return schedule;
}

Format slot_format(const Spec& spec, Slot slot) {
  if (slot == Slot::input) return spec.input;
  return slot == Slot::output ? spec.output : Format{spec.arithmetic, spec.lanes()};
}

Size slot_size(Slot slot, Size input, Size output) {
  if (slot == Slot::input) return input;
  return {output.width, slot == Slot::rows_a || slot == Slot::rows_b ? input.height : output.height,
          output.depth};
}

Size forecast_output(const Spec& spec, Size input) {
  const Size plane = spec.output_size(input);
  return {plane.width, plane.height, input.depth};
}

gl::Workload workload_of(const Pass& pass, Size input) {
  const Spec& spec = *pass.stencil.spec;
  return {pass.method->storage(), slot_size(pass.target, input, forecast_output(spec, input)),
          slot_format(spec, pass.source), slot_format(spec, pass.target), spec.arithmetic};
}

bool needs_repair(const Schedule& schedule) {
  const Spec& spec = *schedule.back().stencil.spec;
  if (!spec.source_may_be_non_finite()) return false;
  // Terms of both signs turn an Inf into a NaN, and one term may reach a weight that was too small to keep.
  if (sums_terms(schedule.back()) && (spec.terms.size() > 1 || reaches_a_zero_tap(spec.terms[0], spec.taps)))
    return true;
  return spec.may_meet_zero_taps() && !std::ranges::all_of(schedule, [&](const Pass& pass) {
           return pass.method->skips_zero_weights(spec);
         });
}

}  // namespace glconv::conv
