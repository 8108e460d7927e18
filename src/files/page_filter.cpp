#include "files/page_filter.hpp"

#include <algorithm>
#include <cmath>

namespace glconv::files {

Pipeline& PageFilter::pipeline_for(const Part& part) {
  // Steps with a reach do not depend on where a pixel is.
  if (!part.lattice || pipeline_.reach()) return pipeline_;
  for (auto& [lattice, pipeline] : on_lattices_) {
    if (lattice == *part.lattice) return pipeline;
  }
  return on_lattices_.emplace_back(*part.lattice, pipeline_.on_lattice(*part.lattice)).second;
}

void PageFilter::run(const io::Page& page, ImageView pixels, MutableView result) {
  for (const Part& part : parts_of(page.meaning(), pixels, result)) {
    Pipeline& pipeline = pipeline_for(part);
    if (pipeline.is_in_linear_light())
      pipeline.linear_light(true,
                            page.full_scale != 0 ? std::optional<double>(page.full_scale) : std::nullopt);
    pipeline(part.input, part.output);
    if (steps_.empty()) steps_ = pipeline.last_run().steps;
  }
  copy_other_layers(page.meaning(), pixels, result);
}

/// What has to be added to a filtered chroma plane so that its neutral value acts as zero. Without it an edge
/// filter, a zero border or an offset would turn the picture green or pink. Null if nothing has to be.
const Image* PageFilter::correction_for(const io::Page& plane) {
  if (!plane.neutral) return nullptr;
  if (pipeline_.is_in_linear_light())
    fail("linear light needs RGB or grey frames, not YUV; pass raw frames of rgb24");
  const auto [known, is_new] = corrections_.try_emplace({*plane.neutral, plane.meaning().mosaic.height});
  Image& correction = known->second;
  if (is_new) {
    Image one({1, 1}, plane.format);
    one.set(0, 0, 0, *plane.neutral);
    correction = Image::uninitialized(result_size(pipeline_, plane.meaning(), plane.size), {PixelType::f32});
    run(plane, Image(ImageView(one.view().data(), plane.size, plane.format, Strides{})), correction);
    const std::span values(correction.view().row<float>(0), correction.size().area());
    const auto neutral = static_cast<float>(*plane.neutral);
    for (float& value : values) value = neutral - value;
    if (std::ranges::none_of(values, [&](float value) { return std::abs(value) > 1e-5F * neutral; }))
      correction = {};
  }
  return correction.size().empty() ? nullptr : &correction;
}

Image PageFilter::operator()(const io::Page& page, ImageView pixels, PixelType type) {
  const Image* correction = correction_for(page);
  Image result = Image::uninitialized(result_size(pipeline_, page.meaning(), pixels.size()),
                                      page.format.with(correction != nullptr ? PixelType::f32 : type));
  run(page, pixels, result);
  if (correction != nullptr) {
    float* const values = result.view().row<float>(0);
    std::transform(values, values + result.size().area(), correction->view().row<float>(0), values,
                   std::plus());
  }
  return result;
}

}  // namespace glconv::files
