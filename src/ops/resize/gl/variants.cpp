#include "ops/resize/gl/variants.hpp"

#include <algorithm>

#include "core/numbers.hpp"
#include "gl/cost.hpp"
#include "gl/store.hpp"
#include "ops/compute_support.hpp"
#include "ops/resize/gl/solver.hpp"
#include "ops/resize/taps.hpp"

namespace glconv::resize {
namespace {

/// The image after the first direction.
Size halfway(const Place& place) {
  return goes_down_first(place) ? Size{place.input.width, place.output.height}
                                : Size{place.output.width, place.input.height};
}

void check_applies(const Spec& spec, const Place& place, Shape shape, const gl::Capabilities& caps) {
  const PixelType real = arithmetic(spec);
  require_shaders(caps, shape.storage, real);
  if (std::max(place.input.width, place.input.height) > accuracy_rule(real).exact_below)
    fail<Unsupported>("its tables cannot count so many pixels");
  if (!suits(shape.form, spec, place)) fail<Unsupported>("the filter is too long for it");
  if (shape.form == Form::tile && tile_bytes(spec, shape.rows) > caps.info.limits.shared_memory_bytes)
    fail<Unsupported>("the tile is beyond the device's shared memory");
  gl::check_fits(caps, shape.storage, place.input, spec.input);
  gl::check_fits(caps, shape.storage, place.output, spec.input.with(spec.output));
  if (shape.form == Form::passes) gl::check_fits(caps, shape.storage, halfway(place), spec.input.with(real));
}

double seconds(const Spec& spec, const Place& place, Shape shape, const gl::Capabilities& caps) {
  const Format real = spec.input.with(arithmetic(spec));
  const Format result = spec.input.with(spec.output);
  const double across_taps = across(spec, place).axis.most_taps();
  const double down_taps = down(spec, place).axis.most_taps();
  // The model takes a source to be as large as its target, so a larger one adds the time to read the rest.
  const auto pass = [&](const gl::Work& work, Size from_size, Format from, Size size, Format to) {
    const auto rest =
        static_cast<double>(std::max<std::int64_t>(from_size.area() - size.area(), 0) * from.pixel_bytes());
    return gl::run_seconds(work, {shape.storage, size, from, to, real.type}, caps) + rest / caps.speed.bytes;
  };
  const auto per_pixel = [&](double taps) {
    return gl::Work{.tile = {32, 8},
                    .invocations = 64,
                    .multiply_adds = taps * real.channels,
                    .loads = 2 * taps + 1,
                    .waits = 4 * taps};
  };
  if (shape.form == Form::direct)
    return pass(per_pixel(across_taps * down_taps), place.input, spec.input, place.output, result);
  if (shape.form == Form::passes) {
    const bool down_first = goes_down_first(place);
    return pass(per_pixel(down_first ? down_taps : across_taps), place.input, spec.input, halfway(place),
                real) +
           pass(per_pixel(down_first ? across_taps : down_taps), halfway(place), real, place.output, result);
  }
  const int width = tile_width(spec, place);
  const double columns = static_cast<double>(place.input.width) / place.output.width + across_taps / width;
  const int turns = ceil_div(static_cast<int>(columns * width / 4 + 1) * shape.rows, tile_invocations);
  return pass({.tile = {width, shape.rows},
               .invocations = tile_invocations,
               .multiply_adds = (columns * down_taps + across_taps) * real.channels,
               .loads = columns * down_taps / 4,
               .shared_moves = (columns + across_taps) * real.channels / 4,
               .weight_loads =
                   (columns * down_taps + across_taps) / 4 + 8.0 * tile_invocations / (width * shape.rows),
               .waits = turns * down_taps,
               .code_length = 600},
              place.input, spec.input, place.output, result);
}

}  // namespace

std::vector<tuner::Variant> shader_variants(gl::Context& context, const Spec& spec, const Place& place) {
  if (spec.input.channels > tuner::most_shader_channels) return tuner::too_many_channels();
  const gl::Capabilities& caps = context.caps();
  std::vector<tuner::Variant> variants;
  const auto add = [&](const std::string& name, Shape shape) {
    try {
      check_applies(spec, place, shape, caps);
      variants.push_back({name, shape.storage, seconds(spec, place, shape, caps),
                          4 * gl::compile_seconds({}, caps),
                          [&context, spec, shape] { return make_shader_solver(context, spec, shape); }});
    } catch (const Unsupported& error) {
      variants.push_back(tuner::unsupported(name, shape.storage, error.what()));
    }
  };
  add("compute/direct", {Form::direct, Storage::buffer});
  add("compute/passes", {Form::passes, Storage::buffer});
  for (const int rows : {2, 4, 8})
    add(fmt::format("compute/tile:rows={}", rows), {Form::tile, Storage::buffer, rows});
  add("fragment/direct", {Form::direct, Storage::texture});
  add("fragment/passes", {Form::passes, Storage::texture});
  return variants;
}

}  // namespace glconv::resize
