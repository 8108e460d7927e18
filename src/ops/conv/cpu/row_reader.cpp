#include "ops/conv/cpu/row_reader.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstring>
#include <utility>

#include "core/numbers.hpp"
#include "cpu/srgb.hpp"
#include "ops/conv/cpu/folding.hpp"
#include "ops/conv/missing/cpu/loops.hpp"

namespace glconv::conv {
namespace {

enum class Course { forward, backward, repeat, constant };

/// Positions along an axis, from some position on, over which the border does one thing.
struct Stretch {
  Course course;
  /// The index inside the image that the first position shows.
  int index;
  int length;
};

[[gnu::always_inline]] inline Stretch stretch_outside(int position, int size, BorderMode mode) {
  const int outside = position < 0 ? -position : INT_MAX;
  if (mode == BorderMode::constant) return {Course::constant, 0, outside};
  if (mode == BorderMode::replicate || size == 1)
    return {Course::repeat, position < 0 ? 0 : size - 1, outside};
  // One period is the image and then, unless it wraps, its mirror image with or without the edges.
  const int skipped = mode == BorderMode::reflect101 ? 1 : 0;
  const std::int64_t period = mode == BorderMode::wrap ? size : std::int64_t{2} * (size - skipped);
  const std::int64_t near = position + (position < 0 ? period : 0);
  const std::int64_t phase = near >= 0 && near < period ? near : floor_mod(near, period);
  if (phase < size) return {Course::forward, static_cast<int>(phase), static_cast<int>(size - phase)};
  const auto left = static_cast<int>(period - phase);
  return {Course::backward, left - 1 + skipped, left};
}

[[gnu::always_inline]] inline Stretch stretch_at(int position, int size, BorderMode mode) {
  if (position >= 0 && position < size) return {Course::forward, position, size - position};
  return stretch_outside(position, size, mode);
}

template <class T>
void reverse_pixels(T* values, std::ptrdiff_t pixels, std::ptrdiff_t channels) {
  if (channels == 1) return std::reverse(values, values + pixels);
  for (T* last = values + (pixels - 1) * channels; values < last; values += channels, last -= channels) {
    std::swap_ranges(values, values + channels, last);
  }
}

/// Fills `count` values with copies of the first `done`.
template <class T>
void repeat(T* values, std::ptrdiff_t done, std::ptrdiff_t count) {
  constexpr std::ptrdiff_t worth_a_call = 32;
  for (const std::ptrdiff_t period = done; done < std::min(count, worth_a_call); done += period) {
    for (std::ptrdiff_t i = 0; i < period; ++i) values[done + i] = values[i];
  }
  for (; done < count; done *= 2)
    std::memcpy(values + done, values, std::min(done, count - done) * sizeof(T));
}

/// Colour and alpha have to be averaged over the same pixels.
template <class T>
void make_whole_pixels_missing(T* values, int pixels, int channels) {
  for (T* pixel = values; pixel < values + std::ptrdiff_t{pixels} * channels; pixel += channels) {
    if (std::any_of(pixel, pixel + channels, [](T value) { return std::isnan(value); }))
      std::fill_n(pixel, channels, NAN);
  }
}

}  // namespace

template <class T>
void RowReader<T>::open(ImageView input, int most_pixels) {
  input_ = input;
  fold_ = fold_of(spec_, input.size());
  if (row_lanes(spec_) != input.channels())
    channels_.reshape(1, std::ptrdiff_t{most_pixels} * input.channels());
}

template <class T>
void RowReader<T>::load(const std::byte* from, T* values, std::ptrdiff_t count) const {
  converter_.load(from, values, count);
  const Tone& tone = spec_.fused.load;
  if (tone.scale != 1) loops_.scale(values, count, tone.scale);
  if (tone.offset != 0) loops_.add_constant(values, count, tone.offset);
  if (tone.curve != Curve::none) cpu::apply_curve(tone, spec_.input, values, count);
}

template <class T>
void RowReader<T>::read_channels(int x, int y, int pixels, T* values) const {
  const std::ptrdiff_t channels = input_.channels();
  if (fold_ > 0) x += std::exchange(y, 0) * fold_;
  const Stretch down = stretch_at(y, input_.height(), spec_.border.mode);
  const std::byte* row = input_.row(down.index);
  const int before = -x;
  const int after = x + pixels - input_.width();
  const int skipped = spec_.border.mode == BorderMode::reflect101 ? 1 : 0;
  // On a small image, the mirrored ends would take longer than the row if they were loaded too.
  if ((skipped == 1 || spec_.border.mode == BorderMode::symmetric) && channels == 1 && before >= 0 &&
      after >= 0 && std::max(before, after) < input_.width()) {
    T* const first = values + before;
    T* const last = first + input_.width() - 1;
    load(row, first, input_.width());
    for (int i = 0; i < before; ++i) first[-1 - i] = first[i + skipped];
    for (int i = 0; i < after; ++i) last[1 + i] = last[-i - skipped];
    return;
  }
  while (pixels > 0) {
    const Stretch along = down.course == Course::constant ? Stretch{Course::constant, 0, pixels}
                                                          : stretch_at(x, input_.width(), spec_.border.mode);
    const int length = std::min(along.length, pixels);
    const std::byte* first = row + along.index * pixel_bytes_;
    switch (along.course) {
      case Course::forward: load(first, values, length * channels); break;
      case Course::backward:
        load(first - (length - 1) * pixel_bytes_, values, length * channels);
        reverse_pixels(values, length, channels);
        break;
      case Course::repeat:
        load(first, values, channels);
        repeat(values, channels, length * channels);
        break;
      case Course::constant:
        values[0] = static_cast<T>(spec_.border.value);
        repeat(values, 1, length * channels);
        break;
    }
    x += length;
    pixels -= length;
    values += length * channels;
  }
}

template <class T>
void RowReader<T>::read(int x, int y, int pixels, T* values) const {
  const int channels = input_.channels();
  const std::ptrdiff_t count = std::ptrdiff_t{pixels} * row_lanes(spec_);
  if (row_lanes(spec_) == channels) {
    read_channels(x, y, pixels, values);
  } else {
    read_channels(x, y, pixels, channels_.row());
    loops_.gather(channels_.row(), values, pixels, channels, spec_.color == ColorMode::luma);
  }
  if (spec_.color == ColorMode::weighted) {
    loops_.premultiply(values, count, channels);
    if ((spec_.reweights() || spec_.summand != Summand::values) &&
        loops_.find_non_finite(values, count) < count)
      make_whole_pixels_missing(values, pixels, channels);
  }
  if (spec_.summand == Summand::values) return;
  const missing::Loops<T> gaps = missing::loops();
  (spec_.summand == Summand::known_flags ? gaps.flag_known : gaps.keep_known)(values, count);
}

template class RowReader<float>;
template class RowReader<double>;

}  // namespace glconv::conv
