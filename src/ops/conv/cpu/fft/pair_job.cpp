#include "ops/conv/cpu/fft/pair_job.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "ops/conv/cpu/fft/tiling.hpp"
#include "ops/conv/cpu/rows_ahead.hpp"

namespace glconv::conv {
namespace {

/// A larger error could make an Inf of any sum.
template <class T>
bool is_usable(const Bounds& bounds) {
  return std::ranges::all_of(bounds,
                             [](double bound) { return bound < std::numeric_limits<T>::max() / 1024; });
}

}  // namespace

template <class T>
PairJob<T>::PairJob(Size tile, int lanes) : tile_(tile), lanes_(lanes) {}

template <class T>
void PairJob<T>::open(const PairTools<T>& tools, ImageView input, MutableView output, bool streams) {
  if (!kit_) kit_.emplace(tools);
  tiles_.reshape(tile_, lanes_);
  input_ = input;
  output_ = output;
  streams_ = streams && kit_->writer.can_stream();
  kit_->reader.open(input, tile_.width);
  kit_->writer.open(input, output, tile_.width);
  patcher_is_open_ = false;
  costs_.emplace(spec(), output.size());
  patch_costs_.emplace(tools.patch_spec, cheapest_summing(tools.patch_spec, tile_), *costs_);
  transform_seconds_ = transform_seconds(spec(), *costs_, tile_);
}

template <class T>
void PairJob<T>::place(const std::array<Rect, 2>& parts) {
  parts_ = parts;
  shared_ = nullptr;
  has_source_ = false;
  for (const int tile : {0, 1}) {
    const Size kept = kept_[tile] = parts[tile].size();
    sources_[tile] = kept.empty()
                         ? Size{}
                         : Size{kept.width + spec().taps.width() - 1, kept.height + spec().taps.height() - 1};
  }
}

template <class T>
void PairJob<T>::run(const std::array<Rect, 2>& parts) {
  place(parts);
  read(tiles_);
  if (!tools().proves) {
    tools().filter.apply(tiles_, std::max(kept_[0].width, kept_[1].width));
    return write_sums();
  }
  all_finite_ = measure(tiles_, gauge_);
  proof_.start(tools().basis, tiles_, gauge_, sources_, kept_);
  sum(choose(tiles_, gauge_));
}

template <class T>
void PairJob<T>::share(const std::array<Rect, 2>& parts, const Footprint& common_taps, SharedPair<T>& pair) {
  // The first two prove any sum of values of both signs, and of one sign. Less than the last proves nothing.
  constexpr std::array shares = {0.18, 0.09, 0.045, 0.02};
  place(pair.parts = parts);
  pair.values.reshape(tile_, lanes_);
  read(pair.values);
  pair.all_finite = measure(pair.values, pair.gauge);
  proof_.start(tools().basis, pair.values, pair.gauge, sources_, kept_);
  pair.has_negative_values = proof_.has_negative_values();
  const auto lit = std::ranges::find_if(
      shares, [&](double share) { return proof_.is_lit(pair.values, pair.gauge, common_taps, share); });
  pair.lit_share = lit != shares.end() ? *lit : 0;
  tools().filter.transform(pair.values, tiles_, pair.gauge.levels(), pair.transformed);
}

template <class T>
void PairJob<T>::run_from(const SharedPair<T>& pair) {
  const std::vector<Levels>& levels = pair.gauge.levels();
  place(pair.parts);
  shared_ = &pair;
  all_finite_ = pair.all_finite;
  // With an output peak that holds for any values, the sums that wrap around need not be made.
  const double most_gain =
      pair.has_negative_values ? tools().basis.budget.weight : tools().weight_of_one_sign;
  const auto bounds_for = [&](double gain) {
    Bounds bounds;
    for (const Levels& level : levels)
      bounds.push_back(tools().filter.error().bound(level, gain * level.peak) + underflow_error<T>());
    return bounds;
  };
  if (gain_for<T>(peak_of(levels)) == 1 && (!tools().proves || light_proves(bounds_for(most_gain)))) {
    tools().filter.apply(tiles_, std::max(kept_[0].width, kept_[1].width), pair.transformed.row());
    return write_sums();
  }
  if (!all_finite_) {
    read(tiles_);
    take_non_finite(tiles_);
  }
  const auto start_proof = [&] { proof_.start(tools().basis, pair.values, pair.gauge, sources_, kept_); };
  const bool is_easy = light_proves(bounds_for(0));
  if (!is_easy) {
    start_proof();
    if (const Way way = choose(pair.values, pair.gauge); way != Way::transform) {
      pair.values.copy_to(tiles_);
      gauge_.measure(tiles_, sources_, tools().forecaster.cell());
      return sum(way);
    }
  }
  Bounds bounds = tools().filter.apply(tiles_, levels, pair.transformed.row());
  if (is_easy && is_usable<T>(bounds) && light_proves(bounds)) return write_sums();
  if (is_easy) start_proof();
  settle(std::move(bounds), false);
}

template <class T>
bool PairJob<T>::light_proves(const Bounds& bounds) const {
  if (!all_finite_ || spec().weights.non_negative || spec().has_exact_sums()) return false;
  const ErrorBudget& budget = tools().basis.budget;
  for (int lane = 0; lane < lanes_; ++lane) {
    const double light = shared_->lit_share * shared_->gauge.levels()[lane].peak;
    if (!(bounds[lane] <= budget.of_peak * budget.weight * light)) return false;
  }
  return true;
}

template <class T>
void PairJob<T>::read(const TilePair<T>& tiles) const {
  for (const int tile : {0, 1}) {
    const Rect source{parts_[tile].x - spec().origin.x, parts_[tile].y - spec().origin.y,
                      sources_[tile].width, sources_[tile].height};
    RowsAhead ahead(kit_->reader.ahead(source));
    for (int y = 0; y < tile_.height; ++y) {
      if (y % 256 == 255) stop_if_interrupted();
      T* row = tiles.row(tile, y);
      const int count = y < source.height ? source.width * lanes_ : 0;
      std::fill(row + count, row + tiles.line_values(), T{0});
      if (count == 0) continue;
      ahead.step();
      kit_->reader.read(source.x, source.y + y, source.width, row);
    }
  }
}

template <class T>
void PairJob<T>::take_non_finite(const TilePair<T>& tiles) {
  for (const int tile : {0, 1}) {
    kit_->non_finite[tile].clear();
    for (int y = 0; y < sources_[tile].height; ++y)
      kit_->non_finite[tile].take(tiles.row(tile, y), sources_[tile].width);
  }
}

template <class T>
bool PairJob<T>::measure(const TilePair<T>& values, Gauge<T>& gauge) {
  if (gauge.measure(values, sources_, tools().forecaster.cell())) return true;
  take_non_finite(values);
  gauge.measure(values, sources_, tools().forecaster.cell());
  return false;
}

template <class T>
const TilePair<T>& PairJob<T>::source() {
  if (shared_ != nullptr) return shared_->values;
  if (std::exchange(has_source_, true)) return source_;
  source_.reshape(tile_, lanes_);
  read(source_);
  if (!all_finite_) proof_.keep_finite(source_);
  return source_;
}

template <class T>
typename PairJob<T>::Way PairJob<T>::choose(const TilePair<T>& values, const Gauge<T>& gauge) {
  // Patches cover more than the sums that need them, and proofs take time too.
  constexpr double patch_waste = 1.6;
  const double proving = 0.25 * transform_seconds_;
  const Forecast forecast = tools().forecaster.forecast(gauge, proof_);
  const double plain = cover_all(kept_, *patch_costs_).seconds;
  const double fine = FineFilter<T>::cost * transform_seconds_;
  const double mending = forecast.doubtful > 0 ? proving + patch_waste * forecast.doubtful * plain : 0;
  const auto best = std::min({std::pair{transform_seconds_ + mending, Way::transform},
                              {fine + (forecast.non_zero < 1 ? 2 * proving : 0), Way::fine_transform},
                              {proving + patch_waste * forecast.non_zero * plain, Way::zeros_and_patches},
                              {plain, Way::patches}});
  return stamps_beat(values, best.first, best.second == Way::fine_transform, forecast) ? Way::stamps
                                                                                       : best.second;
}

template <class T>
bool PairJob<T>::stamps_beat(const TilePair<T>& values, double seconds, bool is_fine,
                             const Forecast& forecast) {
  const auto count = static_cast<double>((sources_[0].area() + sources_[1].area()) * lanes_);
  const auto least = [&](double points) {
    return least_stamp_seconds(points, spec().taps.size(), lanes_, *costs_);
  };
  if (forecast.filled > 0.25 || least(forecast.filled * count) >= 2 * seconds) return false;
  const Marks& non_zero = proof_.non_zero(values);
  const auto points = static_cast<double>(non_zero.count());
  // Around sparse values lie sums so faint that even a fine transform often leaves them in doubt.
  const double limit = is_fine && points < 0.15 * count ? 2 * seconds : seconds;
  if (least(points) >= limit) return false;
  if (!kit_->stamps) kit_->stamps.emplace(spec().taps, lanes_);
  return kit_->stamps->gather(values, non_zero, kept_, *costs_) < limit;
}

template <class T>
void PairJob<T>::sum(Way way) {
  if (way == Way::patches) return write_patches(cover_all(kept_, *patch_costs_));
  if (way == Way::stamps) {
    kit_->stamps->apply(tiles_);
    put_back_non_finite();
    return write_sums();
  }
  if (way == Way::transform) return settle(tools().filter.apply(tiles_, gauge_.levels()), false);
  std::swap(tiles_, source_);
  tiles_.reshape(tile_, lanes_);
  has_source_ = true;
  const bool is_fine = way == Way::fine_transform;
  settle(is_fine ? fine_transform(source_, tiles_) : Bounds(lanes_, INFINITY), is_fine);
}

template <class T>
void PairJob<T>::settle(Bounds bounds, bool is_fine) {
  if (!is_usable<T>(bounds)) {
    std::ranges::fill(bounds, INFINITY);
    tiles_.clear();
  }
  put_back_non_finite();
  proof_.judge(
      tiles_, bounds, [&]() -> auto& { return source(); });
  const Patches patches = refine(is_fine);
  write_sums();
  write_patches(patches);
}

template <class T>
void PairJob<T>::put_back_non_finite() {
  if (all_finite_) return;
  for (const int tile : {0, 1}) {
    for (int y = 0; y < kept_[tile].height; ++y)
      kit_->non_finite[tile].put_back(kit_->tools.tap_runs, y, tiles_.row(tile, y), kept_[tile].width);
  }
  proof_.accept_non_finite(tiles_);
}

// First comes a fine transform of all values. Each further one leaves out those that were bright enough for
// the one before, and so serves the sums that lie beyond their reach.
template <class T>
Patches PairJob<T>::refine(bool was_fine) {
  const double fine = (FineFilter<T>::cost + 0.3) * transform_seconds_;
  for (double spent = fine; proof_.doubtful().any(); spent += fine, was_fine = true) {
    Patches patches = cover(proof_.doubtful(), kept_, lanes_, *patch_costs_);
    if (patches.seconds <= spent) return patches;
    if (was_fine && patches.seconds - cover(proof_.not_dim(), kept_, lanes_, *patch_costs_).seconds <= spent)
      return patches;
    second_try_.reshape(tile_, lanes_);
    source().copy_to(second_try_);
    if (was_fine) proof_.keep_dim(second_try_);
    gauge_.measure(second_try_);
    const Bounds bounds = fine_transform(second_try_, second_try_);
    if (!is_usable<T>(bounds)) return patches;
    proof_.take_over(second_try_, tiles_, was_fine);
    proof_.judge(
        tiles_, bounds, [&]() -> auto& { return source(); });
  }
  return {};
}

template <class T>
Bounds PairJob<T>::fine_transform(const TilePair<T>& values, const TilePair<T>& sums) {
  return tools().fine_filter.get(spec().taps, tile_).apply(values, gauge_, sums, fine_scratch_);
}

template <class T>
void PairJob<T>::write_sums() {
  for (const int tile : {0, 1}) {
    const Rect part = parts_[tile];
    if (streams_) {
      for (int y = 0; y < part.height; ++y)
        kit_->writer.stream(part.x, part.y + y, part.width, tiles_.row(tile, y));
      cpu::end_streaming();
      continue;
    }
    RowsAhead ahead(kit_->writer.ahead(part));
    for (int y = 0; y < part.height; ++y) {
      ahead.step();
      kit_->writer.write(part.x, part.y + y, part.width, tiles_.row(tile, y));
    }
  }
}

template <class T>
void PairJob<T>::write_patches(const Patches& patches) {
  if (patches.seconds == 0) return;
  const Strips<T>& strips = tools().strips.get(tools().patch_spec, patch_costs_->summing());
  if (!kit_->patcher) kit_->patcher.emplace(strips);
  if (!std::exchange(patcher_is_open_, true))
    strips.open(*kit_->patcher, input_, output_, round_up(tile_.width, batch_pixels));
  for (const int tile : {0, 1}) {
    for (const Rect patch : patches.of_tile[tile])
      strips.run(*kit_->patcher,
                 {parts_[tile].x + patch.x, parts_[tile].y + patch.y, patch.width, patch.height});
  }
}

template class PairJob<float>;
template class PairJob<double>;

}  // namespace glconv::conv
