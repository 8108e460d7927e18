#include "ops/conv/cpu/strips.hpp"

#include <algorithm>
#include <array>
#include <deque>

#include <fmt/core.h>

#include "core/numbers.hpp"
#include "core/parallel.hpp"
#include "ops/conv/cpu/cpu_solver.hpp"
#include "ops/conv/cpu/folding.hpp"

namespace glconv::conv {
namespace {

bool same_signs(const SeparableTerm& term, const Kernel& taps) {
  if (taps.is_pair()) return true;
  for (int y = 0; y < taps.height(); ++y) {
    for (int x = 0; x < taps.width(); ++x) {
      if ((term.column[y] * term.row[x] > 0) != (taps.at(x, y) > 0)) return false;
    }
  }
  return true;
}

template <class T>
class StripSolver final : public tuner::Solver {
 public:
  StripSolver(SpecPtr spec, Summing summing) : spec_(std::move(spec)), summing_(summing) {}

  std::string identity() const override { return cpu_identity(*spec_) + ", " + strips_.identity(); }

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    const MutableView output = folded(*spec_, inputs[0].size(), outputs[0].host());
    const StripLayout layout = lay_out_strips(*spec_, summing_, output.size());
    while (std::ssize(workers_) < layout.threads) workers_.emplace_back(strips_);
    for (int i = 0; i < layout.threads; ++i)
      strips_.open(workers_[i], inputs[0].host(), output, layout.task.width);
    for_strips(layout, output.size(), [&](Rect strip, int worker) { strips_.run(workers_[worker], strip); });
  }

 private:
  SpecPtr spec_;
  Summing summing_;
  Strips<T> strips_{*spec_, summing_};
  std::deque<typename Strips<T>::Worker> workers_;
};

}  // namespace

template <class T>
Strips<T>::Strips(const Spec& spec, Summing summing) : spec_(spec) {
  const Kernel& taps = spec.taps;
  if (summing == Summing::taps) {
    down_.emplace_back(taps.size(), taps.weights());
  } else {
    for (const SeparableTerm& term : spec.terms) {
      along_.emplace_back(Size{taps.width(), 1}, term.row);
      down_.emplace_back(Size{1, taps.height()}, term.column);
    }
  }
  const bool true_to_taps = !spec_.has_zero_taps && std::ranges::none_of(down_, &Filter<T>::has_zeros) &&
                            std::ranges::none_of(along_, &Filter<T>::has_zeros) &&
                            (along_.empty() || (along_.size() == 1 && same_signs(spec_.terms[0], taps)));
  guards_non_finite_ = spec_.source_may_be_non_finite() && !true_to_taps;
  if (spec.reweights()) reweighter_.emplace(spec);
}

template <class T>
std::string Strips<T>::identity() const {
  return fmt::format("{} terms{}", along_.size(), guards_non_finite_ ? ", guarded" : "");
}

template <class T>
void Strips<T>::open(Worker& worker, ImageView input, MutableView output, int width) const {
  const int source_width = width + spec_.taps.width() - 1;
  worker.reader.open(input, source_width);
  worker.writer.open(input, output, width);
  if (!along_.empty()) worker.incoming.reshape(batch_rows, std::ptrdiff_t{source_width} * lanes_);
  worker.rows.reshape(rings() * ring_rows_ + 2 * batch_rows,
                      std::ptrdiff_t{along_.empty() ? source_width : width} * lanes_);
  worker.ring_table.clear();
  for (int ring = 0; ring < rings(); ++ring) {
    for (int i = 0; i < 2 * ring_rows_; ++i) {
      worker.ring_table.push_back(worker.rows.row(ring * ring_rows_ + i % ring_rows_));
    }
  }
}

template <class T>
Lookahead Strips<T>::source_ahead(const Worker& worker, Rect strip, int top) const {
  return worker.reader.ahead({strip.x - spec_.origin.x, strip.y + top - spec_.origin.y,
                              strip.width + spec_.taps.width() - 1, batch_rows});
}

template <class T>
void Strips<T>::fill_rings(Worker& worker, Rect strip, int top) const {
  const int pixels = strip.width + spec_.taps.width() - 1;
  const int slot = top % ring_rows_;
  std::array<const T*, batch_rows> source{};
  for (int i = 0; i < batch_rows; ++i) {
    T* row = along_.empty() ? worker.rows.row(slot + i) : worker.incoming.row(i);
    worker.reader.read(strip.x - spec_.origin.x, strip.y + top + i - spec_.origin.y, pixels, row);
    if (reweighter_) worker.reweighting.gaps.take(row);
    if (guards_non_finite_) worker.non_finite.take(row, pixels);
    source[i] = row;
  }
  for (int term = 0; term < std::ssize(along_); ++term) {
    Batch<T> batch{worker.rows.row(term * ring_rows_ + slot), worker.rows.pitch(), strip.width, lanes_};
    if (term == 0) batch.ahead[0] = source_ahead(worker, strip, top + batch_rows);
    along_[term].apply(source.data(), batch, false, spare_of(worker));
  }
}

template <class T>
void Strips<T>::run(Worker& worker, Rect strip) const {
  const int lead = ring_rows_ - batch_rows;
  Batch<T> batch{sums_of(worker), worker.rows.pitch(), strip.width, lanes_};
  worker.non_finite.clear();
  if (reweighter_) reweighter_->start(worker.reweighting, strip.width);
  for (int top = 0; top < lead; top += batch_rows) fill_rings(worker, strip, top);
  for (int top = 0; top < strip.height; top += batch_rows) {
    fill_rings(worker, strip, top + lead);
    if (along_.empty()) batch.ahead[1] = source_ahead(worker, strip, top + ring_rows_);
    batch.ahead[0] = worker.writer.ahead({strip.x, strip.y + top, strip.width, batch_rows});
    for (int ring = 0; ring < rings(); ++ring) {
      const T* const* window = &worker.ring_table[2 * ring * ring_rows_ + top % ring_rows_];
      down_[ring].apply(window, batch, ring > 0, spare_of(worker));
      batch.ahead = {};
    }
    if (reweighter_) reweighter_->apply(worker.reweighting, top, {batch.sums, batch.pitch});
    for (int i = 0; i < std::min(batch_rows, strip.height - top); ++i) {
      T* sums = batch.sums + i * batch.pitch;
      if (guards_non_finite_) worker.non_finite.put_back(tap_runs_, top + i, sums, strip.width);
      worker.writer.write(strip.x, strip.y + top + i, strip.width, sums);
    }
  }
}

template class Strips<float>;
template class Strips<double>;

std::unique_ptr<tuner::Solver> make_strip_solver(const SpecPtr& spec, Summing summing) {
  return make_solver<StripSolver>(spec, summing);
}

}  // namespace glconv::conv
