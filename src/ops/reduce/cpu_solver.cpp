#include <cfloat>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "core/parallel.hpp"
#include "core/values.hpp"
#include "cpu/buffer.hpp"
#include "cpu/convert.hpp"
#include "ops/reduce/loops.hpp"
#include "ops/reduce/variants.hpp"

namespace glconv::reduce {
namespace {

/// What some values of one channel come to.
struct Part {
  double value = 0;
  double nans = 0;
};

double joined(Statistic statistic, double a, double b) {
  return statistic == Statistic::minimum   ? std::min(a, b)
         : statistic == Statistic::maximum ? std::max(a, b)
                                           : a + b;
}

/// The image's values, row after row, are cut into lines of whole pixels and vectors, and those into chunks
/// and blocks. The cuts follow from the size alone, so neither threads nor strides change a sum.
template <class T>
class CpuSolver final : public tuner::Solver {
 public:
  explicit CpuSolver(const Spec& spec) : spec_(spec) {}

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    // Sums of so many of the largest doubles, at this scale, stay finite.
    constexpr double safe_scale = 0x1p-64;
    const ImageView image = inputs[0].host();
    fold_blocks(image, 1);
    bool overflowed = false;
    for (int channel = 0; channel < channels_; ++channel) {
      const double value = result(image, channel);
      overflowed |= !std::isfinite(value) && (spec_.skips_nan || total(channel).nans == 0);
      store_value(outputs[0].host().address(0, 0, channel), spec_.output, value);
    }
    if (!overflowed || !spec_.adds() || spec_.input.type != PixelType::f64) return;
    // The channels that did not overflow keep their first result, as small values vanish in this one.
    finite_.resize(channels_);
    for (int channel = 0; channel < channels_; ++channel)
      finite_[channel] = std::isfinite(result(image, channel));
    fold_blocks(image, safe_scale);
    for (int channel = 0; channel < channels_; ++channel) {
      double value = result(image, channel);
      // Rounding must not lift a mean beyond the range.
      if (spec_.statistic == Statistic::mean && std::isfinite(value))
        value = std::clamp(value, -DBL_MAX * safe_scale, DBL_MAX * safe_scale);
      if (!finite_[channel])
        store_value(outputs[0].host().address(0, 0, channel), spec_.output, value / safe_scale);
    }
  }

  std::string identity() const override {
    return fmt::format("{} on {}", describe(spec_), cpu::target().name);
  }

 private:
  /// A float holds the sum of this many 16-bit values exactly.
  static constexpr int block_lines = 256;
  static constexpr int chunk_lines = sizeof(T) == 4 ? 64 : 32;

  void fold_blocks(ImageView image, T scale) {
    constexpr int blocks_per_task = 8;
    const std::int64_t values = image.size().area() * channels_;
    const std::int64_t block = block_lines * width_;
    const std::int64_t blocks = ceil_div(values, block);
    parts_.resize(blocks * channels_);
    parallel_tasks(static_cast<int>(ceil_div<std::int64_t>(blocks, blocks_per_task)),
                   static_cast<int>(scratch_.size()), [&](int task, int worker) {
                     const std::int64_t first = std::int64_t{task} * blocks_per_task;
                     for (std::int64_t i = first; i < std::min(first + blocks_per_task, blocks); ++i)
                       fold_block(image, i * block, std::min((i + 1) * block, values), scale,
                                  scratch_[worker], &parts_[i * channels_]);
                   });
  }

  void fold_block(ImageView image, std::int64_t first, std::int64_t end, T scale, cpu::Buffer<T>& scratch,
                  Part* parts) const {
    const std::int64_t chunk = chunk_lines * width_;
    scratch.reshape(1, chunk + 2 * width_);
    T* totals = scratch.row() + chunk;
    T* nans = totals + width_;
    std::fill_n(totals, width_, neutral_);
    std::fill_n(nans, width_, 0);
    for (std::int64_t at = first; at < end; at += chunk)
      fold_chunk(image, at, std::min(chunk, end - at), scale, scratch.row(), totals, nans);
    // A line holds a power of two of pixels, which are joined in pairs.
    for (int channel = 0; channel < channels_; ++channel) {
      std::array<double, fold_lanes> lanes;
      int pixels = 0;
      double nan_count = 0;
      for (std::int64_t i = channel; i < width_; i += channels_) {
        lanes[pixels++] = totals[i];
        if (expects_nan_) nan_count += nans[i];
      }
      for (pixels /= 2; pixels > 0; pixels /= 2) {
        for (int i = 0; i < pixels; ++i) lanes[i] = joined(spec_.statistic, lanes[i], lanes[i + pixels]);
      }
      parts[channel] = {lanes[0], nan_count};
    }
  }

