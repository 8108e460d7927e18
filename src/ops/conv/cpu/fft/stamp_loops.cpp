#include "ops/conv/cpu/fft/stamp_loops.hpp"

#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/conv/cpu/fft/stamp_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace glconv::conv::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

/// Takes `Rows` rows at a time, so that each load of weights serves several, and then the rest.
template <int Rows, class T>
HWY_INLINE void add_rows(const Cluster<T>& cluster, const T* stamp, std::ptrdiff_t stamp_pitch, T* sums,
                         std::ptrdiff_t sums_pitch, Size size) {
  const hn::ScalableTag<T> d;
  for (; size.height >= Rows; size.height -= Rows, stamp += Rows * stamp_pitch, sums += Rows * sums_pitch) {
    for (int x = 0; x < size.width; x += HWY_LANES(T)) {
      hn::Vec<decltype(d)> totals[Rows];
#pragma GCC unroll 8
      for (auto& total : totals) total = hn::Zero(d);
      for (int i = 0; i < cluster.count; ++i) {
        hn::Vec<decltype(d)> values[cluster_rows];
#pragma GCC unroll 4
        for (int row = 0; row < cluster_rows; ++row) values[row] = hn::Set(d, cluster.columns[i][row]);
        const T* weights = stamp + x - cluster.places[i] - (cluster_rows - 1) * stamp_pitch;
#pragma GCC unroll 16
        for (int y = 1 - cluster_rows; y < Rows; ++y, weights += stamp_pitch) {
          auto weight = hn::LoadU(d, weights);
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
          // Or else GCC loads it anew for every multiplication.
          asm("" : "+v"(weight.raw));
#endif
#pragma GCC unroll 4
          for (int row = 0; row < cluster_rows; ++row) {
            if (y + row >= 0 && y + row < Rows)
              totals[y + row] = hn::MulAdd(weight, values[row], totals[y + row]);
          }
        }
      }
#pragma GCC unroll 8
      for (int y = 0; y < Rows; ++y) {
        T* place = sums + y * sums_pitch + x;
        hn::Store(hn::Add(hn::Load(d, place), totals[y]), d, place);
      }
    }
  }
  if constexpr (Rows > 1) add_rows<Rows / 2>(cluster, stamp, stamp_pitch, sums, sums_pitch, size);
}

template <class T>
void add_cluster(const Cluster<T>& cluster, const T* stamp, std::ptrdiff_t stamp_pitch, T* sums,
                 std::ptrdiff_t sums_pitch, Size size) {
  const auto early = static_cast<int>(reinterpret_cast<std::uintptr_t>(sums) / sizeof(T) % HWY_LANES(T));
  add_rows<8>(cluster, stamp - early, stamp_pitch, sums - early, sums_pitch,
              {size.width + early, size.height});
}

}  // namespace

cpu::ForBothReals<StampLoops> own_stamp_loops() { return {{add_cluster<float>}, {add_cluster<double>}}; }

}  // namespace glconv::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::conv {

HWY_EXPORT(own_stamp_loops);

cpu::ForBothReals<StampLoops> stamp_loops() { return HWY_DYNAMIC_DISPATCH(own_stamp_loops)(); }

}  // namespace glconv::conv
#endif
