#include "files/page_filter.hpp"

#include <algorithm>
#include <cmath>

#include "core/values.hpp"
#include "files/unfiltered.hpp"

namespace glconv::files {
namespace {

std::vector<Source> sources_of(const Pages& pages, const Part& part, std::span<const ImageView> pixels) {
  std::vector<Source> sources;
  for (const ImageView image : pixels) sources.emplace_back(part.of_input(pages, sources.size(), image));
  return sources;
}

/// Whether integers came as floats, for the sake of their missing pixels.
bool is_widened(const Pages& pages, std::span<const Need> needs, std::span<const ImageView> pixels) {
  for (std::size_t i = 0; i < needs.size(); ++i) {
    if (pixels[i].type() != pages[needs[i].input]->format.type) return true;
  }
  return false;
}

/// In floats, white is 1.
void check_white_is_given(const Pipeline& pipeline) {
  const std::string text = pipeline.text();
  for (std::size_t at = 0; (at = text.find("code_srgb(", at)) != text.npos; ++at) {
    int depth = 0;
    bool has_white = false;
    for (std::size_t i = text.find('(', at); i < text.size() && (depth > 0 || text[i] == '('); ++i) {
      depth += text[i] == '(' ? 1 : text[i] == ')' ? -1 : 0;
      has_white = has_white || (depth == 1 && text[i] == ',');
    }
    if (!has_white)
      fail("with missing pixels among integers, decode_srgb and encode_srgb have to be given white");
  }
}

/// In a stack with a time axis, the channels and planes of one time are one frame.
SeriesFrame frame_of(const io::Page& page, int first_plane) {
  const auto time = std::ranges::find(page.meaning().axes, Axis::Kind::time, &Axis::kind);
  if (time == page.meaning().axes.end()) return {first_plane, page.frame_seconds};
  const double unit = time->unit == "s" || time->unit == "sec" ? 1 : time->unit == "ms" ? 1e-3 : 0;
  return {time->index, time->spacing * unit};
}

}  // namespace

void PageFilter::start_frame(Pipeline& pipeline, const io::Page& page, int first_plane) {
  pipeline.first_plane(first_plane);
  frame_ = frame_of(page, first_plane);
  if (before_frame_) before_frame_(pipeline, frame_);
}

Pipeline& PageFilter::on_lattice(const Pages& pages, const Part& part) {
  std::vector<Size> others;
  for (const Layout& layout : part.layouts_of(pages)) others.push_back(layout.size);
  others.erase(others.begin());
  for (OnLattice& known : on_lattices_) {
    if (known.lattice == *part.lattice && known.others == others) return known.pipeline;
  }
  on_lattices_.push_back({*part.lattice, others, pipeline_.on_lattice(*part.lattice, others)});
  return on_lattices_.back().pipeline;
}

Pipeline& PageFilter::pipeline_for(const Pages& pages, const Settings& settings, const Part& part,
                                   bool is_widened) {
  const io::Page& page = *pages.front();
  // Steps with a reach do not depend on where a pixel is.
  pipeline_.pixel_size(settings.pixel_size_on_lattices(page.meaning()));
  const bool is_moved = part.lattice && !pipeline_.reach();
  if (is_moved) pipeline_.pixel_size(settings.pixel_size);
  Pipeline& pipeline = is_moved ? on_lattice(pages, part).pixel_size(settings.pixel_size) : pipeline_;
  pipeline.missing(settings.missing).on_progress({});
  if (pipeline.is_in_linear_light()) {
    if (page.neutral) fail("linear light needs RGB or grey frames, not YUV; pass raw frames of rgb24");
    const PixelType type = page.format.type;
    const double white = page.full_scale != 0 ? page.full_scale : is_integer(type) ? highest_value(type) : 1;
    pipeline.linear_light(true, white);
  }
  if (is_widened && !std::exchange(checked_white_, true)) check_white_is_given(pipeline);
  return pipeline;
}

void PageFilter::run(const Band& band, std::span<const ImageView> pixels, MutableView result,
                     const std::function<void(double)>& progress) {
  const Pages& pages = band.plan->pages;
  const std::vector<Part> parts = parts_of(*pages.front());
  for (const Part& part : parts) {
    Pipeline& pipeline =
        pipeline_for(pages, band.plan->settings, part, is_widened(pages, band.needs, pixels));
    start_frame(pipeline, *pages.front(), band.first_plane);
    if (progress) {
      pipeline.on_progress([&](double done) {
        progress((static_cast<double>(&part - parts.data()) + done) / static_cast<double>(parts.size()));
      });
    }
    const MutableView output = part.of_result(pages.front()->meaning(), result);
    if (band.stands_alone) {
      pipeline.run(sources_of(pages, part, pixels), std::array{Target(output)});
    } else {
      std::vector<ImageView> needed;
      std::vector<Layout> layouts = part.layouts_of(pages);
      for (const Need& need : band.needs) {
        needed.push_back(part.of_input(pages, need.input, pixels[needed.size()]));
        layouts[need.input].format.type = needed.back().type();
      }
      pipeline.run_region(band.region, layouts, needed, {&output, 1});
    }
    if (steps_.empty()) steps_ = pipeline.last_run().steps;
  }
}

/// What has to be added to a filtered chroma plane so that its neutral value acts as zero. Without it an edge
/// filter, a zero border or an offset would turn the picture green or pink. Null if nothing has to be.
const Image* PageFilter::correction_for(const Band& plane) {
  const Pages& pages = plane.plan->pages;
  const io::Page& first = *pages.front();
  if (!first.neutral) return nullptr;
  const auto [known, is_new] = corrections_.try_emplace({*first.neutral, first.meaning().mosaic.height});
  Image& correction = known->second;
  // A further input that is no chroma goes into it, and may change from frame to frame. So do noise
  // and parameters.
  if (is_new || pipeline_.depends_on_plane() || (before_frame_ && !correction.size().empty()) ||
      !std::ranges::all_of(pages, [](const auto& page) { return page->neutral.has_value(); })) {
    std::vector<ImageView> pixels = plane.pixels;
    std::vector<Image> neutrals(pages.size());
    for (std::size_t i = 0; i < pages.size(); ++i) {
      if (!pages[i]->neutral) continue;
      Image one({1, 1}, pages[i]->format);
      one.set(0, 0, 0, *pages[i]->neutral);
      pixels[i] = neutrals[i] = Image(ImageView(one.view().data(), pages[i]->size, one.format(), Strides{}));
    }
    correction = Image::uninitialized(plane.region.size(), {PixelType::f32});
    run(plane, pixels, correction);
    const std::span values(correction.view().row<float>(0), correction.size().area());
    const auto neutral = static_cast<float>(*first.neutral);
    for (float& value : values) value = neutral - value;
    if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
      fail(
          "these steps give no number for a flat grey, so they cannot filter chroma; pass raw frames of "
          "rgb24");
    if (std::ranges::none_of(values, [&](float value) { return std::abs(value) > 1e-5F * neutral; }))
      correction = {};
  }
  return correction.size().empty() ? nullptr : &correction;
}

Image PageFilter::operator()(const Band& band, PixelType type, const std::function<void(double)>& progress) {
  const PagePlan& plan = *band.plan;
  if (is_widened(plan.pages, band.needs, band.pixels) && is_integer(type)) type = arithmetic_type(type);
  const Image* correction = correction_for(band);
  Image result = Image::uninitialized(band.computed.size(),
                                      plan.result.format.with(correction != nullptr ? PixelType::f32 : type));
  run(band, band.pixels, result, progress);
  for (const Layer& layer : plan.page().meaning().layers) {
    if (!is_filtered(layer))
      copy_nearest(*band.unfiltered.pixels, band.unfiltered.first, layer, plan.placement(), band.computed.y,
                   result);
  }
  if (correction != nullptr) {
    float* const values = result.view().row<float>(0);
    std::transform(values, values + result.size().area(), correction->view().row<float>(0), values,
                   std::plus());
  }
  return result;
}

std::vector<Image> PageFilter::measure(const Pages& pages, const Settings& settings, const Part& part,
                                       std::span<const ImageView> pixels, int first_plane) {
  Pipeline& pipeline = pipeline_for(pages, settings, part, is_widened(pages, whole_of(pages), pixels));
  start_frame(pipeline, *pages.front(), first_plane);
  for (const Layout& output : pipeline_.output_layouts(part.layouts_of(pages))) {
    if (output.size.area() > 1) {
      fail<InvalidArgument>("the result is an image of {}, not a statistic such as mean(in)",
                            to_string(output.size));
    }
  }
  std::vector<Image> values = pipeline.run(sources_of(pages, part, pixels));
  if (steps_.empty()) steps_ = pipeline.last_run().steps;
  return values;
}

}  // namespace glconv::files
