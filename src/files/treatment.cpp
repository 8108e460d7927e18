#include "files/treatment.hpp"

#include <algorithm>
#include <cmath>

#include "core/values.hpp"
#include "files/parts.hpp"
#include "io/opaque.hpp"

namespace glconv::files {
namespace {

/// Whether its one weight is 1, and no constant can come in at the border.
bool only_moves(const LinearStep& step) {
  const bool meets_constant = step.border.mode == BorderMode::constant && step.taps.size().area() > 1;
  if (step.offset != 0 || step.mixes_channels || meets_constant || step.taps.abs_sum() != 1) return false;
  return std::ranges::count(step.taps.weights(), 1.0) == 1;
}

/// Without the rounding of its weights, so that a blur leaves a calibration exactly as it is.
double gain_of(const LinearStep& step) {
  const double sum = step.taps.sum();
  return std::abs(sum - std::round(sum)) <= 1e-9 * step.taps.abs_sum() ? std::round(sum) + 0.0 : sum;
}

/// Whether no result can exceed the largest input.
bool only_averages(const LinearStep& step) {
  const bool meets_constant = step.border.mode == BorderMode::constant && step.border.value != 0;
  return gain_of(step) == 1 && step.taps.abs_sum() <= 1 + 1e-9 && step.offset == 0 && !meets_constant;
}

std::string title_of(const Meaning& meaning) {
  const std::string_view role = to_string(meaning.role);
  return meaning.name.empty() ? fmt::format("its {}", role) : fmt::format("{} ({})", meaning.name, role);
}

}  // namespace

Effect::Effect(const Pipeline& steps) : steps_(steps), linear_(steps.linear_steps()) {
  if (!linear_) {
    // The other steps that stay within any range are blurs.
    const auto keeps = [&](PixelType type) { return steps.output_format({type}).type == type; };
    if (keeps(PixelType::u8) && keeps(PixelType::u16)) gain_ = 1;
    history_ = "filtered";
    return;
  }
  if (std::ranges::all_of(*linear_, only_averages)) values_ = io::Values::within_range;
  if (std::ranges::all_of(*linear_, only_moves)) values_ = io::Values::unchanged;
  gain_ = 1;
  for (const LinearStep& step : *linear_) {
    *gain_ *= gain_of(step);
    history_ += fmt::format("{} a {} kernel of sum {:.6g}", history_.empty() ? "filtered by" : ", then",
                            to_string(step.taps.size()), gain_of(step));
    if (step.offset != 0) history_ += fmt::format(", plus {:.6g}", step.offset);
  }
}

Treatment Effect::treatment_of(const io::Page& page) const {
  switch (page.meaning().role) {
    case Role::picture: return Treatment::filter;
    case Role::uncertainty:
      // Where values only move, their uncertainties move with them.
      return keeps_values() ? Treatment::filter : linear_ ? Treatment::propagate : Treatment::leave_out;
    case Role::preview: return Treatment::leave_out;
    default: return Treatment::copy;
  }
}

Size Effect::size_of(const io::Page& page) const {
  const Treatment treatment = treatment_of(page);
  const bool stays =
      treatment == Treatment::leave_out || (treatment == Treatment::copy && !page.meaning().on_picture_grid);
  return stays ? page.size : result_size(steps_, page.meaning(), page.size);
}

std::optional<Reach> Effect::reach_on(const io::Page& page) const {
  const bool is_plain =
      treatment_of(page) == Treatment::filter && !page.neutral && page.meaning().mosaic.area() == 1;
  return is_plain ? steps_.reach() : std::nullopt;
}

io::Page Effect::result_of(io::Page page) const {
  const Treatment treatment = treatment_of(page);
  const PixelType type = page.format.type;
  page.size = size_of(page);
  page.source_type = type;
  if (treatment == Treatment::filter) {
    page.format = steps_.output_format(page.format);
    page.values = values_;
    page.metadata.gain = gain_;
    page.history = history_;
  } else if (treatment == Treatment::propagate) {
    page.format.type = arithmetic_type(type);
    page.history = "propagated as independent errors";
    page.remark(fmt::format("{} was propagated, taking the errors of pixels as independent",
                            title_of(page.meaning())));
  } else if (treatment == Treatment::copy) {
    page.values = io::Values::unchanged;
    page.history = "not filtered";
    page.remark(fmt::format("{} is no picture, and was not filtered", title_of(page.meaning())));
  } else if (page.meaning().role == Role::preview) {
    io::note_preview(page.metadata.remarks);
  } else {
    page.lose(fmt::format("{}, which can be propagated only through convolutions", title_of(page.meaning())));
  }
  for (const Layer& layer : page.meaning().layers) {
    if (layer.role != Role::picture && layer.role != Role::alpha)
      page.remark(fmt::format("channels of {} are no picture, and were not filtered", to_string(layer.role)));
  }
  return page;
}

}  // namespace glconv::files
