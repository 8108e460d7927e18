#include "gl/cost.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/numbers.hpp"
#include "core/parallel.hpp"

namespace glconv::gl {
namespace {

double workgroups(const Work& work, Size size) {
  return static_cast<double>(ceil_div(size.width, work.tile.width)) *
         ceil_div(size.height, work.tile.height) * ceil_div(size.depth, work.tile.depth);
}

/// Nanoseconds on one core, fitted to llvmpipe. Its loads run lane by lane, so they dwarf the arithmetic.
double software_nanoseconds_per_pixel(const Work& work, const Workload& on) {
  if (on.storage == Storage::texture)
    return 3 + work.loads * (1 + 0.15 * on.source.channels) + work.weight_loads * 0.2;
  const auto words = [](Format format) { return static_cast<double>(format.pixel_bytes()); };
  const double wide = on.arithmetic == PixelType::f64 ? 3 : 1;
  // Workgroups at the left and right edges load pixel by pixel.
  const double at_edge = std::min(1.0, 2.0 * work.tile.width / on.size.width);
  const double per_load =
      0.6 + 0.13 * words(on.source) + 0.3 * on.source.channels + at_edge * 2.5 * on.source.channels;
  // Both sides of a branch run, so each invocation pays once for all of the text.
  const double text = 0.035 * work.code_length * work.invocations / static_cast<double>(work.tile.volume());
  const double spilling = 1 + std::min(work.registers / 600, 1.5);
  return 0.7 + 0.1 * words(on.target) + work.loads * per_load + text + work.weight_loads * 0.2 +
         wide * (spilling * (work.multiply_adds * 0.016 + work.carried * 0.06) + work.shared_moves * 2.6);
}

/// Fitted to hand-written shaders of the same forms on an H100. docs/drivers.md has their times.
Demand demand_of(const Work& work, const Workload& on, double pixels) {
  const double bytes = pixels * static_cast<double>(on.source.pixel_bytes() + on.target.pixel_bytes());
  if (on.storage == Storage::texture)
    return {.bytes = 2.8 * bytes, .instructions = 100 * pixels * (work.loads + work.weight_loads)};

  const bool wide = on.arithmetic == PixelType::f64;
  const double words = wide ? 2 : 1;
  const double per_load = 8.5 + 3.5 * static_cast<double>(on.source.pixel_bytes());
  const double moves =
      work.loads * per_load + words * (work.shared_moves * 3.5 + work.weight_loads + work.carried * 0.1);
  // With many registers each, too few invocations are left to cover one another's waits.
  const double registers = words * (work.registers + work.waiting);
  const double crowded = pixels * std::max(1.0, registers / 100);
  // Loads overlap least with sums where a barrier parts the two, and less in a loop than in straight code.
  const double stalling = work.shared_moves > 0 ? 1.57 : work.waits > 1 ? 1.19 : 1;
  return {.bytes = bytes,
          .instructions = crowded * (moves + (wide ? 0 : work.multiply_adds)),
          .float64_instructions = crowded * (wide ? work.multiply_adds : 0),
          .invocations = workgroups(work, on.size) * work.invocations,
          .waits = 3 + work.waits,
          .stalling = stalling * (1 + 3e-7 * work.code_length * registers)};
}

}  // namespace

double relative_size(const Speed& speed) { return speed.multiply_adds / Speed().multiply_adds; }

double gpu_seconds(const Demand& demand, const Speed& speed) {
  constexpr double seconds_per_wait = 0.25e-6;
  const double filling_invocations = 22e3 * relative_size(speed);
  const double idle = std::max(1.0, filling_invocations / demand.invocations);
  const double computing =
      demand.instructions / speed.multiply_adds + demand.float64_instructions / speed.float64_multiply_adds;
  return demand.dispatches / speed.dispatches + demand.waits * seconds_per_wait +
         demand.stalling * std::hypot(demand.bytes / speed.bytes, computing * idle);
}

double run_seconds(const Work& work, const Workload& workload, const Capabilities& caps) {
  const double pixels = workgroups(work, workload.size) * static_cast<double>(work.tile.volume());
  if (caps.software())
    return 30e-6 + pixels * software_nanoseconds_per_pixel(work, workload) * 1e-9 / thread_count();
  Demand demand = demand_of(work, workload, pixels);
  // Beside compute shaders images live in buffers, so a draw comes between two copies.
  if (workload.storage == Storage::texture && caps.info.limits.compute_shaders) demand.dispatches += 2;
  return gpu_seconds(demand, caps.speed);
}

double compile_seconds(const Work& work, const Capabilities& caps) {
  if (caps.software()) return 0.02 + work.code_length * (8e-5 + work.code_length * 5e-9);
  const double length = work.code_length / caps.budget.code_length;
  return 0.03 + length * (0.7 + 0.3 * length);
}

double room_for_values(const Capabilities& caps, PixelType type) {
  constexpr int addresses_and_weights = 48;
  if (caps.software()) return INFINITY;
  return (caps.budget.registers - addresses_and_weights) / (type == PixelType::f64 ? 2.0 : 1.0);
}

void check_budget(const Work& work, PixelType type, const Capabilities& caps) {
  constexpr double longest_compile = 1.4;
  if (work.registers + work.waiting > room_for_values(caps, type))
    fail<Unsupported>("it would spill from the device's {} registers", caps.budget.registers);
  if (!caps.software() && compile_seconds(work, caps) > longest_compile)
    fail<Unsupported>("it would take seconds to compile");
}

double watchdog_load(const Work& work, PixelType arithmetic) {
  // Small GPUs fetch 16 times, and do float64 up to 32 times, slower than they multiply and add.
  return 16 * (1 + work.loads) + work.multiply_adds * (arithmetic == PixelType::f64 ? 32 : 1);
}

}  // namespace glconv::gl
