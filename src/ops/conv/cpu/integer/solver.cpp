#include "ops/conv/cpu/integer/solver.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>

#include "core/program.hpp"
#include "cpu/buffer.hpp"
#include "cpu/convert.hpp"
#include "ops/conv/cpu/cpu_solver.hpp"
#include "ops/conv/cpu/integer/loops.hpp"
#include "ops/conv/cpu/strip_layout.hpp"

namespace glconv::conv {
namespace {

/// 255 times this still fits 16 bits.
constexpr int most_weight = 257;

/// Weights that are `unit` times these integers.
struct Multiples {
  std::vector<std::uint16_t> weights;
  double unit = 0;
  int sum = 0;
  int abs_sum = 0;
};

std::optional<Multiples> as_multiples(const std::vector<double>& weights) {
  const double least = smallest_non_zero(weights);
  for (int parts = 1; parts <= 4 && std::isfinite(least) && weights.size() <= most_weight; ++parts) {
    Multiples made{.weights = {}, .unit = least / parts};
    for (const double weight : weights) {
      const double times = std::rint(weight / made.unit);
      if (std::abs(times) > most_weight || std::abs(weight - times * made.unit) > 1e-9 * least) break;
      made.weights.push_back(static_cast<std::uint16_t>(static_cast<int>(times)));
      made.sum += static_cast<int>(times);
      made.abs_sum += std::abs(static_cast<int>(times));
    }
    if (made.weights.size() == weights.size()) return made;
  }
  return std::nullopt;
}

/// Nothing where a tie is possible but not seen, or where 16 bits of the reciprocal are too few.
std::optional<Division> division_by(int divisor) {
  const int shift = static_cast<int>(std::bit_width(static_cast<unsigned>(divisor))) - 1;
  const auto half = static_cast<std::uint16_t>(divisor / 2);
  if (divisor == 1 || divisor > 256) return std::nullopt;
  if (divisor == 1 << shift) return Division{0, half, shift};
  const int one = 1 << (16 + shift);
  const int reciprocal = ceil_div(one, divisor);
  if (divisor % 2 == 0 || (reciprocal * divisor - one) * (255 * divisor + half) >= one) return std::nullopt;
  return Division{static_cast<std::uint16_t>(reciprocal), half, shift};
}

struct Plan {
  Multiples column;
  Multiples row;
  double scale;
  /// If the result is a plain mean. Or else the sums are converted.
  std::optional<Division> division;
  cpu::DirectConverter convert;
};

std::optional<Plan> plan_for(const Spec& spec) {
  if (spec.input.type != PixelType::u8 || spec.color != ColorMode::each || spec.terms.size() != 1 ||
      spec.reweights() || !spec.source_is_whole() || !spec.fused.store.is_identity() ||
      spec.border.value < 0 || spec.border.value > 255)
    return std::nullopt;
  const std::optional<Multiples> column = as_multiples(spec.terms[0].column);
  const std::optional<Multiples> row = column ? as_multiples(spec.terms[0].row) : std::nullopt;
  if (!column || !row) return std::nullopt;
  const int weight = column->abs_sum * row->abs_sum;
  const bool is_signed = column->sum * row->sum != weight;
  const double scale = spec.scale * column->unit * row->unit;
  const auto convert = cpu::direct_converter(is_signed ? PixelType::i16 : PixelType::u16, spec.output.type);
  const auto is_float = [](double value) { return value == 0 || std::isnormal(static_cast<float>(value)); };
  if (weight > most_weight / (is_signed ? 2 : 1) || convert == nullptr || !is_float(scale) ||
      !is_float(spec.offset))
    return std::nullopt;
  const bool is_mean = !is_signed && spec.output.type == PixelType::u8 && spec.offset == 0 &&
                       std::abs(scale * weight - 1) < 1e-9;
  return Plan{*column, *row, scale, is_mean ? division_by(weight) : std::nullopt, convert};
}

StripLayout lay_out(const Spec& spec, const Plan& plan, Size output) {
  constexpr int most_values = 6144;
  const Costs costs(spec, output);
  const int channels = spec.input.channels;
  const double products = 1.1 * (spec.taps.width() + spec.taps.height()) + (plan.division ? 5 : 12);
  const auto seconds = [&](Size task) {
    return task.height *
           ((task.width * products * costs.product + spec.taps.width() * 2e-9) * channels + costs.row);
  };
  const int threads = costs.threads_for(seconds(output));
  const int strips = ceil_div(output.width, std::max(most_values / channels, 64));
  const Size task{ceil_div(output.width, strips), ceil_div(output.height, threads > 1 ? 4 * threads : 1)};
  const int tasks = strips * ceil_div(output.height, task.height);
  return {task, std::min(threads, tasks), Costs::seconds_for(tasks, seconds(task), threads)};
}

/// Columns are summed straight from the image, and then each row of those.
class IntegerSolver final : public tuner::Solver {
 public:
  IntegerSolver(SpecPtr spec, Plan plan) : spec_(std::move(spec)), plan_(std::move(plan)) {}

