#include "ops/conv/cpu/row_writer.hpp"

#include <cmath>

#include "core/accuracy.hpp"
#include "cpu/srgb.hpp"
#include "ops/conv/cpu/folding.hpp"
#include "ops/conv/error_budget.hpp"

namespace glconv::conv {
namespace {

bool needs_double(const Spec& spec) {
  const auto fits = [](double value) { return value == 0 || std::isnormal(static_cast<float>(value)); };
  const bool is_wide = spec.output.type == PixelType::i32;
  return !fits(spec.scale) || !fits(spec.offset) || (is_wide && spec.color != ColorMode::each);
}

}  // namespace

template <class T>
RowWriter<T>::RowWriter(const Spec& spec) : spec_(spec), original_(spec) {
  if (std::is_same_v<T, float> && needs_double(spec)) wide_ = std::make_unique<RowWriter<double>>(spec);
  if (spec.color != ColorMode::weighted || spec.weights.non_negative || spec.taps.abs_sum() == 0) return;
  const Tap heaviest = witness_taps(spec.taps, 1).front();
  heaviest_tap_ = {heaviest.x, heaviest.y};
  alpha_noise_ = accuracy_rule(spec.arithmetic).of_peak / 2 * spec.taps.abs_sum();
}

template <class T>
void RowWriter<T>::open(ImageView input, MutableView output, int most_pixels) {
  output_ = output;
  folded_length_ = fold_of(spec_, input.size()) > 0 ? input.width() + spec_.growth.x : 0;
  if (wide_) {
    wide_sums_.reshape(1, std::ptrdiff_t{most_pixels} * row_lanes(spec_));
    return wide_->open(input, output, most_pixels);
  }
  if (spec_.passes_alpha() || alpha_noise_ > 0) original_.open(input, 0);
  if (spec_.color != ColorMode::each) rows_.reshape(2, std::ptrdiff_t{most_pixels} * output.channels());
}

template <class T>
void RowWriter<T>::write(int x, int y, int pixels, T* sums) const {
  if (folded_length_ > 0) pixels = std::min(pixels, folded_length_ - y * output_.width() - x);
  if (pixels <= 0) return;
  if (wide_) {
    auto* widened = reinterpret_cast<std::byte*>(wide_sums_.row());
    cpu::converter<T>(PixelType::f64).store(sums, widened, std::ptrdiff_t{pixels} * row_lanes(spec_), 1, 0);
    return wide_->write(x, y, pixels, wide_sums_.row());
  }
  const int channels = output_.channels();
  const std::ptrdiff_t count = std::ptrdiff_t{pixels} * channels;
  std::byte* target = output_.address(x, y);
  if (spec_.summand != Summand::values) return converter_.store(sums, target, count, 1, 0);
  T* values = row_lanes(spec_) == channels ? sums : rows_.row(0);
  if (values != sums) loops_.spread(sums, values, pixels, channels);
  if (spec_.color == ColorMode::weighted) {
    if (alpha_noise_ > 0) clear_alpha_noise(x, y, pixels, values);
    loops_.unpremultiply(values, count, channels, spec_.scale, spec_.offset);
  } else if (spec_.passes_alpha()) {
    const glm::ivec2 under = glm::ivec2(x, y) + spec_.anchor - spec_.origin;
    original_.read_channels(under.x, under.y, pixels, rows_.row(1));
    loops_.restore_alpha(values, rows_.row(1), count, channels, spec_.scale, spec_.offset);
  } else if (spec_.fused.store.is_identity()) {
    return converter_.store(values, target, count, spec_.scale, spec_.offset);
  } else {
    if (spec_.scale != 1) loops_.scale(values, count, spec_.scale);
    if (spec_.offset != 0) loops_.add_constant(values, count, spec_.offset);
  }
  const Tone& tone = spec_.fused.store;
  cpu::apply_curve(tone, spec_.input, values, count);
  converter_.store(values, target, count, tone.scale, tone.offset);
}

template <class T>
bool RowWriter<T>::can_stream() const {
  return spec_.output.type == spec_.arithmetic && spec_.color == ColorMode::each && spec_.scale == 1 &&
         spec_.offset == 0 && spec_.fused.store.is_identity();
}

template <class T>
void RowWriter<T>::stream(int x, int y, int pixels, const T* sums) const {
  converter_.stream(sums, reinterpret_cast<T*>(output_.address(x, y)),
                    std::ptrdiff_t{pixels} * output_.channels());
}

template <class T>
void RowWriter<T>::clear_alpha_noise(int x, int y, int pixels, T* sums) const {
  const int channels = output_.channels();
  const glm::ivec2 under = glm::ivec2(x, y) + heaviest_tap_ - spec_.origin;
  original_.read_channels(under.x, under.y, pixels, rows_.row(1));
  for (int i = channels - 1; i < pixels * channels; i += channels) {
    if (std::abs(sums[i]) < alpha_noise_ * std::abs(rows_.row(1)[i])) sums[i] = 0;
  }
}

template class RowWriter<float>;
template class RowWriter<double>;

}  // namespace glconv::conv
