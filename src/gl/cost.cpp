#include "gl/cost.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "core/parallel.hpp"

namespace glconv::gl {
namespace {

double workgroups(const Work& work, Size size) {
  return static_cast<double>(ceil_div(size.width, work.tile.width)) * ceil_div(size.height, work.tile.height);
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
  const double text = 0.035 * work.code_length * work.invocations / static_cast<double>(work.tile.area());
  const double spilling = 1 + std::min(work.registers / 600, 1.5);
  return 0.7 + 0.1 * words(on.target) + work.loads * per_load + text + work.weight_loads * 0.2 +
         wide * (spilling * (work.multiply_adds * 0.016 + work.carried * 0.06) + work.shared_moves * 2.6);
}

/// A large discrete card: the slower of memory and arithmetic, less what a small launch leaves idle.
double hardware_seconds(const Work& work, const Workload& on, double pixels) {
  constexpr double launch = 3e-6;
  const double bytes = pixels * static_cast<double>(on.source.pixel_bytes() + on.target.pixel_bytes());
  if (on.storage == Storage::texture)
    return launch + bytes / 1e12 + pixels * (work.loads + work.weight_loads) / 3e11;

  const double wide = on.arithmetic == PixelType::f64 ? 4 : 1;
  const double per_load = 8 + 4 * static_cast<double>(on.source.pixel_bytes());
  const double instructions = work.multiply_adds * wide + work.loads * per_load + work.shared_moves * 16 +
                              work.weight_loads * 0.5 + work.carried * 0.1;
  const double crowding = std::max(1.0, work.registers * std::sqrt(wide) / 96);
  const double invocations = workgroups(work, on.size) * work.invocations;
  const double idle = std::max(1.0, 40e3 / invocations);
  return launch + (work.waits_for_loads ? 1.12 : 1) *
                      std::hypot(bytes / 2.8e12, pixels * instructions * crowding * idle / 3e13);
}

}  // namespace

double room_for_values(const Capabilities& caps, PixelType type) {
  constexpr int addresses_and_weights = 40;
  if (caps.software()) return INFINITY;
  return (caps.budget.registers - addresses_and_weights) / (type == PixelType::f64 ? 2.0 : 1.0);
}

double run_seconds(const Work& work, const Workload& workload, const Capabilities& caps) {
  const double pixels = workgroups(work, workload.size) * static_cast<double>(work.tile.area());
  if (!caps.software()) return hardware_seconds(work, workload, pixels);
  return 30e-6 + pixels * software_nanoseconds_per_pixel(work, workload) * 1e-9 / thread_count();
}

double compile_seconds(const Work& work) {
  return 0.02 + work.code_length * (8e-5 + work.code_length * 5e-9);
}

double transfer_seconds(double bytes) { return 30e-6 + bytes / 2e10; }

double watchdog_load(const Work& work, PixelType arithmetic) {
  // Small GPUs fetch 16 times, and do float64 up to 32 times, slower than they multiply and add.
  return 16 * (1 + work.loads) + work.multiply_adds * (arithmetic == PixelType::f64 ? 32 : 1);
}

}  // namespace glconv::gl
