#include "files/page_filter.hpp"

#include <algorithm>
#include <cmath>

#include "files/unfiltered.hpp"

namespace glconv::files {
namespace {

std::vector<Source> sources_of(const Pages& pages, const Part& part, std::span<const ImageView> pixels) {
  std::vector<Source> sources;
  for (const ImageView image : pixels) sources.emplace_back(part.of_input(pages, sources.size(), image));
  return sources;
}

}  // namespace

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

Pipeline& PageFilter::pipeline_for(const Pages& pages, const Part& part) {
  // Steps with a reach do not depend on where a pixel is.
  Pipeline& pipeline = !part.lattice || pipeline_.reach() ? pipeline_ : on_lattice(pages, part);
  if (!pipeline.is_in_linear_light()) return pipeline;
  const io::Page& page = *pages.front();
  if (page.neutral) fail("linear light needs RGB or grey frames, not YUV; pass raw frames of rgb24");
  return pipeline.linear_light(true,
                               page.full_scale != 0 ? std::optional<double>(page.full_scale) : std::nullopt);
}

void PageFilter::run(const Band& band, std::span<const ImageView> pixels, MutableView result) {
  const Pages& pages = band.plan->pages;
  for (const Part& part : parts_of(*pages.front())) {
    Pipeline& pipeline = pipeline_for(pages, part);
    const MutableView output = part.of_result(pages.front()->meaning(), result);
    if (band.stands_alone) {
      pipeline.run(sources_of(pages, part, pixels), std::array{Target(output)});
    } else {
      std::vector<ImageView> needed;
      for (const Need& need : band.needs)
        needed.push_back(part.of_input(pages, need.input, pixels[needed.size()]));
      pipeline.run_region(band.region, part.layouts_of(pages), needed, {&output, 1});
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
  // A further input that is no chroma goes into it, and may change from frame to frame.
  if (is_new || !std::ranges::all_of(pages, [](const auto& page) { return page->neutral.has_value(); })) {
    std::vector<ImageView> pixels = plane.pixels();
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

Image PageFilter::operator()(const Band& band, PixelType type) {
  const PagePlan& plan = *band.plan;
  const Image* correction = correction_for(band);
  Image result = Image::uninitialized(band.computed.size(),
                                      plan.result.format.with(correction != nullptr ? PixelType::f32 : type));
  run(band, band.pixels(), result);
  for (const Layer& layer : plan.page().meaning().layers) {
    if (!is_filtered(layer)) copy_nearest(band.unfiltered, layer, plan.placement(), band.computed.y, result);
  }
  if (correction != nullptr) {
    float* const values = result.view().row<float>(0);
    std::transform(values, values + result.size().area(), correction->view().row<float>(0), values,
                   std::plus());
  }
  return result;
}

std::vector<Image> PageFilter::measure(const Pages& pages, const Part& part,
                                       std::span<const ImageView> pixels) {
  for (const Layout& output : pipeline_.output_layouts(part.layouts_of(pages))) {
    if (output.size.area() > 1) {
      fail<InvalidArgument>("the result is an image of {}, not a statistic such as mean(in)",
                            to_string(output.size));
    }
  }
  Pipeline& pipeline = pipeline_for(pages, part);
  std::vector<Image> values = pipeline.run(sources_of(pages, part, pixels));
  if (steps_.empty()) steps_ = pipeline.last_run().steps;
  return values;
}

}  // namespace glconv::files
