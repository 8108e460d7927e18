#include "ops/conv/cpu/strip_layout.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "cpu/targets.hpp"
#include "ops/conv/cpu/row_reader.hpp"
#include "ops/conv/cpu/sums.hpp"

namespace glconv::conv {
namespace {

/// These two count a pass's time per value in products. A short row of taps shares few of its loads.
double along_products(int taps) { return std::max(std::min(2.3 * taps, 38.0), 1.25 * taps); }
double down_products(int taps) { return 1.15 * taps + 3; }

double block_products(Size taps) {
  if (taps.height == 1) return along_products(taps.width);
  return taps.width == 1 ? down_products(taps.height) : static_cast<double>(taps.area());
}

/// The widest strip whose rings stay in the second-level cache.
int widest_strip(const Spec& spec, Summing summing) {
  constexpr double ring_bytes = 256 << 10;
  const auto rings = static_cast<double>(summing == Summing::taps ? 1 : spec.terms.size());
  const double column_bytes = (rings * ring_rows(spec) + 2 * batch_rows) * row_lanes(spec) *
                              static_cast<double>(size_of(spec.arithmetic));
  return std::max(static_cast<int>(ring_bytes / column_bytes) / batch_pixels, 1) * batch_pixels;
}

}  // namespace

void for_strips(const StripLayout& layout, Size output, FunctionRef<void(Rect, int)> task) {
  const Size most = layout.task;
  const int strips = ceil_div(output.width, most.width);
  parallel_tasks(ceil_div(output.height, most.height) * strips, layout.threads, [&](int index, int worker) {
    const int x = index % strips * most.width;
    const int y = index / strips * most.height;
    task({x, y, std::min(most.width, output.width - x), std::min(most.height, output.height - y)}, worker);
  });
}

StripCosts::StripCosts(const Spec& spec, Summing summing, const Costs& costs)
    : summing_(summing), halo_{spec.taps.width(), ring_rows(spec) - batch_rows}, row_(costs.row) {
  const Size taps = spec.taps.size();
  const bool dense = summing == Summing::taps;
  step_ = dense && taps.height > 1 && cpu::target().float_lanes <= 8 ? 16 : batch_pixels;
  const auto terms = static_cast<double>(spec.terms.size());
  const double per_product = row_lanes(spec) * costs.product;
  halo_pixel_ = row_lanes(spec) * costs.transfer;
  source_pixel_ = halo_pixel_ + per_product * (dense ? 0 : terms * along_products(taps.width));
  output_pixel_ =
      halo_pixel_ + per_product * (dense ? block_products(taps) : terms * down_products(taps.height));
}

double StripCosts::seconds(Size strip) const {
  // The step is a power of two, and this is called too often to divide.
  const double width = (strip.width + step_ - 1) & -step_;
  const double rows = round_up(strip.height, batch_rows);
  return (rows + halo_.height) * (width * source_pixel_ + halo_.width * halo_pixel_ + row_) +
         rows * (width * output_pixel_ + row_);
}

Summing cheapest_summing(const Spec& spec, Size strip) {
  const Costs costs(spec, strip);
  const auto seconds = [&](Summing summing) { return StripCosts(spec, summing, costs).seconds(strip); };
  return !spec.terms.empty() && seconds(Summing::terms) < seconds(Summing::taps) ? Summing::terms
                                                                                 : Summing::taps;
}

int ring_rows(const Spec& spec) { return round_up(spec.taps.height() - 1, batch_rows) + batch_rows; }

StripLayout lay_out_strips(const Spec& spec, Summing summing, Size output) {
  const Costs costs(spec, output);
  const StripCosts strip_costs(spec, summing, costs);
  const int fewest_strips = ceil_div(output.width, widest_strip(spec, summing));
  const int threads = costs.threads_for(strip_costs.seconds(output));

  // Bands repeat the rows between them, and strips the columns. The cut that ends soonest is taken.
  StripLayout best{.task = output, .seconds = INFINITY};
  for (int strips = fewest_strips; strips < fewest_strips + threads; ++strips) {
    for (const int bands : {ceil_div(threads, strips), threads, 4 * threads}) {
      const Size task{round_up(ceil_div(output.width, strips), batch_pixels),
                      round_up(ceil_div(output.height, bands), batch_rows)};
      const int tasks = ceil_div(output.width, task.width) * ceil_div(output.height, task.height);
      const double seconds = Costs::seconds_for(tasks, strip_costs.seconds(task), threads);
      if (seconds < best.seconds) best = {task, std::min(threads, tasks), seconds};
    }
  }
  return best;
}

}  // namespace glconv::conv
