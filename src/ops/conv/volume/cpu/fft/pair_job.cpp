#include "ops/conv/volume/cpu/fft/pair_job.hpp"

#include <algorithm>
#include <cmath>

#include "core/accuracy.hpp"
#include "core/tiling.hpp"
#include "ops/conv/cpu/rows_ahead.hpp"

namespace glconv::conv::volume {

template <class T>
Size PairJob<T>::source_extent(int tile) const {
  const Size taps = plan_.spec.taps.size();
  const Rect part = pair_[tile];
  return part.size().empty() ? Size() : Size{part.width + taps.width - 1, part.height + taps.height - 1};
}

template <class T>
bool PairJob<T>::all_under_kernel(int plane, bool Source::*property) {
  for (int k = 0; k < depth_; ++k) {
    if (!(source(plane + k).*property)) return false;
  }
  return true;
}

template <class T>
void PairJob<T>::read(int plane, const TilePair<T>& tiles) {
  reader_.open(operands_, pair_[0].z + plane);
  for (const int tile : {0, 1}) {
    const Size extent = source_extent(tile);
    RowsAhead ahead(reader_.ahead({pair_[tile].x, pair_[tile].y, extent.width, extent.height}));
    for (int y = 0; y < plan_.tile.height; ++y) {
      ahead.step();
      const int pixels = y < extent.height ? extent.width : 0;
      reader_.read(pair_[tile].x, pair_[tile].y + y, pixels, tiles.row(tile, y));
      std::fill(tiles.row(tile, y) + pixels, tiles.row(tile, y) + plan_.tile.width, T{0});
    }
  }
}

template <class T>
Levels PairJob<T>::read_and_measure(int plane) {
  const TilePair<T>& tiles = piles_.front().tiles();
  const auto measure = [&] {
    return gauge_.measure(tiles, {plan_.tile, plan_.tile}, {cell_side, cell_side});
  };
  read(plane, tiles);
  Source& own = source(plane);
  own.is_finite = measure();
  if (own.is_finite) return gauge_.levels().front();
  for (const int tile : {0, 1}) {
    const Size extent = source_extent(tile);
    own.non_finite[tile].clear();
    for (int y = 0; y < extent.height; ++y) own.non_finite[tile].take(tiles.row(tile, y), extent.width);
  }
  measure();
  return gauge_.levels().front();
}

template <class T>
void PairJob<T>::start_splitting(int planes) {
  if constexpr (std::is_same_v<T, double>) {
    // Smaller quanta would be denormal.
    double peak = 1e-200;
    for (int plane = 0; plane < planes; ++plane) peak = std::max(peak, read_and_measure(plane).peak);
    const KernelPlan::Split& split = plan_.split();
    quantum_ = std::ldexp(split.value_quantum, std::ilogb(peak) + 1);
    piles_[1].start(split.leading, batch_planes(plan_.spec));
    piles_[2].start(split.rest, batch_planes(plan_.spec));
  }
}

template <class T>
bool PairJob<T>::push(int plane) {
  Levels levels = read_and_measure(plane);
  if (levels.peak > 1 && gain_for<T>(levels.peak) != 1) return false;
  const TilePair<T>& tiles = piles_.front().tiles();
  Source& own = source(plane);
  own.is_non_negative = true;
  for (const int tile : {0, 1}) {
    own.is_lit[tile].clear();
    for (const Cell& cell : gauge_.map(tile).cells) {
      own.is_lit[tile].push_back(cell.peak > 0);
      // Beside a peak, a small negative integer could be rounded away.
      own.is_non_negative &= cell.mean == cell.mean_magnitude &&
                             cell.peak * cell_side * cell_side * std::numeric_limits<T>::epsilon() < 1;
    }
  }
  own.is_whole = true;
  for (int line = 0; own.is_whole && !plan_.spec.plane.source_is_whole() && line < tiles.lines(); ++line) {
    checks_.mark_fractions(tiles.line(line), tiles.line_values(), words_.data());
    own.is_whole = count_bits(words_.data(), std::ssize(words_)) == 0;
  }
  if (quantum_ != 0) {
    const TilePair<T>& leading = piles_[1].tiles();
    for (int line = 0; line < tiles.lines(); ++line)
      checks_.split(tiles.line(line), leading.line(line), tiles.line(line), tiles.line_values(), quantum_);
    leading.copy_to(piles_[2].tiles());
    gauge_.measure(leading);
    for (const int pile : {1, 2}) piles_[pile].push(gauge_.levels().front());
    gauge_.measure(tiles);
    levels = gauge_.levels().front();
  }
  piles_.front().push(levels);
  return true;
}

template <class T>
double PairJob<T>::pull() {
  double error = piles_.front().pull();
  if (quantum_ == 0) return error;
  error += piles_[2].pull();
  const TilePair<T>& sums = piles_.front().tiles();
  const auto quantum = static_cast<T>(quantum_ * plan_.split().weight_quantum);
  const double leading_error = piles_[1].pull();
  for (int line = 0; line < sums.lines(); ++line) {
    pixel_loops_.add_scaled(sums.line(line), piles_[2].tiles().line(line), sums.line_values(), 1);
    checks_.add_multiples(piles_[1].tiles().line(line), sums.line(line), sums.line_values(), quantum);
  }
  return leading_error < roundable_error * quantum ? error : error + leading_error + quantum;
}

template <class T>
void PairJob<T>::put_back_non_finite(int plane) {
  for (int k = 0; k < depth_; ++k) {
    Source& own = source(plane + k);
    for (int tile = 0; !own.is_finite && tile < 2; ++tile) {
      for (int y = 0; y < pair_[tile].height; ++y)
        own.non_finite[tile].put_back(plan_.tap_runs[k], y, piles_.front().tiles().row(tile, y),
                                      pair_[tile].width);
    }
  }
}

template <class T>
bool PairJob<T>::is_dark(int plane, int tile, Rect rect) {
  const int across = plan_.tile.width / cell_side;
  for (int k = 0; k < depth_; ++k) {
    const std::vector<bool>& is_lit = source(plane + k).is_lit[tile];
    for (int y = rect.y / cell_side; y * cell_side < rect.y + rect.height; ++y) {
      for (int x = rect.x / cell_side; x * cell_side < rect.x + rect.width; ++x) {
        if (is_lit[y * across + x]) return false;
      }
    }
  }
  return true;
}

template <class T>
std::vector<Rect> PairJob<T>::prove(int plane, double error) {
  const TilePair<T>& sums = piles_.front().tiles();
  const bool must_be_exact = plan_.spec.weights.whole && error > 0;
  const bool snaps = must_be_exact && error < roundable_error;
  if (snaps) {
    // Where only some pixels are whole, a sum that is near an integer may be that integer.
    for (int line = 0; line < sums.lines(); ++line) checks_.snap(sums.line(line), sums.line_values(), error);
    error = all_under_kernel(plane, &Source::is_whole) ? 0 : 2 * error;
  }
  put_back_non_finite(plane);
  const double least = must_be_exact && !snaps ? accuracy_rule(plan_.spec.plane.arithmetic).exact_below : 0;
  if ((least == 0 && error <= plan_.budget.slack) || !proof_.doubt_small_sums(sums, pair_, error, least))
    return {};
  const bool counts_light = plan_.spec.weights.non_negative && all_under_kernel(plane, &Source::is_whole) &&
                            all_under_kernel(plane, &Source::is_non_negative);
  if (counts_light && 2 * error < plan_.lightest) proof_.settle_zeros(sums, pair_, plan_.lightest);
  if (least == 0) {
    witnessed_.reshape(plan_.tile, 1);
    for (const Witnesses& witnesses : plan_.witnesses) {
      read(plane + witnesses.plane, witnessed_);
      if (!proof_.hear_witnesses(sums, pair_, error, witnesses.taps, witnessed_)) return {};
    }
  }
  std::vector<Rect> patches;
  for (const int tile : {0, 1}) {
    const Rect part = pair_[tile].in_planes(pair_[tile].z + plane);
    for (const Rect patch :
         proof_.patches(sums, tile, part.size(), [&](Rect rect) { return is_dark(plane, tile, rect); }))
      patches.push_back(placed_in(part, patch));
  }
  return patches;
}

template <class T>
void PairJob<T>::write(int plane) {
  writer_.open({}, operands_.output.plane(pair_[0].z + plane), plan_.tile.width);
  for (const int tile : {0, 1}) {
    const Rect part = pair_[tile];
    RowsAhead ahead(writer_.ahead(part));
    for (int y = 0; y < part.height; ++y) {
      ahead.step();
      writer_.write(part.x, part.y + y, part.width, piles_.front().tiles().row(tile, y));
    }
  }
}

template <class T>
int PairJob<T>::run(const Operands& operands, const Pair& pair, const Way& way, const Patcher& patcher) {
  operands_ = operands;
  pair_ = pair;
  const int planes = pair[0].depth;
  const int batch = batch_planes(plan_.spec);
  sources_.resize(batch + depth_ - 1);
  piles_.front().start(plan_.spectra<T>(), batch);
  quantum_ = 0;
  if (way.splits) start_splitting(planes + depth_ - 1);

  // Starting anew another way costs the planes before the first output.
  double credit = way.patience * depth_ / 2;
  for (int done = 0, pushed = 0; done < planes;) {
    // A short first batch soon shows whether this way will do.
    const int count = std::min(done == 0 ? spectra_at_once : batch, planes - done);
    for (; pushed < done + count + depth_ - 1; ++pushed) {
      if (!push(pushed)) return done;
    }
    for (Pile<T>& pile : std::span(piles_).first(way.splits ? 3 : 1)) pile.sum(count);
    for (const int end = done + count; done < end; ++done) {
      const std::vector<Rect> patches = prove(done, pull());
      credit += way.patience;
      for (const Rect patch : patches) credit -= patcher.seconds(patch.size());
      if (credit < 0) return done;
      write(done);
      std::ranges::for_each(patches, patcher.run);
    }
  }
  return planes;
}

template class PairJob<float>;
template class PairJob<double>;

}  // namespace glconv::conv::volume
