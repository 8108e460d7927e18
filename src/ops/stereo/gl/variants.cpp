#include "ops/stereo/gl/variants.hpp"

#include "core/stereo_options.hpp"
#include "gl/store.hpp"
#include "ops/compute_support.hpp"
#include "ops/stereo/gl/shader_solver.hpp"

namespace glconv::stereo {
namespace {

struct Row {
  StereoMethod method;
  std::string_view name;
  std::unique_ptr<ShaderSolver> (*make)(const Setting& setting, int parameter);
  int parameter;
};

/// Where none applies, the first one's reason is given, so the sgm with the widest range leads.
constexpr std::array<Row, 8> table = {{
    {StereoMethod::sad, "compute/sad-tile:8", make_sad_tile, 8},
    {StereoMethod::sad, "compute/sad-tile:16", make_sad_tile, 16},
    {StereoMethod::sad, "compute/sad-passes:32", make_sad_passes, 32},
    {StereoMethod::sad, "compute/sad-passes:128", make_sad_passes, 128},
    {StereoMethod::sgm, "compute/sgm:32", make_sgm, 32},
    {StereoMethod::sgm, "compute/sgm:16", make_sgm, 16},
    {StereoMethod::sgm, "compute/sgm:8", make_sgm, 8},
    {StereoMethod::sgm, "compute/sgm:4", make_sgm, 4},
}};

tuner::Variant variant_of(const Row& row, const Setting& setting, Size size) {
  const gl::Capabilities& caps = setting.context->caps();
  try {
    require_compute(caps);
    gl::check_fits(caps, Storage::buffer, size, disparity_format);
    const std::unique_ptr<ShaderSolver> solver = row.make(setting, row.parameter);
    gl::check_budget(solver->longest_pass(), PixelType::f32, caps);
    return {std::string(row.name), Storage::buffer, solver->seconds(size), solver->build_seconds(),
            [row, setting] { return row.make(setting, row.parameter); }};
  } catch (const Unsupported& error) {
    return tuner::unsupported(std::string(row.name), Storage::buffer, error.what());
  }
}

}  // namespace

std::vector<tuner::Variant> shader_variants(gl::Context& context, const StereoOptions& options, Size size,
                                            Format format) {
  std::vector<tuner::Variant> variants;
  for (const Row& row : table) {
    if (row.method == options.method) variants.push_back(variant_of(row, {&context, options, format}, size));
  }
  return variants;
}

}  // namespace glconv::stereo
