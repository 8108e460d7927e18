#pragma once

#include <cmath>

#include "core/surface.hpp"
#include "gl/capabilities.hpp"

namespace glconv::gl {

/// What a pass does. Counts are per output pixel.
struct Work {
  /// The pixels that one workgroup makes, and with how many invocations.
  Size tile{1, 1};
  int invocations = 1;
  double multiply_adds = 0;
  /// Quads from a buffer, or texels from a texture.
  double loads = 0;
  /// Vectors of four values, to or from shared memory.
  double shared_moves = 0;
  /// Weights that are fetched, not written into the code.
  double weight_loads = 0;
  /// Values that are carried from one turn of a loop to the next.
  double carried = 0;
  /// How often an invocation waits for the source's pixels: once for each turn of a loop that loads.
  double waits = 0;
  /// Per invocation: values in use at once, values that wait meanwhile, and multiply-adds in the text.
  double registers = 0;
  double waiting = 0;
  double code_length = 0;
};

/// What a pass runs on.
struct Workload {
  Storage storage = Storage::buffer;
  Size size;
  Format source;
  Format target;
  PixelType arithmetic = PixelType::f32;
};

/// What some dispatches ask of a hardware GPU. Every operation's forecast goes through this.
struct Demand {
  double dispatches = 1;
  /// To and from the device's memory.
  double bytes = 0;
  /// In the time of one multiply-add of float32, and of float64.
  double instructions = 0;
  double float64_instructions = 0;
  /// How many run side by side. Too few leave part of the GPU idle.
  double invocations = INFINITY;
  /// Waits for memory, one after the other.
  double waits = 0;
  /// How much longer it takes than if memory and arithmetic overlapped well.
  double stalling = 1;
};

double gpu_seconds(const Demand& demand, const Speed& speed);
/// The GPU's size, as a share of the one on which the model was fitted.
double relative_size(const Speed& speed);

/// The cost model. It only has to rank variants, and to tell milliseconds from minutes.
double run_seconds(const Work& work, const Workload& workload, const Capabilities& caps);
double compile_seconds(const Work& work, const Capabilities& caps);

/// How many values of this type an invocation can hold beside its addresses without spilling.
double room_for_values(const Capabilities& caps, PixelType type);
/// Throws Unsupported if a hardware GPU's compiler would spill values of this type, or take seconds.
void check_budget(const Work& work, PixelType type, const Capabilities& caps);

/// In the unit of Capabilities::work_per_dispatch.
double watchdog_load(const Work& work, PixelType arithmetic);

}  // namespace glconv::gl
