#include "files/treatment.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/numbers.hpp"
#include "core/values.hpp"
#include "files/parts.hpp"
#include "files/unfiltered.hpp"
#include "io/opaque.hpp"
#include "io/upkeep.hpp"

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

/// For a page that is not filtered.
void describe_other(io::Page& page, Treatment treatment, bool resizes) {
  const std::string title = title_of(page.meaning());
  if (treatment == Treatment::propagate) {
    page.format.type = arithmetic_type(page.format.type);
    page.history = "propagated as independent errors";
    page.remark(fmt::format("{} was propagated, taking the errors of pixels as independent", title));
  } else if (treatment == Treatment::copy) {
    page.values = io::Values::unchanged;
    page.history = "not filtered";
    page.remark(fmt::format("{} is no picture, and was not filtered{}", title,
                            resizes ? "; each pixel has the nearest value" : ""));
  } else if (page.meaning().role == Role::preview) {
    io::note_preview(page.metadata.remarks);
  } else if (page.meaning().role == Role::uncertainty) {
    page.lose(fmt::format("{}, which can be propagated only through convolutions in a plane", title));
  } else {
    page.lose(fmt::format("{}, which cannot follow the result", title));
  }
}

}  // namespace

Effect::Effect(const Pipeline& given, const FileFilter::Options& options)
    : given_(given), options_(options), steps_(given), without_light_(given) {
  if (given.outputs().size() > 1) {
    fail<InvalidArgument>("a file holds one result, but the pipeline has the outputs {}; keep one",
                          fmt::join(given.outputs(), ", "));
  }
  // What is asked here is about the pixels that are known.
  steps_.missing(Missing::automatic);
  without_light_.linear_light(false).missing(Missing::automatic);
  try {
    study_steps();
    studied_ = given.given_pixel_size();
  } catch (const InvalidArgument&) {
    // The first page gives the pixel size, or else the same error.
  }
}

void Effect::take_settings(const Pages& pages) {
  const Meaning& meaning = pages.front()->meaning();
  // Errors and masks follow their picture, and often have no coordinates of their own.
  if (meaning.role != Role::picture && last_picture_) return;
  settings_ = Settings::of(pages, given_);
  PixelSize size = settings_.pixel_size;
  if (studied_ == size && !has_lattices(meaning)) return;
  try {
    steps_.pixel_size(size);
    if (has_lattices(meaning) && steps_.reach())
      steps_.pixel_size(size = settings_.pixel_size_on_lattices(meaning));
    without_light_.pixel_size(size);
    if (studied_ != size) study_steps();
  } catch (const InvalidArgument& error) {
    fail<InvalidArgument>("{}: {}", pages.front()->metadata.source.string(), error.what());
  }
  studied_ = size;
}

/// Either reading of an array gives the same result, unless that depends on a pixel's neighbours.
void Effect::check_axes(const Pages& pages) const {
  const auto unclear = std::ranges::find(pages, true, &io::Page::may_be_volume);
  if (unclear == pages.end()) return;
  std::vector<Layout> inputs = Part().layouts_of(pages);
  const Size size = inputs.front().size;
  const auto is_one_pixel = [](const Need& need) { return need.rect.size().area() == 1; };
  if (steps_.output_layouts(inputs).front().size == size &&
      std::ranges::all_of(steps_.needs({size.width / 2, size.height / 2, 1, 1}, inputs), is_one_pixel))
    return;
  const io::Page& page = **unclear;
  fail<UnclearAxes>(
      "the array in '{}', of {}x{}x{}, may be a volume or an image of {} channels; name its axes, zyx or yxc",
      page.metadata.source.string(), page.size.height, page.size.width, page.format.channels,
      page.format.channels);
}

