#pragma once

#include "ops/conv/missing/cpu/gap_map.hpp"

namespace glconv::conv::missing {

/// Sorts a region's listed gaps by the blocks of sums that they reach, as batches move down it.
template <class T>
class GapSorter {
 public:
  /// For rows of `count` sums, each batch of which lies over `window_rows`.
  void start(int count, int span, int window_rows);
  /// A block's ring is whole unless more than `most_gaps` reach it.
  GapRings rings_for(const GapMap<T>& gaps, int top, int most_gaps);

 private:
  /// The rings' ends before this row, which is the first of a batch.
  unsigned* ends_before(int row);

  Loops<T> loops_ = loops();
  int span_ = 0;
  int window_rows_ = 0;
  /// Gaps also reach so many blocks before the first sum, and after the last.
  int margin_ = 0;
  int rings_ = 0;
  unsigned length_ = 0;
  /// The rows before this have been sorted.
  int next_row_ = 0;
  std::vector<Gap> gaps_;
  std::vector<unsigned> ends_;
  std::vector<unsigned> earlier_ends_;
};

}  // namespace glconv::conv::missing
