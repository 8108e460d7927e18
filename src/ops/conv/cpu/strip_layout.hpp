#pragma once

#include <cstdint>

#include "core/parallel.hpp"
#include "ops/conv/cpu/costs.hpp"

namespace glconv::conv {

/// What the variants that run down strips of the image multiply by: the taps, or the spec's outer products.
enum class Summing : std::uint8_t { taps, terms };

/// How the output is cut into tasks.
struct StripLayout {
  Size task;
  int threads = 1;
  /// The cost model's time for them all.
  double seconds = 0;
};

void for_strips(const StripLayout& layout, Size output, FunctionRef<void(Rect strip, int worker)> task);

/// The time that one thread takes for a strip.
class StripCosts {
 public:
  StripCosts(const Spec& spec, Summing summing, const Costs& costs);

  Summing summing() const { return summing_; }
  double seconds(Size strip) const;

 private:
  Summing summing_;
  /// Strips are summed in multiples of this width.
  int step_;
  Size halo_;
  /// For each pixel of a row of the source and of the output, and for each row.
  double source_pixel_;
  double output_pixel_;
  double halo_pixel_;
  double row_;
};

Summing cheapest_summing(const Spec& spec, Size strip);

/// How many rows a ring holds: whole batches, enough for one batch of sums.
int ring_rows(const Spec& spec);

StripLayout lay_out_strips(const Spec& spec, Summing summing, Size output);

}  // namespace glconv::conv
