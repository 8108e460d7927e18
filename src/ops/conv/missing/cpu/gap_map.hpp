#pragma once

#include <vector>

#include "ops/conv/missing/cpu/loops.hpp"

namespace glconv::conv::missing {

/// Where the values of a region of the source are missing, noted row by row.
template <class T>
class GapMap {
 public:
  /// Starts a region whose rows have `count` values. They seem to go on with known ones up to `words`.
  void start(int count, int words);
  /// Notes the NaNs of the next row, and puts zeros in their place.
  void take(T* values);

  bool any() const { return starts_.back().rows_with_gaps > 0; }
  bool any_in(int first_row, int end_row) const {
    return starts_[end_row].rows_with_gaps > starts_[first_row].rows_with_gaps;
  }
  bool any_crowded_in(int first_row, int end_row) const {
    return starts_[end_row].crowded_rows > starts_[first_row].crowded_rows;
  }
  // These are only for a region that has any.
  const std::uint64_t* words(int row) const { return &words_[place_of(row)]; }
  /// Those that are not in crowded words.
  std::span<const Gap> listed(int first_row, int end_row) const {
    return {list_.data() + starts_[first_row].listed, list_.data() + starts_[end_row].listed};
  }
  /// For each word, of that word in all rows before this one.
  const Tally* tallies_before(int row) const { return &tallies_[place_of(row)]; }

 private:
  /// What comes before a row.
  struct Start {
    std::size_t listed = 0;
    int rows_with_gaps = 0;
    int crowded_rows = 0;
  };

  std::size_t place_of(int row) const { return static_cast<std::size_t>(row) * row_words_; }

  Loops<T> loops_ = loops();
  int count_ = 0;
  int row_words_ = 0;
  std::vector<Start> starts_ = {{}};
  std::vector<std::uint64_t> words_;
  std::vector<Tally> tallies_;
  std::vector<Gap> list_;
};

}  // namespace glconv::conv::missing
