// Running sums that only ever add (van Herk, 1992). So they do not drift, and a NaN or a very bright pixel
// touches only the sums that it belongs to.
#include "ops/conv/cpu/box/solver.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "core/parallel.hpp"
#include "ops/conv/cpu/box/loops.hpp"
#include "ops/conv/cpu/cpu_solver.hpp"
#include "ops/conv/cpu/folding.hpp"
#include "ops/conv/cpu/row_writer.hpp"
#include "ops/conv/cpu/strip_layout.hpp"

namespace glconv::conv {
namespace {

/// Both parts of a running sum then take at most 128 terms, which keeps the accuracy rule.
constexpr int tallest_box = 128 * 128;

bool is_box(const Spec& spec) {
  const auto is_even = [](const std::vector<double>& weights) {
    return std::ranges::count(weights, weights.front()) == std::ssize(weights);
  };
  if (spec.terms.size() != 1 || spec.has_zero_taps) return false;
  return spec.taps.is_pair() ? is_even(spec.terms[0].row) && is_even(spec.terms[0].column)
                             : is_even(spec.taps.weights());
}

/// The processor does not foresee the next row of a narrow strip.
void fetch(Lookahead row) {
  if (row.row_bytes < row.stride) Fetcher({&row, 1}, 1).step();
}

StripLayout lay_out(const Spec& spec, Size output) {
  constexpr double cached_bytes = 600 << 10;
  const Costs costs(spec, output);
  const Size taps = spec.taps.size();
  const double lanes = row_lanes(spec);
  const double pixel_bytes = lanes * static_cast<double>(size_of(spec.arithmetic));
  const double across = taps.width > 1 ? 34 : 2;
  const auto seconds = [&](Size task) {
    const double values = lanes * (task.width + taps.width);
    const bool is_cached =
        std::min(taps.height, task.height) * (task.width + taps.width) * pixel_bytes < cached_bytes;
    const double down = taps.height == 1 ? 4 : is_cached ? 24 : 33;
    return (task.height + taps.height - 1) *
               (values * (costs.transfer + down * costs.product) + 3 * costs.row) +
           task.height *
               (values * across * costs.product + lanes * task.width * costs.transfer + 3 * costs.row);
  };
  const int threads = costs.threads_for(seconds(output));
  const int widest = std::max(static_cast<int>(16384 / pixel_bytes), 8 * std::min(taps.width, 1 << 24));
  StripLayout best{.task = output, .seconds = INFINITY};
  for (int strips = ceil_div(output.width, widest);; strips += 1 + strips / 4) {
    const int width = round_up(ceil_div(output.width, strips), 16);
    for (const int bands : {1, ceil_div(threads, strips), threads}) {
      const Size task{width, ceil_div(output.height, bands)};
      const int tasks = ceil_div(output.width, width) * ceil_div(output.height, task.height);
      const double all = Costs::seconds_for(tasks, seconds(task), threads);
      if (all < best.seconds) best = {task, std::min(threads, tasks), all};
    }
    if (width * pixel_bytes <= 1024 || width == 16) return best;
  }
}

template <class T>
class BoxSolver final : public tuner::Solver {
 public:
  explicit BoxSolver(SpecPtr spec) : spec_(std::move(spec)) {}

  std::string identity() const override { return cpu_identity(*spec_); }

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    const ImageView input = inputs[0].host();
    const MutableView output = folded(*spec_, input.size(), outputs[0].host());
    const StripLayout layout = lay_out(*spec_, output.size());
    while (std::ssize(workers_) < layout.threads) workers_.emplace_back(*spec_);
    for_strips(layout, output.size(), [&](Rect strip, int index) {
      Worker& worker = workers_[index];
      const int pixels = layout.task.width + taps_.width - 1;
      worker.reader.open(input, pixels);
      worker.writer.open(input, output, layout.task.width);
      worker.rows.reshape(first_kept + std::min(taps_.height, layout.task.height), (pixels + 16) * lanes_);
      run_strip(worker, strip);
    });
  }

 private:
  enum Row : std::uint8_t { recent, earlier, columns, level, sums, first_kept };

  struct alignas(128) Worker {
    explicit Worker(const Spec& spec) : reader(spec), writer(spec) {}

    RowReader<T> reader;
    RowWriter<T> writer;
    cpu::Buffer<T> rows;
  };

