#pragma once

#include <mutex>

#include "ops/conv/cpu/fft/fine_filter.hpp"
#include "ops/conv/cpu/fft/forecast.hpp"
#include "ops/conv/cpu/fft/patches.hpp"
#include "ops/conv/cpu/fft/stamps.hpp"
#include "ops/conv/cpu/strips.hpp"

namespace glconv::conv {

/// Something costly that is made when it is first needed, by any thread.
template <class Made>
class OnDemand {
 public:
  template <class... Args>
  const Made& get(const Args&... args) const {
    std::call_once(once_, [&] { made_.emplace(args...); });
    return *made_;
  }

 private:
  mutable std::once_flag once_;
  mutable std::optional<Made> made_;
};

/// The ways to sum a pair of tiles, which all threads share.
template <class T>
struct PairTools {
  PairTools(const Spec& convolution, Size tile_size) : spec(convolution), tile(tile_size) {}

  const Spec& spec;
  Size tile;
  bool proves = needs_proof(spec);
  TapRuns tap_runs{spec.taps};
  TileFilter<T> filter{spec.taps, tile};
  ProofBasis basis{spec};
  Forecaster<T> forecaster{basis};
  OnDemand<FineFilter<T>> fine_filter;
  OnDemand<Strips<T>> strips;
};

/// Makes the sums of one pair of tiles after another, each by the quickest ways that keep the accuracy rule
/// for its values. One per thread.
template <class T>
class alignas(128) PairJob {
 public:
  explicit PairJob(const PairTools<T>& tools);

  void open(ImageView input, MutableView output);
  /// Either part of the output may be empty.
  void run(const std::array<Rect, 2>& parts);

 private:
  enum class Way : std::uint8_t { transform, fine_transform, stamps, zeros_and_patches, patches };

  void read(const TilePair<T>& tiles) const;
  /// Measures the values, and first takes out any NaN and Inf.
  void measure();
  /// The pair's finite values, once the sums have taken their place.
  const TilePair<T>& source();
  Way choose();
  /// If they do, they are ready to apply. `is_fine` says whether the time is that of a fine transform.
  bool stamps_beat(double seconds, bool is_fine, const Forecast& forecast);
  /// Makes the sums, and returns the patches that have to be made again.
  Patches sum(Way way);
  void put_back_non_finite();
  Patches refine(bool was_fine);
  Bounds fine_transform(const TilePair<T>& values, const TilePair<T>& sums);
  void write_sums();
  void write_patches(const Patches& patches);

  const PairTools<T>& tools_;
  const Spec& spec_ = tools_.spec;
  int lanes_ = row_lanes(spec_);
  ImageView input_;
  MutableView output_;
  RowReader<T> reader_{spec_};
  RowWriter<T> writer_{spec_};
  std::optional<Costs> costs_;
  std::optional<StripCosts> patch_costs_;
  double transform_seconds_ = 0;

  std::array<Rect, 2> parts_;
  Extents kept_;
  Extents sources_;
  bool all_finite_ = true;
  bool has_source_ = false;

  TilePair<T> tiles_;
  TilePair<T> source_;
  TilePair<T> second_try_;
  Gauge<T> gauge_;
  Proof<T> proof_{tools_.basis, tools_.tile, lanes_};
  std::array<NonFinite<T>, 2> non_finite_{{{tools_.tap_runs, lanes_}, {tools_.tap_runs, lanes_}}};
  TilePair<double> fine_scratch_;
  std::optional<Stamps<T>> stamps_;
  std::optional<typename Strips<T>::Worker> patcher_;
  bool patcher_is_open_ = false;
};

}  // namespace glconv::conv
