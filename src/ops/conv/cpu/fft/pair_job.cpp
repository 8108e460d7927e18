#include "ops/conv/cpu/fft/pair_job.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "ops/conv/cpu/fft/tiling.hpp"

namespace glconv::conv {
namespace {

/// A larger error could make an Inf of any sum.
template <class T>
bool is_usable(const Bounds& bounds) {
  return std::ranges::all_of(bounds,
                             [](double bound) { return bound < std::numeric_limits<T>::max() / 1024; });
}

/// Fetches a region a few rows before they are used. A tile's rows are too short for the processor to do so.
class RowsAhead {
 public:
  explicit RowsAhead(Lookahead region) : region_(region), fetcher_({&region_, 1}, std::max(region.rows, 1)) {
    for (int row = 0; row < 4; ++row) step();
  }
  RowsAhead(const RowsAhead&) = delete;
  RowsAhead& operator=(const RowsAhead&) = delete;

  void step() { fetcher_.step(); }

 private:
  Lookahead region_;
  Fetcher fetcher_;
};

}  // namespace

template <class T>
PairJob<T>::PairJob(const PairTools<T>& tools) : tools_(tools) {
  tiles_.reshape(tools.tile, lanes_);
}

template <class T>
void PairJob<T>::open(ImageView input, MutableView output) {
  input_ = input;
  output_ = output;
  reader_.open(input, tools_.tile.width);
  writer_.open(input, output, tools_.tile.width);
  patcher_is_open_ = false;
  costs_.emplace(spec_, output.size());
  patch_costs_.emplace(spec_, cheapest_summing(spec_, tools_.tile), *costs_);
  transform_seconds_ = transform_seconds(spec_, *costs_, tools_.tile);
}

template <class T>
void PairJob<T>::run(const std::array<Rect, 2>& parts) {
  parts_ = parts;
  for (const int tile : {0, 1}) {
    const Size kept = kept_[tile] = parts[tile].size();
    sources_[tile] = kept.empty()
                         ? Size{}
                         : Size{kept.width + spec_.taps.width() - 1, kept.height + spec_.taps.height() - 1};
  }
  read(tiles_);
  if (!tools_.proves) {
    tools_.filter.apply(tiles_, std::max(kept_[0].width, kept_[1].width));
    return write_sums();
  }
  measure();
  const Way way = choose();
  if (way == Way::patches) return write_patches(cover_all(kept_, *patch_costs_));
  const Patches patches = sum(way);
  write_sums();
  write_patches(patches);
}

template <class T>
void PairJob<T>::read(const TilePair<T>& tiles) const {
  for (const int tile : {0, 1}) {
    const Rect source{parts_[tile].x - spec_.origin.x, parts_[tile].y - spec_.origin.y, sources_[tile].width,
                      sources_[tile].height};
    RowsAhead ahead(reader_.ahead(source));
    for (int y = 0; y < tools_.tile.height; ++y) {
      T* row = tiles.row(tile, y);
      const int count = y < source.height ? source.width * lanes_ : 0;
      std::fill(row + count, row + tiles.line_values(), T{0});
      if (count == 0) continue;
      ahead.step();
      reader_.read(source.x, source.y + y, source.width, row);
    }
  }
}

template <class T>
void PairJob<T>::measure() {
  has_source_ = false;
  all_finite_ = gauge_.measure(tiles_, sources_, tools_.forecaster.cell());
  if (!all_finite_) {
    for (const int tile : {0, 1}) {
      non_finite_[tile].clear();
      for (int y = 0; y < sources_[tile].height; ++y)
        non_finite_[tile].take(tiles_.row(tile, y), sources_[tile].width);
    }
    gauge_.measure(tiles_, sources_, tools_.forecaster.cell());
  }
  proof_.start(tiles_, gauge_, sources_, kept_);
}

template <class T>
const TilePair<T>& PairJob<T>::source() {
  if (std::exchange(has_source_, true)) return source_;
  source_.reshape(tools_.tile, lanes_);
  read(source_);
  if (!all_finite_) proof_.keep_finite(source_);
  return source_;
}

template <class T>
typename PairJob<T>::Way PairJob<T>::choose() {
  // Patches cover more than the sums that need them, and proofs take time too.
  constexpr double patch_waste = 1.6;
  const double proving = 0.25 * transform_seconds_;
  const Forecast forecast = tools_.forecaster.forecast(gauge_, proof_);
  const double plain = cover_all(kept_, *patch_costs_).seconds;
  const double fine = FineFilter<T>::cost * transform_seconds_;
  const double mending = forecast.doubtful > 0 ? proving + patch_waste * forecast.doubtful * plain : 0;
  const auto best = std::min({std::pair{transform_seconds_ + mending, Way::transform},
                              {fine + (forecast.non_zero < 1 ? 2 * proving : 0), Way::fine_transform},
                              {proving + patch_waste * forecast.non_zero * plain, Way::zeros_and_patches},
                              {plain, Way::patches}});
  return stamps_beat(best.first, best.second == Way::fine_transform, forecast) ? Way::stamps : best.second;
}

template <class T>
bool PairJob<T>::stamps_beat(double seconds, bool is_fine, const Forecast& forecast) {
  const auto values = static_cast<double>((sources_[0].area() + sources_[1].area()) * lanes_);
  const auto least = [&](double points) {
    return least_stamp_seconds(points, spec_.taps.size(), lanes_, *costs_);
  };
  if (forecast.filled > 0.25 || least(forecast.filled * values) >= 2 * seconds) return false;
  const Marks& non_zero = proof_.non_zero(tiles_);
  const auto points = static_cast<double>(non_zero.count());
  // Around sparse values lie sums so faint that even a fine transform often leaves them in doubt.
  const double limit = is_fine && points < 0.15 * values ? 2 * seconds : seconds;
  if (least(points) >= limit) return false;
  if (!stamps_) stamps_.emplace(spec_.taps, lanes_);
  return stamps_->gather(tiles_, non_zero, kept_, *costs_) < limit;
}

template <class T>
Patches PairJob<T>::sum(Way way) {
  if (way == Way::stamps) {
    stamps_->apply(tiles_);
    put_back_non_finite();
    return {};
  }
  Bounds bounds(lanes_, INFINITY);
  if (way == Way::transform) {
    bounds = tools_.filter.apply(tiles_, gauge_.levels());
  } else {
    std::swap(tiles_, source_);
    tiles_.reshape(tools_.tile, lanes_);
    has_source_ = true;
    if (way == Way::fine_transform) bounds = fine_transform(source_, tiles_);
  }
  if (!is_usable<T>(bounds)) {
    std::ranges::fill(bounds, INFINITY);
    tiles_.clear();
  }
  put_back_non_finite();
  proof_.judge(
      tiles_, bounds, [&]() -> auto& { return source(); });
  return refine(way == Way::fine_transform);
}

template <class T>
void PairJob<T>::put_back_non_finite() {
  if (all_finite_) return;
  for (const int tile : {0, 1}) {
    for (int y = 0; y < kept_[tile].height; ++y)
      non_finite_[tile].put_back(y, tiles_.row(tile, y), kept_[tile].width);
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
    second_try_.reshape(tools_.tile, lanes_);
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
  return tools_.fine_filter.get(spec_.taps, tools_.tile).apply(values, gauge_, sums, fine_scratch_);
}

template <class T>
void PairJob<T>::write_sums() {
  for (const int tile : {0, 1}) {
    const Rect part = parts_[tile];
    RowsAhead ahead(writer_.ahead(part));
    for (int y = 0; y < part.height; ++y) {
      ahead.step();
      writer_.write(part.x, part.y + y, part.width, tiles_.row(tile, y));
    }
  }
}

template <class T>
void PairJob<T>::write_patches(const Patches& patches) {
  if (patches.seconds == 0) return;
  const Strips<T>& strips = tools_.strips.get(spec_, patch_costs_->summing());
  if (!patcher_) patcher_.emplace(strips);
  if (!std::exchange(patcher_is_open_, true))
    strips.open(*patcher_, input_, output_, round_up(tools_.tile.width, batch_pixels));
  for (const int tile : {0, 1}) {
    for (const Rect patch : patches.of_tile[tile])
      strips.run(*patcher_, {parts_[tile].x + patch.x, parts_[tile].y + patch.y, patch.width, patch.height});
  }
}

template class PairJob<float>;
template class PairJob<double>;

}  // namespace glconv::conv
