#include "ops/conv/gl/fft_variants.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "ops/compute_support.hpp"
#include "ops/conv/error_budget.hpp"
#include "ops/conv/gl/fft_solver.hpp"
#include "ops/conv/gl/repair.hpp"

namespace glconv::conv {
namespace {

struct Row {
  int side;
  /// Shorter kernels are better served by another row, or by plain sums.
  int shortest_kernel;
  /// Under llvmpipe: one core's time for each value of a tile, and the time to compile.
  double software_nanoseconds;
  double software_compile_seconds;
};

constexpr std::array<Row, 7> rows = {{{32, 7, 24, 1},
                                      {64, 9, 21, 1.6},
                                      {128, 17, 36, 0.8},
                                      {256, 25, 36, 0.8},
                                      {512, 41, 36, 1.8},
                                      {1024, 65, 37, 2},
                                      {2048, 129, 36, 5}}};

/// What a hardware compiler has to cope with, in all passes together.
gl::Work work_of(FftShape shape) {
  return {.registers = 2.0 * shape.points(),
          .code_length = (shape.in_one_workgroup() ? 150.0 : 135.0) * shape.points()};
}

/// More would not stay in registers.
bool has_room_for_doubles(FftShape shape) { return shape.points() <= 32; }

void check_applies(const Spec& spec, FftShape shape, const gl::Capabilities& caps) {
  const DeviceLimits& limits = caps.info.limits;
  require_compute(caps, shape.type);
  if (shape.type == PixelType::f64 && !has_room_for_doubles(shape))
    fail<Unsupported>("its lines are too long for float64");
  if (!shape.holds(spec.taps.size())) {
    fail<Unsupported>("the kernel does not fit its tiles");
  }
  if (shape.shared_bytes() > limits.shared_memory_bytes) {
    fail<Unsupported>("it needs {} bytes of shared memory, and the device has {}", shape.shared_bytes(),
                      limits.shared_memory_bytes);
  }
  gl::check_budget(work_of(shape), shape.type, caps);
  if (!spectrum_fits(spec)) fail<Unsupported>("the kernel's spectrum is beyond the arithmetic's range");
}

/// The share of the sums that are repaired, in an image that is neither easy nor hard.
double repaired_share(const Spec& spec, FftShape shape) {
  if (shape.type != spec.arithmetic) return 0;
  // Volumes are mostly bright specks on a dark ground, and no outliers are taken out of them.
  if (spec.taps.depth() > 1) return 0.5;
  // Integers that are held in floats are taken for 12-bit counts.
  const double sum = (is_integer(spec.input.type) ? spec.brightest() : 4095) / 2 * spec.taps.abs_sum();
  const bool too_coarse =
      spec.has_exact_sums() && TransformError(spec.taps, shape.type).bound({}, sum) >= roundable_error;
  return too_coarse ? 0.5 : 0.1;
}

double run_seconds(const Row& row, const FftLayout& layout, const Spec& spec, Size output,
                   const gl::Capabilities& caps) {
  const FftShape shape = layout.shape;
  const FftTiling tiling(shape, spec.taps.size(), output);
  const int batches = ceil_div(tiling.pairs, fft_batch(spec, layout, tiling, output.depth, caps));
  const double lanes = spec.lanes();
  const double depth = spec.taps.depth();
  // The planes of the margin go only forward.
  const double planes = output.depth + (depth - 1) / 2;
  const double plane_values = 2.0 * tiling.pairs * static_cast<double>(shape.area()) * lanes;
  const double values = plane_values * planes * (layout.proves ? 1.15 : 1);
  const double pile_products =
      layout.is_deep ? plane_values * round_up(output.depth, 8) * 2.5 * (depth + 4) : 0;
  const double staged = layout.staged ? static_cast<double>(output.volume()) * lanes : 0;
  const double transforms = batches * lanes * (shape.in_one_workgroup() ? 1 : layout.is_deep ? 5 : 3);
  const bool doubles = shape.type == PixelType::f64;
  // Each lane's pass loads whole pixels.
  const double other_bytes = std::max(static_cast<double>(spec.input.pixel_bytes()) - 4, 0.0);
  if (caps.software()) {
    const double per_value = row.software_nanoseconds * (doubles ? 1.5 : 1) + 0.3 * other_bytes;
    return 300e-6 + transforms * 30e-6 +
           (values * per_value + pile_products * (doubles ? 0.3 : 0.15) + staged * (layout.proves ? 8 : 1)) *
               1e-9 / thread_count();
  }
  // An H100 takes about 5 ps for each value of a 64x64 tile. A third of that is the transforms' arithmetic.
  const double arithmetic = 8 * std::log2(shape.side);
  const double moves = (doubles ? 200 : 100) + 6 * other_bytes;
  // The planes go to memory and back between any two passes, and so do staged sums.
  const double plane_bytes =
      shape.in_one_workgroup() ? 0 : (layout.is_deep ? 8.0 : 4.0) * shape.value_bytes();
  const auto input_bytes = static_cast<double>(spec.input.pixel_bytes());
  const double bytes = values * (input_bytes + plane_bytes) + 2 * staged * shape.value_bytes() +
                       static_cast<double>(output.volume() * spec.output.pixel_bytes());
  const double short_dispatches =
      batches * ((layout.staged ? 1 : 0) + (layout.has_verdict_pass() ? lanes : 0));
  const double products = values * arithmetic + pile_products;
  return gl::gpu_seconds({.dispatches = transforms + short_dispatches,
                          .bytes = bytes,
                          .instructions = values * moves + (doubles ? 0 : products) + 60 * staged,
                          .float64_instructions = doubles ? products : 0,
                          .invocations = planes * tiling.pairs / batches * shape.side * shape.slots(),
                          .waits = transforms * shape.points() / 2},
                         caps.speed);
}

double build_seconds(const Row& row, const FftLayout& layout, const Spec& spec,
                     const gl::Capabilities& caps) {
  if (caps.software()) return row.software_compile_seconds;
  const FftShape shape = layout.shape;
  const double spectrum =
      static_cast<double>(shape.area()) * spec.taps.depth() * (shape.type == PixelType::f64 ? 100e-9 : 30e-9);
  return spectrum + gl::compile_seconds(work_of(shape), caps) +
         (layout.proves ? Repair::build_seconds(spec, caps) : 0);
}

tuner::Variant variant_of(const Row& row, std::string_view family, FftShape shape, gl::Context& context,
                          const SpecPtr& spec, Size input) {
  const gl::Capabilities& caps = context.caps();
  std::string name = fmt::format("compute/fft-{0}:{1}x{1}", family, shape.side);
  try {
    check_applies(*spec, shape, caps);
    const Size output = forecast_output(*spec, input);
    gl::check_fits(caps, Storage::buffer, input, spec->input);
    gl::check_fits(caps, Storage::buffer, output, spec->output);
    const FftLayout layout(*spec, shape);
    double seconds = run_seconds(row, layout, *spec, output, caps);
    if (layout.proves) seconds += Repair::seconds(*spec, input, repaired_share(*spec, shape), caps);
    return {std::move(name), Storage::buffer, seconds, build_seconds(row, layout, *spec, caps),
            [&context, spec, shape] { return make_fft_shader_solver(context, spec, shape); }};
  } catch (const Unsupported& error) {
    return tuner::unsupported(name, Storage::buffer, error.what());
  }
}

}  // namespace

tuner::Variant fft_volume_variant(gl::Context& context, const SpecPtr& spec, FftShape shape,
                                  Size input_size) {
  const Row& row = *std::ranges::find(rows, shape.side, &Row::side);
  return variant_of(row, shape.type == spec->arithmetic ? "passes" : "fine", shape, context, spec,
                    input_size);
}

FftChoice fastest_fft_passes(gl::Context& context, const Spec& spec, Size input_size) {
  const auto shared = std::make_shared<const Spec>(spec);
  FftChoice best;
  for (const Row& row : rows) {
    for (const FftShape shape : {FftShape{row.side, spec.arithmetic}, {row.side, PixelType::f64}}) {
      if (shape.in_one_workgroup()) continue;
      const tuner::Variant variant = variant_of(row, "passes", shape, context, shared, input_size);
      if (variant.estimate < best.seconds) best = {shape, variant.estimate, variant.build_estimate};
    }
  }
  return best;
}

void add_fft_variants(std::vector<tuner::Variant>& variants, gl::Context& context, const SpecPtr& spec,
                      Size input_size) {
  for (const Row& row : rows) {
    const bool is_long_enough = std::max(spec->taps.width(), spec->taps.height()) >= row.shortest_kernel;
    const FftShape shape{row.side, spec->arithmetic};
    variants.push_back(
        variant_of(row, shape.in_one_workgroup() ? "tile" : "passes", shape, context, spec, input_size));
    variants.back().concerns_problem = is_long_enough;
    const FftShape fine{row.side, PixelType::f64};
    if (!has_room_for_doubles(fine)) continue;
    variants.push_back(variant_of(row, "fine", fine, context, spec, input_size));
    variants.back().concerns_problem = is_long_enough && spec->arithmetic == PixelType::f32;
  }
}

}  // namespace glconv::conv
