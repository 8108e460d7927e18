#pragma once

#include "cpu/buffer.hpp"
#include "ops/conv/cpu/filter.hpp"
#include "ops/conv/missing/cpu/gap_sorter.hpp"
#include "ops/conv/spec.hpp"

namespace glconv::conv::missing {

/// Turns a 2-D convolution's sums of known values into its results, a batch of rows at a time. Where few
/// values are missing, each is stamped as a copy of the kernel, and the known weight is the total less the
/// stamps. Where that would cancel, or take longer, the known weights are summed.
template <class T>
class Reweighter {
 public:
  /// How the known weights of a batch's rows over `batch_pixels` columns are found.
  enum class Way : std::uint8_t { all_known, stamps, sums, none_known };
  struct Chunk {
    Way way;
    /// At least as many as lie under any of its sums.
    int missing;
    /// How many of its values the stamps have served, if the rest need sums.
    int settled = 0;
  };
  struct Worker {
    GapMap<T> gaps;
    int pixels = 0;
    std::vector<Chunk> chunks;
    GapSorter<T> sorter;
    /// The flags under a batch, and then three batches: of weights, of columns' sums, and a spare one.
    cpu::Buffer<T> rows;
    std::vector<const T*> table;
  };

  explicit Reweighter(const Spec& spec);

  /// Starts a region of the output that is this wide. The source's rows then go to `worker.gaps`.
  void start(Worker& worker, int pixels) const;
  /// For the batch whose first taps lie over the region's row `top`. Its rows hold whole chunks, and batches
  /// come in order.
  void apply(Worker& worker, int top, Rows<T> sums) const;
  /// Writes the known weights themselves.
  void weigh(Worker& worker, int top, Rows<T> weights) const;
  /// Sets the sums to NaN whose centres are missing, in some of the rows from `top` on.
  void keep_missing(const GapMap<T>& gaps, int pixels, int top, int rows, Rows<T> sums) const;
  /// About as many multiplications as that takes.
  double products(Worker& worker, int top) const;

 private:
  /// What the rows that are passed in hold afterwards.
  enum class Goal : std::uint8_t { results, weights };

  int window_rows() const { return spec_.taps.height() + batch_rows - 1; }
  int chunk_values() const { return batch_pixels * lanes_; }
  /// Sets the chunks' ways, and returns their cost.
  double choose_ways(Worker& worker, int top) const;
  /// The most that this many stamps may take from the total, if the rest is to keep the accuracy rule.
  T most_lost(int stamps) const;
  void find_weights(Worker& worker, int top, Goal goal, Rows<T> target) const;
  void by_stamps(Worker& worker, int top, Goal goal, Rows<T> target) const;
  /// Returns rows of the worker's.
  Rows<T> by_sums(Worker& worker, int top, int first_chunk, int chunks) const;

  const Spec& spec_;
  Loops<T> loops_ = loops();
  int lanes_;
  int span_ = (spec_.taps.width() - 1) * lanes_;
  /// So many chunks are summed at once.
  int longest_run_;
  T total_ = static_cast<T>(spec_.taps.sum());
  /// The taps, or else each outer product's column and row.
  std::vector<Filter<T>> filters_;
  cpu::Buffer<T> stamp_rows_;
  std::vector<T> stamp_column_;
  Stamp<T> stamp_{};
  /// For a gap in one batch, and for a chunk.
  double stamp_products_ = 0;
  double sum_products_ = 0;
  /// Whether one weight is so heavy that no stamp of it may be subtracted.
  bool is_peaked_ = false;
};

}  // namespace glconv::conv::missing
