#pragma once

#include "gl/capabilities.hpp"
#include "gl/surface.hpp"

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
  /// Whether each turn of a loop has to wait for a few loads of its own.
  bool waits_for_loads = false;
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

/// How many values of this type an invocation can hold beside its addresses without spilling.
double room_for_values(const Capabilities& caps, PixelType type);

/// The cost model. It only has to rank variants, and to tell milliseconds from minutes.
double run_seconds(const Work& work, const Workload& workload, const Capabilities& caps);
double compile_seconds(const Work& work);
/// Moving this many bytes between the host and a hardware GPU, and waiting for them.
double transfer_seconds(double bytes);

/// In the unit of Capabilities::work_per_dispatch.
double watchdog_load(const Work& work, PixelType arithmetic);

}  // namespace glconv::gl
