#pragma once

#include "ops/conv/cpu/filter.hpp"
#include "ops/conv/cpu/strip_layout.hpp"
#include "ops/conv/missing/cpu/pile_reweighter.hpp"
#include "ops/conv/volume/cpu/planes.hpp"
#include "ops/conv/volume/spec.hpp"

namespace glconv::conv::volume {

/// Marches through the planes of blocks of the output. A ring keeps the planes under the kernel: those of the
/// source, or those that the row and the column have filtered.
template <class T>
class Marcher {
 public:
  struct alignas(128) Worker {
    explicit Worker(const Spec& spec) : reader(spec.plane), writer(spec.plane) {}

    PlaneReader<T> reader;
    RowWriter<T> writer;
    /// Plane by plane.
    cpu::Buffer<T> ring;
    /// On their way to the ring: a batch of source rows, and a plane that the row factor has filtered.
    cpu::Buffer<T> incoming;
    cpu::Buffer<T> filtered;
    /// A batch of sums, and a spare one.
    cpu::Buffer<T> sums;
    std::vector<const T*> table;
    typename missing::PileReweighter<T>::Worker reweighting;
  };

  Marcher(const Spec& spec, Summing summing);

  void run(Worker& worker, const Operands& operands, Rect block) const;

 private:
  void run_taps(Worker& worker, const Operands& operands, Rect block) const;
  void run_factors(Worker& worker, const Operands& operands, Rect block) const;
  /// Filters the open plane by the row and the column, into rows of the ring from `first_row` on.
  void filter_plane(Worker& worker, Rect block, int first_row) const;
  Batch<T> batch_at(T* sums, const cpu::Buffer<T>& rows, Rect block) const {
    return {sums, rows.pitch(), block.width, lanes_};
  }

  const Spec& spec_;
  int lanes_ = spec_.plane.input.channels;
  /// The taps, or else the row, the column and the pile.
  std::vector<Filter<T>> filters_;
  std::optional<missing::PileReweighter<T>> reweighter_;
};

tuner::Variant marching_variant(const char* name, const SpecPtr& spec, Summing summing, Size output);

/// What one thread takes for a block.
double marching_seconds(const Spec& spec, Summing summing, const Costs& costs, Size block);

/// What selects the code that reads, writes and sums.
std::string cpu_identity(const Spec& spec);

}  // namespace glconv::conv::volume
