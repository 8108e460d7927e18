#include "ops/conv/volume/cpu/marching.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include <fmt/core.h>

#include "core/tiling.hpp"
#include "ops/conv/cpu/cpu_solver.hpp"

namespace glconv::conv::volume {
namespace {

int ring_planes(const Spec& spec, Summing summing) {
  const int depth = spec.taps.depth();
  return summing == Summing::taps ? depth : round_up(depth - 1, batch_rows) + batch_rows;
}

struct Cut {
  Size block;
  int threads = 1;
  double seconds = INFINITY;
};

/// Blocks repeat the margins between them, and their rings should stay in the second-level cache.
Cut best_cut(const Spec& spec, Summing summing, Size output) {
  const Costs costs(spec.plane, {output.width, output.height * output.depth});
  const int threads = costs.threads_for(marching_seconds(spec, summing, costs, output));
  Cut best;
  for (int across = 1;; across *= 2) {
    const int width = round_up(ceil_div(output.width, across), batch_pixels);
    for (int down = 1;; down = down < 4 ? down + 1 : down + down / 2) {
      const int height = round_up(ceil_div(output.height, down), batch_rows);
      const double in_plane = 1.0 * ceil_div(output.width, width) * ceil_div(output.height, height);
      for (const int deep : {1, threads, 4 * threads}) {
        const Size block{width, height, ceil_div(output.depth, deep)};
        const double tasks = in_plane * ceil_div(output.depth, block.depth);
        const double seconds =
            Costs::seconds_for(tasks, marching_seconds(spec, summing, costs, block), threads);
        if (seconds < best.seconds)
          best = {block, static_cast<int>(std::min<double>(threads, tasks)), seconds};
      }
      if (height <= 2 * batch_rows) break;
    }
    if (width == batch_pixels) return best;
  }
}

template <class T>
class MarchingSolver final : public Solver {
 public:
  MarchingSolver(SpecPtr spec, Summing summing) : Solver(std::move(spec)), summing_(summing) {}

  std::string identity() const override { return cpu_identity(spec()); }

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    const Operands operands{inputs[0].host(), outputs[0].host(), first_plane()};
    if (operands.output.size() != output_size_) cut(operands.output.size());
    parallel_tasks(static_cast<int>(blocks_.size()), threads_,
                   [&](int task, int worker) { marcher_.run(workers_[worker], operands, blocks_[task]); });
  }

 private:
  void cut(Size output) {
    const Cut best = best_cut(spec(), summing_, output);
    threads_ = best.threads;
    while (std::ssize(workers_) < threads_) workers_.emplace_back(spec());
    blocks_.clear();
    for_tiles(output, best.block, [&](Rect block) { blocks_.push_back(block); });
    output_size_ = output;
  }

  Summing summing_;
  Marcher<T> marcher_{spec(), summing_};
  std::deque<typename Marcher<T>::Worker> workers_;
  Size output_size_;
  std::vector<Rect> blocks_;
  int threads_ = 1;
};

}  // namespace

template <class T>
Marcher<T>::Marcher(const Spec& spec, Summing summing) : spec_(spec) {
  if (summing == Summing::taps) {
    filters_.push_back(Filter<T>::without_zeros(spec.taps.size(), spec.taps.weights()));
    return;
  }
  const Kernel& factors = *spec.factors;
  filters_.push_back(Filter<T>::without_zeros({factors.width(), 1}, factors.row_factor()));
  filters_.push_back(Filter<T>::without_zeros({1, factors.height()}, factors.column_factor()));
  filters_.push_back(Filter<T>::without_zeros({1, factors.depth()}, factors.pile_factor()));
  if (spec.plane.reweights()) reweighter_.emplace(spec);
}

template <class T>
void Marcher<T>::run(Worker& worker, const Operands& operands, Rect block) const {
  worker.sums.reshape(2 * batch_rows, std::ptrdiff_t{round_up(block.width, batch_pixels)} * lanes_);
  filters_.size() == 1 ? run_taps(worker, operands, block) : run_factors(worker, operands, block);
}

