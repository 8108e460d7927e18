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
  /// Per value of a tile: nanoseconds on one core under llvmpipe, and picoseconds on a large discrete card.
  double software_nanoseconds;
  double hardware_picoseconds;
  double compile_seconds;
};

constexpr std::array<Row, 7> rows = {{{32, 7, 24, 3.3, 1},
                                      {64, 9, 21, 3.6, 1.6},
                                      {128, 17, 36, 8, 0.8},
                                      {256, 25, 36, 8, 0.8},
                                      {512, 41, 36, 8.5, 1.8},
                                      {1024, 65, 37, 9, 2},
                                      {2048, 129, 36, 11, 5}}};

/// More would not stay in registers.
bool has_room_for_doubles(FftShape shape) { return shape.points() <= 32; }

void check_applies(const Spec& spec, FftShape shape, const gl::Capabilities& caps) {
  const DeviceLimits& limits = caps.info.limits;
  require_compute(caps, shape.type);
  if (shape.type == PixelType::f64 && !has_room_for_doubles(shape))
    fail<Unsupported>("its lines are too long for float64");
  if (spec.taps.width() > shape.side - 3 || spec.taps.height() > shape.side) {
    fail<Unsupported>("the kernel does not fit its tiles");
  }
  if (shape.shared_bytes() > limits.shared_memory_bytes) {
    fail<Unsupported>("it needs {} bytes of shared memory, and the device has {}", shape.shared_bytes(),
                      limits.shared_memory_bytes);
  }
  if (!spectrum_fits(spec)) fail<Unsupported>("the kernel's spectrum is beyond the arithmetic's range");
}

/// The share of the sums that are repaired, in an image that is neither easy nor hard.
double repaired_share(const Spec& spec, FftShape shape) {
  if (shape.type != spec.arithmetic) return 0;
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
  const int batches = ceil_div(tiling.pairs, fft_batch(spec, layout, tiling, caps));
  const double lanes = spec.lanes();
  const double values =
      2.0 * tiling.pairs * static_cast<double>(shape.area()) * lanes * (layout.proves ? 1.15 : 1);
  const double staged = layout.staged ? static_cast<double>(output.area()) * lanes : 0;
  const double transforms = batches * lanes * (shape.in_one_workgroup() ? 1 : 3);
  const bool doubles = shape.type == PixelType::f64;
  // Each lane's pass loads whole pixels.
  const double other_bytes = std::max(static_cast<double>(spec.input.pixel_bytes()) - 4, 0.0);
  if (caps.software()) {
    const double per_value = row.software_nanoseconds * (doubles ? 1.5 : 1) + 0.3 * other_bytes;
    return 300e-6 + transforms * 30e-6 +
           (values * per_value + staged * (layout.proves ? 8 : 1)) * 1e-9 / thread_count();
  }
  // However few workgroups there are, each takes its time.
  const double latency = 3e-6 + shape.points() * 0.1e-6;
  // Most cards do float64 many times slower than the largest.
  const double per_value = row.hardware_picoseconds * (doubles ? 16 : 1) + 0.2 * other_bytes;
  return 3e-6 + transforms * latency + (values * per_value + staged * 3) * 1e-12;
}

tuner::Variant variant_of(const Row& row, std::string_view family, FftShape shape, gl::Context& context,
                          const SpecPtr& spec, Size input) {
  const gl::Capabilities& caps = context.caps();
  std::string name = fmt::format("compute/fft-{0}:{1}x{1}", family, shape.side);
  try {
    check_applies(*spec, shape, caps);
    const Size output = spec->output_size(input);
    gl::check_fits(caps, Storage::buffer, input, spec->input);
    gl::check_fits(caps, Storage::buffer, output, spec->output);
    const FftLayout layout(*spec, shape);
    double seconds = run_seconds(row, layout, *spec, output, caps);
    if (layout.proves) seconds += Repair::seconds(*spec, input, repaired_share(*spec, shape), caps);
    return {std::move(name), Storage::buffer, seconds, row.compile_seconds,
            [&context, spec, shape] { return make_fft_shader_solver(context, spec, shape); }};
  } catch (const Unsupported& error) {
    return tuner::unsupported(name, Storage::buffer, error.what());
  }
}

}  // namespace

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
