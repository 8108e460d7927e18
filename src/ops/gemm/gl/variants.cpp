#include "ops/gemm/gl/variants.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/fail.hpp"
#include "gl/cost.hpp"
#include "gl/store.hpp"
#include "ops/compute_support.hpp"
#include "ops/gemm/gl/solver.hpp"

namespace glconv::matmul {
namespace {

/// Rows and columns of the tile, values of K in shared memory, and rows and columns for each invocation.
struct Row {
  int rows, columns, depth, each_rows, each_columns;
};

constexpr std::array<Row, 20> search_space = {{
    // Large products. Wider types need fewer elements for each invocation to fill its registers.
    {128, 128, 8, 8, 8},
    {128, 128, 16, 8, 8},
    {128, 256, 8, 8, 16},
    {256, 128, 8, 16, 8},
    {128, 128, 8, 16, 8},
    {128, 128, 16, 8, 16},
    {128, 64, 8, 8, 8},
    {128, 64, 8, 8, 4},
    {64, 64, 8, 8, 4},
    {64, 64, 16, 4, 4},
    // Small products.
    {32, 32, 32, 4, 4},
    {32, 32, 16, 2, 2},
    {16, 32, 32, 4, 4},
    // Few columns, or few rows.
    {128, 16, 16, 4, 4},
    {16, 128, 16, 4, 4},
    {128, 4, 32, 4, 4},
    {4, 128, 32, 4, 4},
    // Without shared memory.
    {32, 32, 0, 4, 4},
    {32, 64, 0, 8, 8},
    {16, 128, 0, 16, 16},
}};

double multiply_adds_each(const Spec& spec, const Tiling& tiling) {
  return static_cast<double>(tiling.each.area()) * (spec.complex() ? 4 : 1);
}

int sum_registers(const Spec& spec, const Tiling& tiling) {
  return static_cast<int>(tiling.each.area() * spec.format.pixel_bytes() / 4);
}

/// In registers of 32 bits: the sums, their factors for one k or for all, and a share of the next step.
gl::Work work_of(const Spec& spec, const Tiling& tiling, const gl::Capabilities& caps) {
  const double words = static_cast<double>(spec.format.pixel_bytes()) / 4;
  const double factors = words * (tiling.each.width + tiling.each.height);
  const double fetched = 1.0 * tiling.depth * (tiling.tile.width + tiling.tile.height) / tiling.invocations();
  const int later_ks = caps.budget.loads_early ? std::max(tiling.depth - 1, 0) : 0;
  return {.registers = sum_registers(spec, tiling) + factors,
          .waiting = words * fetched + later_ks * factors,
          .code_length = multiply_adds_each(spec, tiling) * (tiling.depth + 8)};
}

bool has_room_for_step(const Spec& spec, const Tiling& tiling, const gl::Capabilities& caps) {
  const gl::Work work = work_of(spec, tiling, caps);
  const bool spills = work.registers + work.waiting > gl::room_for_values(caps, PixelType::f32);
  return tiling.shared_bytes(spec) <= caps.info.limits.shared_memory_bytes &&
         !(spills && caps.budget.loads_early);
}

/// Nothing if the row does not suit the type. Where room is short, the steps get shorter.
std::optional<Tiling> fit(const Row& row, const Spec& spec, const gl::Capabilities& caps) {
  Tiling tiling{{row.columns, row.rows}, {row.each_columns, row.each_rows}, row.depth};
  // Only software rendering has room for more.
  const int most_registers = caps.software() && row.depth == 0 ? 256 : 128;
  if (std::min(row.each_rows, row.each_columns) < group_length(spec) ||
      sum_registers(spec, tiling) > most_registers) {
    return std::nullopt;
  }
  while (tiling.depth > 4 && !has_room_for_step(spec, tiling, caps)) tiling.depth /= 2;
  return tiling;
}

std::string name_of(const Tiling& tiling) {
  const std::string depth = tiling.depth > 0 ? fmt::format("x{}", tiling.depth) : "";
  return fmt::format("compute/{}{}:{}x{}{}-{}x{}", tiling.splits ? "split-" : "",
                     tiling.depth > 0 ? "tile" : "direct", tiling.tile.height, tiling.tile.width, depth,
                     tiling.each.height, tiling.each.width);
}

/// Groups that one invocation reads for each k, from shared memory or from the matrices.
double groups_each(const Spec& spec, const Tiling& tiling) {
  return 1.0 * (tiling.each.width + tiling.each.height) / group_length(spec);
}

/// Fitted to llvmpipe, whose loads run lane by lane.
double software_seconds(const Spec& spec, const Tiling& tiling, double invocations, double depth) {
  const double wide = spec.wide() ? 2 : 1;
  const double per_k = groups_each(spec, tiling) * (tiling.depth > 0 ? 6 : 8) +
                       multiply_adds_each(spec, tiling) * 0.04 * wide + sum_registers(spec, tiling) * 0.03;
  return 30e-6 + invocations * (depth * per_k + sum_registers(spec, tiling) * 2) * 1e-9 / thread_count();
}

/// A GPU is held up by arithmetic, by its cache, or by the wait for each step's loads. It counts as so many
/// of an H100's processors, each of which takes whole workgroups.
gl::Demand demand_of(const Spec& spec, const Tiling& tiling, double workgroups, double depth,
                     const gl::Speed& speed) {
  const double processors = std::max(std::round(132 * gl::relative_size(speed)), 1.0);
  const int registers = sum_registers(spec, tiling) + 56;
  const double resident = std::clamp(
      std::min(65536 / (registers * tiling.invocations()), 200000 / (tiling.shared_bytes(spec) + 1)), 1, 16);
  const double step_bytes =
      static_cast<double>(spec.format.pixel_bytes()) * (tiling.tile.width + tiling.tile.height);
  const double fetches = step_bytes / group_bytes / tiling.invocations();
  const double moves =
      tiling.depth > 0 ? groups_each(spec, tiling) * 4 + fetches * 12 : groups_each(spec, tiling) * 30;
  // With many registers each, too few invocations are left to cover one another's waits.
  const double crowding = registers > 128 ? 1.15 : 1;
  const double turns = std::ceil(workgroups / processors);
  const double steps = processors * std::max(turns * tiling.invocations(), 128.0) * depth * crowding;
  const double products = steps * multiply_adds_each(spec, tiling);
  const gl::Demand computing{.instructions = steps * moves + (spec.wide() ? 0 : products),
                             .float64_instructions = spec.wide() ? 1.5 * products : 0};
  // The cache is 1.4 times as quick as memory.
  const gl::Demand fetching{.bytes = workgroups * depth * step_bytes / 1.4};
  const gl::Demand waiting{.waits =
                               2 * std::ceil(turns / resident) * (depth / std::max(tiling.depth, 2) + 1)};
  return std::max({computing, fetching, waiting}, [&](const gl::Demand& a, const gl::Demand& b) {
    return gl::gpu_seconds(a, speed) < gl::gpu_seconds(b, speed);
  });
}

double estimate_seconds(const Spec& spec, const Tiling& tiling, GemmShape shape,
                        const gl::Capabilities& caps) {
  const int slices = slice(tiling, shape).slices;
  const double workgroups = static_cast<double>(tiling.tiles(shape)) * slices;
  const double depth = round_up(ceil_div(shape.k, slices), std::max(tiling.depth, 1));
  const double sliced_bytes =
      slices == 1 ? 0 : 1.0 * slices * shape.m * shape.n * static_cast<double>(spec.format.pixel_bytes());
  const double finishes = slices > 1 ? 1 : 0;
  if (caps.software()) {
    return software_seconds(spec, tiling, workgroups * tiling.invocations(), depth) + finishes * 30e-6 +
           sliced_bytes * 0.3e-9;
  }
  const gl::Demand finishing{
      .dispatches = finishes, .bytes = 2.8 * sliced_bytes, .waits = finishes * slices / 3};
  return gl::gpu_seconds(demand_of(spec, tiling, workgroups, depth, caps.speed), caps.speed) +
         gl::gpu_seconds(finishing, caps.speed);
}

void check_applies(const Spec& spec, const Tiling& tiling, GemmShape shape, const gl::Capabilities& caps) {
  require_compute(caps, spec.format.type);
  if (tiling.shared_bytes(spec) > caps.info.limits.shared_memory_bytes)
    fail<Unsupported>("it needs {} bytes of shared memory", tiling.shared_bytes(spec));
  gl::check_budget(work_of(spec, tiling, caps), PixelType::f32, caps);
  const auto check_fits = [&](bool transposed, Size size) {
    gl::check_fits(caps, Storage::buffer, transposed_if(transposed, size), spec.format);
  };
  check_fits(spec.transpose_a, {shape.k, shape.m});
  check_fits(spec.transpose_b, {shape.n, shape.k});
  check_fits(spec.transpose_c, {shape.n, shape.m});
  check_fits(false, {shape.n, shape.m * slice(tiling, shape).slices});
}

tuner::Variant variant_of(gl::Context& context, const Spec& spec, const Tiling& tiling, GemmShape shape) {
  try {
    check_applies(spec, tiling, shape, context.caps());
  } catch (const Unsupported& error) {
    return tuner::unsupported(name_of(tiling), Storage::buffer, error.what());
  }
  return {
      .name = name_of(tiling),
      .storage = Storage::buffer,
      .estimate = estimate_seconds(spec, tiling, shape, context.caps()),
      .build_estimate = gl::compile_seconds(work_of(spec, tiling, context.caps()), context.caps()),
      .build = [&context, spec, tiling, shape] { return make_shader_solver(context, spec, tiling, shape.k); },
      .concerns_problem = !tiling.splits || slice(tiling, shape).slices > 1};
}

}  // namespace

std::vector<tuner::Variant> shader_variants(gl::Context& context, const Spec& spec, GemmShape shape) {
  std::vector<tuner::Variant> variants;
  for (const bool splits : {false, true}) {
    for (const Row& row : search_space) {
      std::optional<Tiling> tiling = fit(row, spec, context.caps());
      if (!tiling) continue;
      tiling->splits = splits;
      if (std::ranges::count(variants, name_of(*tiling), &tuner::Variant::name) > 0) continue;
      variants.push_back(variant_of(context, spec, *tiling, shape));
    }
  }
  return variants;
}

}  // namespace glconv::matmul
