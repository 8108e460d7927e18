#pragma once

namespace glconv::gl {

/// What a GPU gets done in a second. The defaults are those of the H100 on which the cost model was fitted.
struct Speed {
  /// Bytes read plus bytes written by a plain copy.
  double bytes = 2.8e12;
  double multiply_adds = 3e13;
  double float64_multiply_adds = 1.5e13;
  /// Between the host's memory and the device's, in both directions together.
  double transferred_bytes = 2e10;
  /// Dispatches that do next to nothing, each with its barrier.
  double dispatches = 3.4e5;
  /// Tiny uploads, each followed by a download.
  double round_trips = 3e4;

  /// Moving so many bytes between the host and the device, and waiting for them.
  double transfer_seconds(double moved) const { return 1 / round_trips + moved / transferred_bytes; }
};

}  // namespace glconv::gl
