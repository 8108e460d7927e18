#pragma once

#include <memory>

#include "ops/conv/cpu/row_reader.hpp"

namespace glconv::conv {

/// All that the variants know of the output: its colour mode, scale, offset and type. One per thread.
template <class T>
class RowWriter {
 public:
  explicit RowWriter(const Spec& spec);

  /// Later writes take at most `most_pixels`.
  void open(ImageView input, MutableView output, int most_pixels);

  /// Makes the pixels from (x, y) on out of their `row_lanes` sums each, which it may overwrite.
  void write(int x, int y, int pixels, T* sums) const;

  /// The same past the caches, if the sums are the pixels as they stand. See cpu::end_streaming().
  bool can_stream() const;
  void stream(int x, int y, int pixels, const T* sums) const;

  /// The memory that writing a region will touch.
  Lookahead ahead(Rect region) const { return lookahead(output_, region); }

 private:
  void clear_alpha_noise(int x, int y, int pixels, T* sums) const;

  const Spec& spec_;
  cpu::Converter<T> converter_ = cpu::converter<T>(spec_.output.type);
  PixelLoops<T> loops_ = pixel_loops();
  RowReader<T> original_;
  MutableView output_;
  /// The length of a signal that was cut into rows, or else 0.
  int folded_length_ = 0;
  /// Under weights of both signs, a sum of alpha that should cancel leaves a rounding error. It counts as 0
  /// up to this part of the alpha under the heaviest tap.
  T alpha_noise_ = 0;
  glm::ivec2 heaviest_tap_{};
  cpu::Buffer<T> rows_;
  /// Takes over from float sums where the last steps need more digits or range than a float has.
  std::unique_ptr<RowWriter<double>> wide_;
  cpu::Buffer<double> wide_sums_;
};

}  // namespace glconv::conv