  /// Folds so many values from `first` on: where they lie, or else from a copy in `room` of whole lines.
  void fold_chunk(ImageView image, std::int64_t first, std::int64_t count, T scale, T* room, T* totals,
                  T* nans) const {
    const std::int64_t per_row = std::int64_t{image.width()} * channels_;
    const std::int64_t padded = round_up(count, width_);
    const auto lines = static_cast<int>(padded / width_);
    auto y = static_cast<int>(first / per_row);
    std::int64_t x = first % per_row;
    const bool gapless = image.strides().row == per_row * value_bytes_;
    if (fold_stored_ != nullptr && scale == 1 && padded == count && (gapless || x + count <= per_row))
      return fold_stored_(image.row(y) + x * value_bytes_, lines, width_, totals, nans);
    for (std::int64_t done = 0; done < count; x = 0, ++y) {
      const std::int64_t length = gapless ? count : std::min(count - done, per_row - x);
      load_(image.row(y) + x * value_bytes_, room + done, length);
      done += length;
    }
    for (std::int64_t i = 0; scale != 1 && i < count; ++i) room[i] *= scale;
    std::fill(room + count, room + padded, neutral_);
    fold_copy_(room, lines, width_, totals, nans);
  }

  /// Of all blocks. Sums carry what each addition lost.
  Part total(int channel) const {
    Part all{neutral_};
    double lost = 0;
    for (std::size_t i = channel; i < parts_.size(); i += channels_) {
      const double next = joined(spec_.statistic, all.value, parts_[i].value);
      const double taken = next - all.value;
      lost += (all.value - (next - taken)) + (parts_[i].value - taken);
      all = {next, all.nans + parts_[i].nans};
    }
    if (spec_.adds() && std::isfinite(all.value)) all.value += lost;
    return all;
  }

  double result(ImageView image, int channel) const {
    const auto [value, nans] = total(channel);
    const double numbers = static_cast<double>(image.size().area()) - nans;
    if ((nans > 0 && !spec_.skips_nan) || (numbers == 0 && spec_.statistic != Statistic::sum)) return NAN;
    return spec_.statistic == Statistic::mean ? value / numbers : value;
  }

  Spec spec_;
  int channels_ = spec_.input.channels;
  std::int64_t value_bytes_ = static_cast<std::int64_t>(size_of(spec_.input.type));
  std::int64_t width_ = std::lcm<std::int64_t>(channels_, fold_lanes);
  T neutral_ = spec_.adds() ? 0 : spec_.statistic == Statistic::minimum ? INFINITY : -INFINITY;
  bool expects_nan_ = !is_integer(spec_.input.type);
  decltype(cpu::Converter<T>::load) load_ = cpu::converter<T>(spec_.input.type).load;
  typename Loops<T>::Fold fold_stored_ = Loops<T>(loops()).fold(spec_.statistic, spec_.input.type);
  typename Loops<T>::Fold fold_copy_ =
      Loops<T>(loops()).fold(spec_.statistic, sizeof(T) == 4 ? PixelType::f32 : PixelType::f64);
  std::vector<Part> parts_;
  std::vector<bool> finite_;
  std::vector<cpu::Buffer<T>> scratch_ = std::vector<cpu::Buffer<T>>(thread_count());
};

std::unique_ptr<tuner::Solver> make_solver(const Spec& spec) {
  const PixelType type = spec.input.type;
  if (arithmetic_type(type) == PixelType::f64 || (spec.adds() && !is_integer(type)))
    return std::make_unique<CpuSolver<double>>(spec);
  return std::make_unique<CpuSolver<float>>(spec);
}

}  // namespace

std::vector<tuner::Variant> cpu_variants(const Spec& spec, Size size) {
  constexpr double bytes_per_second = 2e10;
  // More threads than this gain little, as they wait for memory.
  constexpr int useful_threads = 6;
  const auto bytes = static_cast<double>(size.area() * spec.input.pixel_bytes());
  return {{"cpu/blocks", Storage::host,
           1e-6 + bytes / bytes_per_second / std::min(thread_count(), useful_threads), 0,
           [spec] { return make_solver(spec); }}};
}

}  // namespace glconv::reduce
