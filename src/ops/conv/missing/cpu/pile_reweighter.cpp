#include "ops/conv/missing/cpu/pile_reweighter.hpp"

#include <algorithm>

namespace glconv::conv::missing {
namespace {

constexpr int whole_row = 2 * batch_rows;

/// An odd number, so that a pile's rows share no cache set.
int rows_for(Rect block) { return round_up(block.height, batch_rows) | 1; }

}  // namespace

template <class T>
PileReweighter<T>::PileReweighter(const volume::Spec& spec)
    : spec_(spec), pile_({1, spec.taps.depth()}, spec.factors->pile_factor()) {}

template <class T>
void PileReweighter<T>::start(Worker& worker, Rect block, int ring_planes) const {
  const std::ptrdiff_t count = std::ptrdiff_t{round_up(block.width, batch_pixels)} * lanes_;
  worker.block = block;
  worker.maps.resize(ring_planes);
  for (GapMap<T>& map : worker.maps) map.start(0, 0);
  worker.table.resize(ring_planes);
  worker.rows.reshape(whole_row + 1, count);
  std::fill_n(worker.rows.row(whole_row), count, static_cast<T>(spec_.plane.taps.sum()));
  in_plane_.start(worker.plane, block.width);
}

template <class T>
void PileReweighter<T>::end_plane(Worker& worker, int plane) const {
  const auto planes = static_cast<int>(worker.maps.size());
  const int rows = rows_for(worker.block);
  if (worker.plane.gaps.any()) {
    worker.ring.reshape(planes * rows, worker.rows.pitch());
    for (int top = 0; top < worker.block.height; top += batch_rows)
      in_plane_.weigh(worker.plane, top, {worker.ring.row(plane % planes * rows + top), worker.ring.pitch()});
  }
  std::swap(worker.maps[plane % planes], worker.plane.gaps);
  in_plane_.start(worker.plane, worker.block.width);
}

template <class T>
void PileReweighter<T>::apply(Worker& worker, int front, int y, Rows<T> sums) const {
  if (std::ranges::none_of(worker.maps, &GapMap<T>::any)) return;
  const auto planes = static_cast<int>(worker.maps.size());
  const Rect block = worker.block;
  const int first_slot = front % planes;
  const auto slot_of = [&](int k) { return first_slot + k - (first_slot + k >= planes ? planes : 0); };
  for (int k = 0; k < planes; ++k) {
    worker.table[k] = worker.maps[slot_of(k)].any() ? worker.ring.row(slot_of(k) * rows_for(block) + y)
                                                    : worker.rows.row(whole_row);
  }
  pile_.apply(worker.table.data(), {worker.rows.row(), worker.rows.pitch(), block.width, lanes_}, false,
              worker.rows.row(batch_rows));
  for (int k = 0; k < std::min(batch_rows, block.depth - front); ++k) {
    loops_.reweight(sums[k], worker.rows.row(k), nullptr, total_,
                    std::ptrdiff_t{round_up(block.width, batch_pixels)} * lanes_);
    const GapMap<T>& centres = worker.maps[slot_of(k + spec_.anchor_plane)];
    if (spec_.plane.missing == Missing::keep && centres.any())
      in_plane_.keep_missing(centres, block.width, y, 1, {sums[k], 0});
  }
}

template class PileReweighter<float>;
template class PileReweighter<double>;

}  // namespace glconv::conv::missing
