#include "ops/per_pixel.hpp"

#include "core/fail.hpp"
#include "gl/store.hpp"
#include "ops/compute_support.hpp"

namespace glconv::per_pixel {
namespace {

void check_applies(const Family& family, Storage storage, const gl::Capabilities& caps) {
  const bool compute = storage == Storage::buffer;
  if (compute) require_compute(caps);
  if (family.arithmetic == PixelType::f64 && !(compute && caps.info.limits.float64)) {
    fail<Unsupported>("float64 needs compute shaders on a device that has it");
  }
  for (const auto& [size, format] : family.images) gl::check_fits(caps, storage, size, format);
}

}  // namespace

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
