#include "ops/conv/missing/cpu/pile_reweighter.hpp"

#include <algorithm>

namespace glconv::conv::missing {
namespace {

constexpr int whole_row = 2 * batch_rows;
constexpr int centre_row = whole_row + 1;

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
  worker.has_gaps.assign(ring_planes, false);
  worker.table.resize(ring_planes);
  worker.rows.reshape(centre_row + 1, count);
  std::fill_n(worker.rows.row(whole_row), count, static_cast<T>(spec_.plane.taps.sum()));
  in_plane_.start(worker.plane, block.width);
}

template <class T>
void PileReweighter<T>::end_plane(Worker& worker, int plane) const {
  const auto planes = static_cast<int>(worker.has_gaps.size());
  const int rows = rows_for(worker.block);
  worker.has_gaps[plane % planes] = worker.plane.gaps.any();
  if (worker.plane.gaps.any()) {
    worker.ring.reshape(planes * rows, worker.rows.pitch());
    for (int top = 0; top < worker.block.height; top += batch_rows)
      in_plane_.weigh(worker.plane, top, {worker.ring.row(plane % planes * rows + top), worker.ring.pitch()});
  }
  in_plane_.start(worker.plane, worker.block.width);
}

template <class T>
void PileReweighter<T>::apply(Worker& worker, volume::PlaneReader<T>& reader,
                              const volume::Operands& operands, int front, int y, Rows<T> sums) const {
  const auto planes = static_cast<int>(worker.has_gaps.size());
  const Rect block = worker.block;
  const T* const whole = worker.rows.row(whole_row);
  bool any_gaps = false;
  for (int k = 0, slot = front % planes; k < planes; ++k, slot = slot + 1 == planes ? 0 : slot + 1) {
    worker.table[k] = worker.has_gaps[slot] ? worker.ring.row(slot * rows_for(block) + y) : whole;
    any_gaps |= worker.has_gaps[slot];
  }
  if (!any_gaps) return;
  pile_.apply(worker.table.data(), {worker.rows.row(), worker.rows.pitch(), block.width, lanes_}, false,
              worker.rows.row(batch_rows));
  for (int k = 0; k < std::min(batch_rows, block.depth - front); ++k) {
    const bool keeps = spec_.plane.missing == Missing::keep && worker.table[k + spec_.anchor_plane] != whole;
    T* const centres = keeps ? worker.rows.row(centre_row) : nullptr;
    if (keeps) {
      reader.open(operands, block.z + front + k + spec_.anchor_plane);
      reader.read(block.x + spec_.plane.anchor.x, block.y + y + spec_.plane.anchor.y, block.width, centres);
    }
    loops_.reweight(sums[k], worker.rows.row(k), centres, total_,
                    std::ptrdiff_t{round_up(block.width, batch_pixels)} * lanes_);
  }
}

template class PileReweighter<float>;
template class PileReweighter<double>;

}  // namespace glconv::conv::missing
