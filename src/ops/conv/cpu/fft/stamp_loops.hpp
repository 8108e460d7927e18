#pragma once

#include <array>
#include <cstddef>

#include "cpu/targets.hpp"
#include "glconv/format.hpp"

namespace glconv::conv {

constexpr int cluster_span = 16;
constexpr int cluster_rows = 4;

/// Short columns of values that lie close together, and their places after the first.
template <class T>
struct Cluster {
  int count = 0;
  std::array<int, cluster_span> places;
  std::array<std::array<T, cluster_rows>, cluster_span> columns;
};

template <class T>
struct StampLoops {
  /// sums[y][x] += Σ column[row] × stamp[y - row][x - place]. Rows of sums are aligned, and x is rounded
  /// outwards to whole vectors.
  void (*add_cluster)(const Cluster<T>& cluster, const T* stamp, std::ptrdiff_t stamp_pitch, T* sums,
                      std::ptrdiff_t sums_pitch, Size size);
};

cpu::ForBothReals<StampLoops> stamp_loops();

}  // namespace glconv::conv
