#pragma once

#include <array>

#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "glconv/kernel.hpp"

namespace glconv::conv {

/// The positions from `first` up to `end`.
struct Run {
  int first = 0;
  int end = 0;
};

/// Runs, row by row.
class RunRows {
 public:
  void clear();
  /// Adds a run to the right of the open row's others.
  void add(Run run);
  void end_row() { starts_.push_back(runs_.size()); }

  std::span<const Run> row(int y) const { return {runs_.data() + starts_[y], runs_.data() + starts_[y + 1]}; }
  bool any_in_rows(int first, int count) const { return starts_[first] != starts_[first + count]; }

 private:
  std::vector<Run> runs_;
  std::vector<std::size_t> starts_{0};
};

enum class Taps : std::uint8_t { non_zero, positive, negative };

/// Where a kernel's taps lie. That is worked out when it is first needed, by any thread.
class TapRuns {
 public:
  explicit TapRuns(const Kernel& taps) : taps_(taps) {}

  int height() const { return taps_.height(); }
  const RunRows& of(Taps which) const;

 private:
  const Kernel& taps_;
  mutable std::once_flag found_;
  mutable std::array<RunRows, 3> runs_;
};

/// The pixels of one output row at which some taps lie over some source pixels. The cost follows the number
/// of runs, not their area.
class ReachedSums {
 public:
  /// The first tap of output pixel x lies over pixel x of the source's row `top`.
  void find(const RunRows& source, int top, const TapRuns& taps, Taps which, int pixels);

  /// Calls visit(run) for each run of those pixels.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (int first = next(0, true); first < pixels_;) {
      const int end = next(first, false);
      visit(Run{first, end});
      first = next(end, true);
    }
  }

 private:
  void mark(int first, int end);
  /// The first pixel from `from` on that is marked, or that is not; or else the row's end.
  int next(int from, bool marked) const;

  std::vector<std::uint64_t> bits_;
  int pixels_ = 0;
};

}  // namespace glconv::conv
