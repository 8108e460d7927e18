#include "ops/per_pixel.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "gl/cost.hpp"
#include "gl/store.hpp"
#include "ops/compute_support.hpp"

namespace glconv::per_pixel {
namespace {

constexpr Size tile{32, 8};

gl::Work work_of(double loads) {
  return {.tile = tile,
          .invocations = static_cast<int>(tile.area() / 4),
          .multiply_adds = 4 * loads,
          .loads = loads};
}

void check_applies(const Family& family, Storage storage, const gl::Capabilities& caps) {
  const bool compute = storage == Storage::buffer;
  if (compute) require_compute(caps);
  if (family.arithmetic == PixelType::f64 && !(compute && caps.info.limits.float64)) {
    fail<Unsupported>("float64 needs compute shaders on a device that has it");
  }
  for (const auto& [size, format] : family.images) gl::check_fits(caps, storage, size, format);
}

}  // namespace

Text::Text(Storage storage, PixelType arithmetic, Format result, std::string_view prologue)
    : stage_(storage == Storage::buffer ? shader::Stage::compute : shader::Stage::fragment),
      code_(shader::preamble(stage_, arithmetic)),
      access_(code_, arithmetic) {
  code_.append(prologue);
  access_.writable({"result_image", 0, storage, result});
  code_.append(shader::embedded("per_pixel.glsl", {{"compute", storage == Storage::buffer ? "1" : "0"},
                                                   {"quads", std::to_string(tile.width / 4)},
                                                   {"rows", std::to_string(tile.height)}}));
}

void run(gl::Launch& launch, const Surface& result, double loads, double least_work) {
  const double load = std::max(gl::watchdog_load(work_of(loads), PixelType::f32), least_work);
  if (result.storage() == Storage::texture) {
    launch.set("result_image_corner", {result.texture().x, result.texture().y});
    return launch.draw(result.texture(), load);
  }
  launch.image("result_image", 0, result);
  launch.dispatch(result.size(), tile, load);
}

std::vector<tuner::Variant> variants(const Family& family, const gl::Capabilities& caps) {
  std::vector<tuner::Variant> both;
  for (const Storage storage : {Storage::buffer, Storage::texture}) {
    const std::string name =
        fmt::format("{}/{}", storage == Storage::buffer ? "compute" : "fragment", family.name);
    try {
      check_applies(family, storage, caps);
    } catch (const Unsupported& error) {
      both.push_back(tuner::unsupported(name, storage, error.what()));
      continue;
    }
    const auto [size, result] = family.images.front();
    const gl::Workload workload{storage, size, family.images[1].second, result, family.arithmetic};
    const gl::Work work = work_of(family.loads);
    both.push_back({name, storage, gl::run_seconds(work, workload, caps), gl::compile_seconds(work, caps),
                    [build = family.build, storage] { return build(storage); }});
  }
  return both;
}

}  // namespace glconv::per_pixel