template <class T>
void Marcher<T>::run_taps(Worker& worker, const Operands& operands, Rect block) const {
  const Size taps = spec_.taps.size();
  const int rows = round_up(block.height, batch_rows) + taps.height - 1;
  const int pixels = block.width + taps.width - 1;
  const int window = taps.height + batch_rows - 1;
  worker.ring.reshape(taps.depth * rows,
                      (std::ptrdiff_t{round_up(block.width, batch_pixels)} + taps.width) * lanes_);
  worker.table.resize(static_cast<std::size_t>(taps.depth) * window);
  const auto read_rows = [&](int plane, int first, int end) {
    for (int y = first; y < end; ++y)
      worker.reader.read(block.x, block.y + y, pixels, worker.ring.row(plane % taps.depth * rows + y));
  };
  for (int plane = 0; plane < taps.depth - 1; ++plane) {
    worker.reader.open(operands, block.z + plane);
    read_rows(plane, 0, rows);
  }
  for (int z = 0; z < block.depth; ++z) {
    // The newest plane comes in as it is needed, so that its fetching overlaps the sums.
    const int newest = z + taps.depth - 1;
    worker.reader.open(operands, block.z + newest);
    worker.writer.open({}, operands.output.plane(block.z + z), block.width);
    read_rows(newest, 0, taps.height - 1);
    for (int top = 0; top < block.height; top += batch_rows) {
      read_rows(newest, top + taps.height - 1, top + window);
      for (int k = 0; k < taps.depth; ++k) {
        const int first = (z + k) % taps.depth * rows + top;
        for (int y = 0; y < window; ++y) worker.table[k * window + y] = worker.ring.row(first + y);
      }
      Batch<T> batch = batch_at(worker.sums.row(), worker.sums, block);
      batch.ahead = {worker.writer.ahead({block.x, block.y + top, block.width, batch_rows}),
                     worker.reader.ahead({block.x, block.y + top + window, pixels, batch_rows})};
      filters_.front().apply(worker.table.data(), batch, false, worker.sums.row(batch_rows));
      for (int y = 0; y < std::min(batch_rows, block.height - top); ++y)
        worker.writer.write(block.x, block.y + top + y, block.width, worker.sums.row(y));
    }
  }
}

template <class T>
void Marcher<T>::filter_plane(Worker& worker, Rect block, int first_row) const {
  const Size taps = spec_.taps.size();
  const int pixels = block.width + taps.width - 1;
  const int lead = round_up(taps.height - 1, batch_rows);
  const int ring = lead + batch_rows;
  T* const spare = worker.sums.row(batch_rows);
  for (int top = 0; top < block.height + lead; top += batch_rows) {
    for (int y = 0; y < batch_rows; ++y) {
      worker.reader.read(block.x, block.y + top + y, pixels, worker.incoming.row(y));
      if (reweighter_) worker.reweighting.plane.gaps.take(worker.incoming.row(y));
      worker.table[y] = worker.incoming.row(y);
    }
    Batch<T> along = batch_at(worker.filtered.row(top % ring), worker.filtered, block);
    along.ahead[0] = worker.reader.ahead({block.x, block.y + top + batch_rows, pixels, batch_rows});
    filters_[0].apply(worker.table.data(), along, false, spare);
    if (top < lead) continue;
    for (int y = 0, slot = (top - lead) % ring; y < ring; ++y, slot = slot + 1 == ring ? 0 : slot + 1)
      worker.table[y] = worker.filtered.row(slot);
    filters_[1].apply(worker.table.data(),
                      batch_at(worker.ring.row(first_row + top - lead), worker.ring, block), false, spare);
  }
}

