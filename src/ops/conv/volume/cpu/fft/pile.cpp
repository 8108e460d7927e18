#include "ops/conv/volume/cpu/fft/pile.hpp"

#include <algorithm>
#include <cmath>

#include "ops/conv/cpu/fft/tile_filter.hpp"

namespace glconv::conv::volume {

template <class T>
KernelSpectra<T>::KernelSpectra(const Kernel& taps, Size tile_size)
    : tile(tile_size), across(tile.width), down(tile.height) {
  const std::ptrdiff_t count = fft_spectrum_values(tile.width, tile.height, 1);
  const std::ptrdiff_t point = 2 * FftLoops<T>(fft_loops()).vector_values;
  values.reshape(1, count * taps.depth());
  TilePair<T> scratch;
  cpu::Buffer<T> spectrum;
  spectrum.reshape(1, count);
  for (int z = 0; z < taps.depth(); ++z) {
    errors.push_back(TileFilter<T>(taps.plane(z), tile, {spectrum.row(), &scratch}).error());
    for (std::ptrdiff_t i = 0; i < count; i += point)
      std::copy_n(spectrum.row() + i, point, values.row() + i * taps.depth() + z * point);
  }
}

template <class T>
void Pile<T>::start(const KernelSpectra<T>& kernel, int most_in_batch) {
  kernel_ = &kernel;
  const int planes = most_in_batch + static_cast<int>(kernel.errors.size()) - 1;
  tiles_.reshape(kernel.tile, 1);
  ring_.reshape(planes, fft_spectrum_values(kernel.tile.width, kernel.tile.height, 1));
  scratch_.reshape(1, std::ptrdiff_t{2} * loops_.vector_values * (planes + spectra_at_once));
  levels_.assign(planes, {});
  pushed_ = 0;
  pulled_ = 0;
}

template <class T>
void Pile<T>::push(const Levels& levels) {
  levels_[pushed_ % levels_.size()] = levels;
  T* const values = spectrum(pushed_++);
  if (levels.peak > 0) return loops_.transform(tiles_.along(kernel_->across, kernel_->down), values);
  std::fill_n(values, ring_.pitch(), T{0});
}

template <class T>
void Pile<T>::sum(int count) {
  const auto taps = static_cast<int>(kernel_->errors.size());
  table_.clear();
  for (int plane = pulled_; plane < pulled_ + count + taps - 1; ++plane) table_.push_back(spectrum(plane));
  loops_.sum_spectra(table_, kernel_->values.row(), taps,
                     fft_spectrum_values(kernel_->tile.width, kernel_->tile.height, 1), scratch_.row());
}

template <class T>
double Pile<T>::pull() {
  // The planes may all be alike, and then so are their errors.
  double by_mean = 0;
  double by_rms = 0;
  for (std::size_t k = 0; k < kernel_->errors.size(); ++k) {
    const Levels& levels = levels_[(pulled_ + k) % levels_.size()];
    by_mean += kernel_->errors[k].of_input_mean * levels.mean;
    by_rms += kernel_->errors[k].of_input_rms * levels.rms;
  }
  T* const values = spectrum(pulled_++);
  if (by_rms == 0) {
    tiles_.clear();
    return 0;
  }
  loops_.transform_back(tiles_.along(kernel_->across, kernel_->down, true), values);
  // Each addition of a plane rounds once more.
  const double additions = std::sqrt(1 + static_cast<double>(kernel_->errors.size()) / 4);
  return std::hypot(additions * by_mean, by_rms, kernel_->errors.front().of_output_peak * tiles_.peak(0)) +
         underflow_error<T>();
}

template struct KernelSpectra<float>;
template struct KernelSpectra<double>;
template class Pile<float>;
template class Pile<double>;

}  // namespace glconv::conv::volume