void Effect::study_steps() {
  linear_ = steps_.linear_steps();
  if (steps_.spans_planes()) linear_.reset();
  values_ = io::Values::changed;
  history_ = linear_ ? "" : "filtered";
  if (!linear_) return;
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

Effect::Geometry Effect::geometry_of(const Pages& pages, Treatment treatment) {
  const std::vector<Part> parts = parts_of(*pages.front());
  const std::vector<Layout> inputs = (parts.empty() ? Part() : parts.front()).layouts_of(pages);
  // A mask follows its picture, and may lack the channels that the steps ask for.
  const Size own = inputs.front().size;
  if (treatment != Treatment::filter && last_picture_ && last_picture_->input.plane() == own.plane()) {
    Geometry same = *last_picture_;
    if (own.depth != same.input.depth) same.size.depth = own.depth;
    return same;
  }
  Geometry geometry{inputs.front().size, steps_.output_layouts(inputs).front().size,
                    without_light_.lineage(inputs)};
  if (treatment == Treatment::filter) last_picture_ = geometry;
  return geometry;
}

Size Effect::size_on_lattices(const io::Page& page, const Geometry& geometry) const {
  const Size cell = page.meaning().mosaic;
  const std::optional<Placement>& placement = geometry.lineage.placement;
  if (placement ? placement->resizes() : geometry.size != geometry.input) {
    // Resized one by one, the colours or fields would no longer lie where the pattern says.
    if (cell.area() > 1)
      fail("a Bayer mosaic or interlaced video cannot be resized; demosaic or deinterlace it first");
    if (!placement) fail("subsampled chroma cannot follow a result of {}", to_string(geometry.size));
    const Size chroma = page.meaning().subsampling;
    return {ceil_div(geometry.size.width, chroma.width), ceil_div(geometry.size.height, chroma.height)};
  }
  // Maps fit only the whole picture, and kernels have to fit the smallest lattice.
  if (steps_.reach())
    steps_.output_size(
        {std::max(page.size.width / cell.width, 1), std::max(page.size.height / cell.height, 1)});
  const Size size{page.size.width + (geometry.size.width - geometry.input.width) * cell.width,
                  page.size.height + (geometry.size.height - geometry.input.height) * cell.height};
  if (size.empty()) fail("the valid result is empty: the kernel does not fit inside each colour or field");
  if (size != page.size && (page.size.width < cell.width || page.size.height < cell.height))
    fail("an image of {} lacks some of its colours or fields, so it cannot change size",
         to_string(page.size));
  return size;
}

Format Effect::format_of(const Pages& pages) const {
  const io::Page& page = *pages.front();
  Format format = page.format;
  for (const Part& part : parts_of(page)) {
    const std::vector<Layout> inputs = part.layouts_of(pages);
    const Format result = steps_.output_layouts(inputs).front().format;
    const bool keeps_channels = result.with(page.format.type) == inputs.front().format;
    if (!keeps_channels && (part.channels || page.planes > 1 || page.meaning().mosaic.area() > 1)) {
      fail("the steps turn {} into {}, but {} has to keep its channels", to_string(inputs.front().format),
           to_string(result),
           part.channels     ? "a layer"
           : page.planes > 1 ? "a plane of YUV video"
                             : "a mosaic or a field");
    }
    if (!part.channels) return result;
    if (result.type != page.format.type) format.type = result.type;
  }
  return format;
}

void Effect::describe_picture(PagePlan& plan, const Lineage& lineage) const {
  io::Page& result = plan.result;
  if (!lineage.placement && has_unfiltered_layers(result.meaning()))
    fail("its channels of depth, masks or flags cannot follow a warp or a statistic");
  io::change_format(result, format_of(plan.pages));
  result.values = values_;
  result.metadata.gain = linear_ ? gain_ : lineage.keeps_levels ? std::optional(1.0) : std::nullopt;
  if (options_.gain) result.metadata.gain = options_.gain;
  result.history = options_.history.empty() ? history_ : options_.history;
  const auto has_marks = [](const auto& page) { return page->metadata.missing.has_value(); };
  if (!result.metadata.missing && std::ranges::any_of(plan.pages, has_marks))
    result.metadata.missing = Metadata::Marks();
  for (const std::string& note : notes_on_further_inputs(plan.pages)) result.remark(note);
  if (result.neutral && !result.metadata.gain)
    result.remark(
        "the steps ran on Y, U and V apart, with chroma about its neutral value; raw frames of rgb24 give "
        "them colours");
  if (!lineage.placement) io::forget_positions(result);
  plan.goes_in_bands = !lineage.takes_whole_images && !result.neutral && !has_lattices(result.meaning());
}

PagePlan Effect::plan_for(Pages pages) {
  take_settings(pages);
  check_axes(pages);
  PagePlan plan{.pages = std::move(pages), .settings = settings_};
  const io::Page& page = plan.page();
  io::Page& result = plan.result = page;
  result.source_type = page.format.type;
  plan.treatment = treatment_of(page);
  if (plan.treatment != Treatment::leave_out &&
      (plan.treatment != Treatment::copy || page.meaning().on_picture_grid)) {
    const Geometry geometry = geometry_of(plan.pages, plan.treatment);
    const std::optional<Placement>& placement = geometry.lineage.placement;
    const bool is_plain = !has_lattices(page.meaning());
    result.size = is_plain ? geometry.size : size_on_lattices(page, geometry);
    if (placement && (is_plain || placement->resizes())) result.metadata.placement = placement;
    if (plan.treatment == Treatment::filter) describe_picture(plan, geometry.lineage);
    if (plan.treatment == Treatment::copy && !placement) plan.treatment = Treatment::leave_out;
  }
  if (plan.treatment == Treatment::propagate) plan.linear_steps = *linear_;
  if (plan.treatment != Treatment::filter) describe_other(result, plan.treatment, plan.placement().resizes());
  for (const Layer& layer : page.meaning().layers) {
    if (!is_filtered(layer))
      result.remark(
          fmt::format("channels of {} are no picture, and were not filtered", to_string(layer.role)));
  }
  return plan;
}

}  // namespace glconv::files