// The pile is a column too, whose rows lie a plane apart. So a batch of sums is one row of several planes.
template <class T>
void Marcher<T>::run_factors(Worker& worker, const Operands& operands, Rect block) const {
  const Size taps = spec_.taps.size();
  const int rows = round_up(block.height, batch_rows) | 1;
  const int planes = ring_planes(spec_, Summing::terms);
  const int lead = planes - batch_rows;
  const std::ptrdiff_t width = round_up(block.width, batch_pixels);
  const int ring = round_up(taps.height - 1, batch_rows) + batch_rows;
  worker.ring.reshape(planes * rows, width * lanes_);
  worker.incoming.reshape(batch_rows, (width + taps.width) * lanes_);
  worker.filtered.reshape(ring, width * lanes_);
  worker.table.resize(std::max(planes, ring));
  if (reweighter_) reweighter_->start(worker.reweighting, block, planes);
  for (int front = -lead; front < block.depth; front += batch_rows) {
    for (int plane = front + lead; plane < std::min(front + planes, block.depth + taps.depth - 1); ++plane) {
      worker.reader.open(operands, block.z + plane);
      filter_plane(worker, block, plane % planes * rows);
      if (reweighter_) reweighter_->end_plane(worker.reweighting, plane);
    }
    if (front < 0) continue;
    for (int k = 0; k < planes; ++k) worker.table[k] = worker.ring.row((front + k) % planes * rows);
    for (int y = 0; y < block.height; ++y) {
      filters_[2].apply(worker.table.data(), batch_at(worker.sums.row(), worker.sums, block), false,
                        worker.sums.row(batch_rows));
      if (reweighter_)
        reweighter_->apply(worker.reweighting, front, y, {worker.sums.row(), worker.sums.pitch()});
      for (int k = 0; k < std::min(batch_rows, block.depth - front); ++k) {
        worker.writer.open({}, operands.output.plane(block.z + front + k), block.width);
        worker.writer.write(block.x, block.y + y, block.width, worker.sums.row(k));
      }
      for (int k = 0; k < planes; ++k) worker.table[k] += worker.ring.pitch();
    }
  }
}

template class Marcher<float>;
template class Marcher<double>;

double marching_seconds(const Spec& spec, Summing summing, const Costs& costs, Size block) {
  constexpr double cached_bytes = 600 << 10;
  // Memory is read well only in long runs.
  constexpr double row_starts = 3;
  const Size taps = spec.taps.size();
  const double lanes = spec.plane.input.channels;
  const double width = round_up(block.width, batch_pixels);
  const double rows = round_up(block.height, batch_rows);
  const double source_rows = rows + taps.height - 1;
  const double source_planes = block.depth + taps.depth - 1;
  const bool dense = summing == Summing::taps;
  const double ring_bytes = ring_planes(spec, summing) *
                            (dense ? source_rows * (width + taps.width) : rows * width) * lanes *
                            static_cast<double>(size_of(spec.plane.arithmetic));
  // Each value of a ring beyond the cache is fetched once for each batch that reads it.
  const double fetching =
      std::clamp(ring_bytes / cached_bytes - 1, 0.0, 1.5) * (dense ? 4.0 : 1.5) * taps.depth;
  const double products =
      dense ? 1.1 * static_cast<double>(taps.volume()) + 2 * taps.depth : 1.15 * taps.depth + 3;
  const double reading =
      source_rows * ((width + taps.width) * lanes * costs.transfer + row_starts * costs.row);
  const double filtering = dense ? 0 : source_rows * 1.8 * taps.width + rows * (1.15 * taps.height + 3);
  return source_planes * (reading + filtering * width * lanes * costs.product) +
         block.depth * rows *
             (width * lanes * (costs.transfer + (products + fetching) * costs.product) +
              row_starts * costs.row);
}

tuner::Variant marching_variant(const char* name, const SpecPtr& spec, Summing summing, Size output) {
  return {.name = name, .estimate = best_cut(*spec, summing, output).seconds, .build = [spec, summing] {
            return make_solver_in<MarchingSolver>(spec->plane.arithmetic, spec, summing);
          }};
}

std::string cpu_identity(const Spec& spec) {
  return fmt::format("{}, {} planes", conv::cpu_identity(spec.plane), spec.taps.depth());
}

}  // namespace glconv::conv::volume
