#pragma once

#include "ops/conv/cpu/lookahead.hpp"

namespace glconv::conv {

/// Fetches a region a few rows before they are used. A tile's rows are too short for the processor to do so.
class RowsAhead {
 public:
  explicit RowsAhead(Lookahead region) : region_(region), fetcher_({&region_, 1}, std::max(region.rows, 1)) {
    for (int row = 0; row < 4; ++row) step();
  }
  RowsAhead(const RowsAhead&) = delete;
  RowsAhead& operator=(const RowsAhead&) = delete;

  void step() { fetcher_.step(); }

 private:
  Lookahead region_;
  Fetcher fetcher_;
};

}  // namespace glconv::conv
