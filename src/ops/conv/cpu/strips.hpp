#pragma once

#include <memory>
#include <optional>

#include "ops/conv/cpu/filter.hpp"
#include "ops/conv/cpu/non_finite.hpp"
#include "ops/conv/cpu/row_writer.hpp"
#include "ops/conv/cpu/strip_layout.hpp"
#include "ops/conv/missing/cpu/reweighter.hpp"
#include "tune/solver.hpp"

namespace glconv::conv {

/// Runs down strips of the output. A ring keeps the rows under the kernel: those of the source, or for each
/// outer product those that its row factor has filtered.
template <class T>
class Strips {
 public:
  struct alignas(128) Worker {
    explicit Worker(const Strips& strips)
        : reader(strips.spec_), writer(strips.spec_), non_finite(strips.lanes_) {}

    RowReader<T> reader;
    RowWriter<T> writer;
    NonFinite<T> non_finite;
    typename missing::Reweighter<T>::Worker reweighting;
    /// A batch of source rows on their way to the rings.
    cpu::Buffer<T> incoming;
    /// The rings, then a batch of sums, then a spare batch.
    cpu::Buffer<T> rows;
    /// Each ring's rows twice over, so that any window of them is consecutive.
    std::vector<const T*> ring_table;
  };

  Strips(const Spec& spec, Summing summing);

  /// What selects its code, beyond the spec's cpu_identity().
  std::string identity() const;
  /// `width` is that of the widest strip, rounded up to whole batches.
  void open(Worker& worker, ImageView input, MutableView output, int width) const;
  void run(Worker& worker, Rect strip) const;

 private:
  int rings() const { return static_cast<int>(down_.size()); }
  T* sums_of(const Worker& worker) const { return worker.rows.row(rings() * ring_rows_); }
  T* spare_of(const Worker& worker) const { return worker.rows.row(rings() * ring_rows_ + batch_rows); }
  Lookahead source_ahead(const Worker& worker, Rect strip, int top) const;
  /// Brings the batch of the strip's source rows that starts at `top` into the rings.
  void fill_rings(Worker& worker, Rect strip, int top) const;

  const Spec& spec_;
  int lanes_ = row_lanes(spec_);
  int ring_rows_ = ring_rows(spec_);
  /// What fills each ring, if not the source itself, and what sums its rows.
  std::vector<Filter<T>> along_;
  std::vector<Filter<T>> down_;
  bool guards_non_finite_ = false;
  TapRuns tap_runs_{spec_.taps};
  std::optional<missing::Reweighter<T>> reweighter_;
};

std::unique_ptr<tuner::Solver> make_strip_solver(const SpecPtr& spec, Summing summing);

}  // namespace glconv::conv
