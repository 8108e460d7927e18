#include "ops/conv/cpu/stencil/solver.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "core/numbers.hpp"
#include "core/program.hpp"
#include "ops/conv/cpu/cpu_solver.hpp"
#include "ops/conv/cpu/stencil/loops.hpp"
#include "ops/conv/cpu/strip_layout.hpp"

namespace glconv::conv {
namespace {

bool needs_no_conversion(const Spec& spec) {
  return spec.input.type == spec.arithmetic && spec.output.type == spec.arithmetic &&
         spec.color == ColorMode::each && !spec.reweights() && spec.summand == Summand::values &&
         spec.scale == 1 && spec.offset == 0 && spec.fused.load.is_identity() &&
         spec.fused.store.is_identity();
}

/// How many weights are not 0. Nothing if they are too many, or if the product of two factors underflows.
std::optional<int> count_taps(const Kernel& taps) {
  if (taps.size().area() > std::int64_t{most_stencil_taps} * most_stencil_taps) return std::nullopt;
  int count = 0;
  for (int y = 0; y < taps.height(); ++y) {
    for (int x = 0; x < taps.width(); ++x) {
      if (taps.at(x, y) == 0) continue;
      if (++count > most_stencil_taps || !std::isnormal(static_cast<float>(taps.at(x, y))))
        return std::nullopt;
    }
  }
  return count;
}

int shown_at(int index, int length, BorderMode border) {
  return index >= 0 && index < length ? index : program::bordered(index, length, border);
}

StripLayout lay_out(const Spec& spec, int taps, Size output) {
  constexpr int most_values = 16384;
  const Costs costs(spec, output);
  const int channels = spec.input.channels;
  const double value = 2.6 * taps * costs.product + costs.transfer;
  const int values_at_ends = std::min(spec.taps.width() - 1, output.width) * channels;
  const double row = (3 + values_at_ends) * taps * 0.35e-9;
  const double seconds = output.height * (value * output.width * channels + row);
  const int threads = costs.threads_for(seconds);
  const int strips = ceil_div(output.width, std::max(most_values / channels, 64));
  const Size task{ceil_div(output.width, strips), ceil_div(output.height, threads > 1 ? 4 * threads : 1)};
  const int tasks = strips * ceil_div(output.height, task.height);
  return {task, std::min(threads, tasks), Costs::seconds_for(tasks, seconds / tasks, threads)};
}

/// Those of the negative weights and then of the positive, each from small to large.
std::vector<glm::ivec2> places_in(const Kernel& taps) {
  std::vector<glm::ivec2> places;
  for (int y = 0; y < taps.height(); ++y) {
    for (int x = 0; x < taps.width(); ++x) {
      if (taps.at(x, y) != 0) places.emplace_back(x, y);
    }
  }
  std::ranges::sort(places, {}, [&](glm::ivec2 place) {
    const double weight = taps.at(place.x, place.y);
    return std::tuple(weight > 0, std::abs(weight), place.y, place.x);
  });
  return places;
}

template <class T>
class StencilSolver final : public tuner::Solver {
 public:
  explicit StencilSolver(SpecPtr spec) : spec_(std::move(spec)) {
    for (const glm::ivec2 place : places_in(spec_->taps)) {
      const double weight = spec_->taps.at(place.x, place.y);
      weights_.values[weights_.count++] = static_cast<T>(weight);
      weights_.negatives += weight < 0 ? 1 : 0;
      offsets_.push_back(place - spec_->origin);
    }
  }

  std::string identity() const override { return cpu_identity(*spec_); }

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    const ImageView input = inputs[0].host();
    const MutableView output = outputs[0].host();
    const StripLayout layout = lay_out(*spec_, weights_.count, output.size());
    if (std::ssize(ends_) < layout.threads) ends_.resize(layout.threads);
    if (spec_->border.mode == BorderMode::constant && spec_->taps.height() > 1)
      outside_row_.resize(input.width() * channels_, outside_);
    for_strips(layout, output.size(),
               [&](Rect strip, int worker) { sum_strip(input, output, strip, ends_[worker]); });
  }

 private:
  StencilPlaces places_at(int x, int channel, int width) const {
    StencilPlaces places{x * channels_ + channel};
    for (std::size_t tap = 0; tap < offsets_.size(); ++tap) {
      const int shown = shown_at(x + offsets_[tap].x, width, spec_->border.mode);
      places.taps[tap] = shown < 0 ? StencilPlaces::outside : shown * channels_ + channel;
    }
    return places;
  }

  void sum_strip(ImageView input, MutableView output, Rect strip, std::vector<StencilPlaces>& ends) const {
    const int end = strip.x + strip.width;
    const int left = std::clamp(spec_->origin.x, strip.x, end);
    const int right = std::clamp(input.width() + spec_->origin.x - spec_->taps.width() + 1, left, end);
    const StencilPlaces inner = places_at(left, 0, input.width());
    ends.clear();
    for (const auto& [from, until] : {std::pair(strip.x, left), std::pair(right, end)}) {
      for (int x = from; x < until; ++x) {
        for (int channel = 0; channel < channels_; ++channel)
          ends.push_back(places_at(x, channel, input.width()));
      }
    }
    std::array<const T*, most_stencil_taps> rows{};
    for (int y = strip.y; y < strip.y + strip.height; ++y) {
      for (std::size_t tap = 0; tap < offsets_.size(); ++tap) {
        const int shown = shown_at(y + offsets_[tap].y, input.height(), spec_->border.mode);
        rows[tap] = shown < 0 ? outside_row_.data() : input.row<T>(shown);
      }
      if (left < right)
        loops_.sum_run(rows.data(), weights_, inner, (right - left) * channels_, output.row<T>(y));
      loops_.sum_each(rows.data(), weights_, ends, outside_, output.row<T>(y));
    }
  }

  SpecPtr spec_;
  /// From the output pixel.
  std::vector<glm::ivec2> offsets_;
  StencilWeights<T> weights_;
  std::ptrdiff_t channels_ = spec_->input.channels;
  StencilLoops<T> loops_ = stencil_loops();
  T outside_ = static_cast<T>(spec_->border.value);
  std::vector<T> outside_row_;
  /// For each thread, the values of its strip whose taps cross a side of the image.
  std::vector<std::vector<StencilPlaces>> ends_;
};

}  // namespace

std::optional<tuner::Variant> stencil_variant(const SpecPtr& spec, Size input) {
  const std::optional<int> taps = needs_no_conversion(*spec) ? count_taps(spec->taps) : std::nullopt;
  if (!taps) return std::nullopt;
  return tuner::Variant{.name = "cpu/stencil",
                        .estimate = lay_out(*spec, *taps, spec->output_size(input)).seconds,
                        .build = [spec] { return make_solver<StencilSolver>(spec); }};
}

}  // namespace glconv::conv