  std::string identity() const override { return cpu_identity(*spec_); }

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    const ImageView input = inputs[0].host();
    const MutableView output = outputs[0].host();
    const StripLayout layout = lay_out(*spec_, plan_, output.size());
    if (std::ssize(workers_) < layout.threads) workers_.resize(layout.threads);
    if (spec_->border.mode == BorderMode::constant && spec_->taps.height() > 1)
      outside_.resize(std::max(outside_.size(), input.row_bytes()),
                      static_cast<std::uint8_t>(spec_->border.value));
    for_strips(layout, output.size(), [&](Rect strip, int index) {
      Worker& worker = workers_[index];
      worker.rows.resize(spec_->taps.height());
      worker.sums.reshape(2, (layout.task.width + spec_->taps.width()) * channels_);
      for (int y = strip.y; y < strip.y + strip.height; ++y) {
        sum_columns(worker, input, strip.x - spec_->origin.x, y - spec_->origin.y,
                    strip.width + spec_->taps.width() - 1);
        write_row(worker, output.address(strip.x, y), strip.width * channels_);
      }
    });
  }

 private:
  struct alignas(128) Worker {
    std::vector<const std::uint8_t*> rows;
    cpu::Buffer<std::uint16_t> sums;
  };

  void sum_columns(Worker& worker, ImageView input, int first, int top, int pixels) const {
    const Border border = spec_->border;
    for (int i = 0; i < std::ssize(worker.rows); ++i) {
      const int y = program::bordered(top + i, input.height(), border.mode);
      worker.rows[i] = y < 0 ? outside_.data() : input.row<std::uint8_t>(y);
    }
    const auto place = [&](int x) { return worker.sums.row(0) + (x - first) * channels_; };
    const auto sum = [&](int from, int count, std::uint16_t* to) {
      loops_.down(worker.rows.data(), from * channels_, plan_.column.weights, to, count * channels_);
    };
    const int end = first + pixels;
    const int left = std::clamp(0, first, end);
    const int right = std::clamp(input.width(), first, end);
    sum(left, right - left, place(left));
    const auto outside = static_cast<std::uint16_t>(static_cast<int>(border.value) * plan_.column.sum);
    for (const auto& [from, until] : {std::pair(first, left), std::pair(right, end)}) {
      for (int x = from; x < until; ++x) {
        const int shown = program::bordered(x, input.width(), border.mode);
        if (shown >= 0 && (shown < left || shown >= right)) {
          sum(shown, 1, place(x));
          continue;
        }
        for (int i = 0; i < channels_; ++i) place(x)[i] = shown < 0 ? outside : place(shown)[i];
      }
    }
  }

  void write_row(const Worker& worker, std::byte* to, std::ptrdiff_t count) const {
    if (plan_.division) {
      return loops_.mean_along(worker.sums.row(0), channels_, plan_.row.weights, *plan_.division,
                               reinterpret_cast<std::uint8_t*>(to), count);
    }
    loops_.along(worker.sums.row(0), channels_, plan_.row.weights, worker.sums.row(1), count);
    plan_.convert(reinterpret_cast<const std::byte*>(worker.sums.row(1)), to, count, plan_.scale,
                  spec_->offset);
  }

  SpecPtr spec_;
  Plan plan_;
  std::ptrdiff_t channels_ = spec_->input.channels;
  IntegerLoops loops_ = integer_loops();
  /// A row of the border's constant.
  std::vector<std::uint8_t> outside_;
  std::deque<Worker> workers_;
};

}  // namespace

std::optional<tuner::Variant> integer_variant(const SpecPtr& spec, Size input) {
  const std::optional<Plan> plan = plan_for(*spec);
  if (!plan) return std::nullopt;
  return tuner::Variant{
      .name = "cpu/integer",
      .estimate = lay_out(*spec, *plan, spec->output_size(input)).seconds,
      .build = [spec, made = *plan] { return std::make_unique<IntegerSolver>(spec, made); }};
}

}  // namespace glconv::conv
