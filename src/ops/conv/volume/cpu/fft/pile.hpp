#pragma once

#include "ops/conv/cpu/fft/gauge.hpp"

namespace glconv::conv::volume {

/// The two-dimensional spectra of a kernel's planes, for tiles of one size.
template <class T>
struct KernelSpectra {
  KernelSpectra(const Kernel& taps, Size tile);

  Size tile;
  FftAxis<T> across;
  FftAxis<T> down;
  /// For each plane.
  std::vector<TransformError> errors;
  /// As FftLoops::sum_spectra takes them.
  cpu::Buffer<T> values;
};

/// Filters a pile of pairs of tiles. Each goes forward by itself, and the kernel's planes are summed
/// frequency by frequency. So an output's error comes only from the planes under the kernel, and no plane is
/// padding.
template <class T>
class Pile {
 public:
  /// Batches will have at most so many planes.
  void start(const KernelSpectra<T>& kernel, int most_in_batch);

  /// Where planes come in and go out. The sum whose first tap lies over a pixel is left at that pixel.
  const TilePair<T>& tiles() const { return tiles_; }
  /// Takes the next plane of the source, whose values are finite.
  void push(const Levels& levels);
  /// Sums the next outputs, whose planes have all been pushed. They have to be pulled before the next push.
  void sum(int count);
  /// Gives the next output, and returns the most that it is off by.
  double pull();

 private:
  T* spectrum(int plane) const { return ring_.row(plane % static_cast<int>(levels_.size())); }

  const KernelSpectra<T>* kernel_ = nullptr;
  FftLoops<T> loops_ = fft_loops();
  TilePair<T> tiles_;
  cpu::Buffer<T> ring_;
  cpu::Buffer<T> scratch_;
  std::vector<Levels> levels_;
  std::vector<T*> table_;
  int pushed_ = 0;
  int pulled_ = 0;
};

}  // namespace glconv::conv::volume