  /// The rows go in blocks as tall as the box. An output takes the end of one, and the start of the next.
  void run_strip(const Worker& worker, Rect strip) const {
    const int pixels = strip.width + taps_.width - 1;
    const std::ptrdiff_t count = pixels * lanes_;
    const RunningSum<T> sum{worker.rows.row(recent), worker.rows.row(earlier)};
    const auto kept = [&](int index) { return worker.rows.row(first_kept + index); };
    const auto read = [&](int y, T* row, int next = 1) {
      fetch(worker.reader.ahead(
          {strip.x - spec_->origin.x, strip.y + y + 2 * next - spec_->origin.y, pixels, 1}));
      worker.reader.read(strip.x - spec_->origin.x, strip.y + y - spec_->origin.y, pixels, row);
    };
    const auto before_term = [&](int term) {
      if (term % terms_in_a_part_ != 0) return;
      term == 0 ? void(std::fill_n(sum.earlier, count, T{0}))
                : loops_.comb(sum.recent, sum.earlier, count, 0, 1, true);
      std::fill_n(sum.recent, count, T{0});
    };
    for (int y = 0; taps_.height == 1 && y < strip.height; ++y) {
      read(y, worker.rows.row(columns));
      scale_(worker.rows.row(columns), count, weight_);
      finish_row(worker, worker.rows.row(columns), strip, y);
    }
    for (int top = 0; taps_.height > 1 && top < strip.height; top += taps_.height) {
      const int height = std::min(taps_.height, strip.height - top);
      // All rows of a later block but its last were read for the block before.
      for (int y = taps_.height - 1; y >= 0; --y) {
        T* const row = kept(top == 0 ? std::min(y, height - 1) : y);
        if (top == 0 || y == taps_.height - 1) read(top + y, row, top == 0 ? -1 : 1);
        before_term(taps_.height - 1 - y);
        loops_.add_and_keep(sum, row, weight_, count);
      }
      finish_row(worker, kept(0), strip, top);
      for (int y = 1; y < height; ++y) {
        read(top + taps_.height + y - 1, kept(y - 1));
        before_term(y - 1);
        loops_.add_and_join(sum, kept(y - 1), weight_, kept(y), worker.rows.row(columns), count);
        finish_row(worker, worker.rows.row(columns), strip, top + y);
      }
    }
  }

  /// Sums along a row of columns' sums, which it writes over. Each digit of the box's width takes so many
  /// windows of its own length, and those are sums of the last digit's.
  void finish_row(const Worker& worker, T* windows, Rect strip, int y) const {
    T* const result = taps_.width > 1 ? worker.rows.row(sums) : windows;
    fetch(worker.writer.ahead({strip.x, strip.y + y + 1, strip.width, 1}));
    T* longer = worker.rows.row(level);
    std::ptrdiff_t length = 1;
    for (std::ptrdiff_t done = 0; taps_.width > 1 && done < taps_.width; std::swap(windows, longer)) {
      const int base = length < 16 ? 4 : 32;
      const auto left = static_cast<int>((taps_.width - done) / length);
      const int digit = left <= base ? left : left % base;
      if (digit > 0)
        loops_.comb(windows + done * lanes_, result, strip.width * lanes_, length * lanes_, digit, done > 0);
      done += digit * length;
      if (done < taps_.width) {
        loops_.comb(windows, longer, (strip.width + taps_.width - length * base) * lanes_, length * lanes_,
                    base, false);
      }
      length *= base;
    }
    worker.writer.write(strip.x, strip.y + y, strip.width, result);
  }

  SpecPtr spec_;
  Size taps_ = spec_->taps.size();
  T weight_ = static_cast<T>(spec_->taps.at(0, 0));
  std::ptrdiff_t lanes_ = row_lanes(*spec_);
  int terms_in_a_part_ = std::max(32, static_cast<int>(std::sqrt(taps_.height)));
  BoxLoops<T> loops_ = box_loops();
  decltype(PixelLoops<T>::scale) scale_ = PixelLoops<T>(pixel_loops()).scale;
  std::deque<Worker> workers_;
};

}  // namespace

std::optional<tuner::Variant> box_variant(const SpecPtr& spec, Size input) {
  if (spec->reweights() || spec->taps.height() > tallest_box || !is_box(*spec)) return std::nullopt;
  return tuner::Variant{.name = "cpu/box",
                        .estimate = lay_out(*spec, folded_size(*spec, input)).seconds,
                        .build = [spec] { return make_solver<BoxSolver>(spec); }};
}

}  // namespace glconv::conv
