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
  PairTools(const Spec& framed, const Spec& plain, Size tile_size, SpectrumRoom<T> room = {})
      : spec(framed), patch_spec(plain), tile(tile_size), filter(spec.taps, tile, room) {}

  /// One convolution twice. The first may have zeros around its taps, which patches do without.
  const Spec& spec;
  const Spec& patch_spec;
  Size tile;
  bool proves = needs_proof(spec);
  TapRuns tap_runs{spec.taps};
  TileFilter<T> filter;
  ProofBasis basis{spec};
  /// The sum of the positive weights or of the negative ones, whichever is larger.
  double weight_of_one_sign = (basis.budget.weight + std::abs(spec.taps.sum())) / 2;
  Forecaster<T> forecaster{basis};
  OnDemand<FineFilter<T>> fine_filter;
  OnDemand<Strips<T>> strips;
};

/// What the kernels of a bank, all framed alike, have in common of a pair of tiles.
template <class T>
struct SharedPair {
  std::array<Rect, 2> parts;
  /// With zeros for NaN and Inf.
  TilePair<T> values;
  bool all_finite = true;
  bool has_negative_values = false;
  Gauge<T> gauge;
  cpu::Buffer<T> transformed;
  /// Every kernel, wherever it lies, has a value of this share of the lane's peak under a non-zero tap.
  double lit_share = 0;
};

/// Makes the sums of one pair of tiles after another, each by the quickest ways that keep the accuracy rule
/// for its values. One per thread.
template <class T>
class alignas(128) PairJob {
 public:
  PairJob(Size tile, int lanes);

  /// If it `streams`, sums are written past the caches where they can be.
  void open(const PairTools<T>& tools, ImageView input, MutableView output, bool streams = false);
  /// Lets go of the tools. Others can then be opened.
  void close() { kit_.reset(); }
  /// Tiles that anyone may use between runs, and leave in any shape.
  TilePair<T>& spare_tiles() { return tiles_; }
  /// Either part of the output may be empty.
  void run(const std::array<Rect, 2>& parts);
  /// Does the part of run() that does not depend on the weights. No kernel has a zero in `common_taps`.
  void share(const std::array<Rect, 2>& parts, const Footprint& common_taps, SharedPair<T>& pair);
  /// Does the rest.
  void run_from(const SharedPair<T>& pair);

 private:
  enum class Way : std::uint8_t { transform, fine_transform, stamps, zeros_and_patches, patches };

  /// The scratch that belongs to one kernel.
  struct Kit {
    explicit Kit(const PairTools<T>& shared) : tools(shared) {}

    const PairTools<T>& tools;
    RowReader<T> reader{tools.spec};
    RowWriter<T> writer{tools.spec};
    std::array<NonFinite<T>, 2> non_finite{NonFinite<T>(row_lanes(tools.spec)),
                                           NonFinite<T>(row_lanes(tools.spec))};
    std::optional<Stamps<T>> stamps;
    std::optional<typename Strips<T>::Worker> patcher;
  };

  const PairTools<T>& tools() const { return kit_->tools; }
  const Spec& spec() const { return kit_->tools.spec; }
  void place(const std::array<Rect, 2>& parts);
  void read(const TilePair<T>& tiles) const;
  void take_non_finite(const TilePair<T>& tiles);
  /// Measures the values, and first takes out any NaN and Inf. Returns whether there were none.
  bool measure(const TilePair<T>& values, Gauge<T>& gauge);
  /// Whether the bright values that lie under all kernels of a bank prove all sums with such errors.
  bool light_proves(const Bounds& bounds) const;
  /// The pair's finite values, once the sums have taken their place.
  const TilePair<T>& source();
  Way choose(const TilePair<T>& values, const Gauge<T>& gauge);
  /// If they do, they are ready to apply. `is_fine` says whether the time is that of a fine transform.
  bool stamps_beat(const TilePair<T>& values, double seconds, bool is_fine, const Forecast& forecast);
  /// Makes and writes the sums of the values in `tiles_`.
  void sum(Way way);
  /// Writes the sums in `tiles_`, and makes those again that cannot be proven.
  void settle(Bounds bounds, bool is_fine);
  void put_back_non_finite();
  Patches refine(bool was_fine);
  Bounds fine_transform(const TilePair<T>& values, const TilePair<T>& sums);
  void write_sums();
  void write_patches(const Patches& patches);

  Size tile_;
  int lanes_;
  std::optional<Kit> kit_;
  ImageView input_;
  MutableView output_;
  bool streams_ = false;
  std::optional<Costs> costs_;
  std::optional<StripCosts> patch_costs_;
  double transform_seconds_ = 0;

  const SharedPair<T>* shared_ = nullptr;
  std::array<Rect, 2> parts_;
  Extents kept_;
  Extents sources_;
  bool all_finite_ = true;
  bool has_source_ = false;

  TilePair<T> tiles_;
  TilePair<T> source_;
  TilePair<T> second_try_;
  Gauge<T> gauge_;
  Proof<T> proof_{tile_, lanes_};
  TilePair<double> fine_scratch_;
  bool patcher_is_open_ = false;
};

}  // namespace glconv::conv
