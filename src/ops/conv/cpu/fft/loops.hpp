#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/targets.hpp"
#include "ops/conv/cpu/fft/axis.hpp"

namespace glconv::conv {

/// Complex pixels of interleaved lanes: row 2y holds the real parts of row y, and row 2y + 1 the imaginary
/// ones.
template <class T>
struct FftTile {
  T* values = nullptr;
  std::ptrdiff_t pitch = 0;
  int lanes = 1;
  const FftAxis<T>* across = nullptr;
  const FftAxis<T>* down = nullptr;
  /// Aligned scratch for `fft_line_values`.
  T* lines = nullptr;
  /// If set, gets the largest magnitude in each column of the result.
  T* peaks = nullptr;
};

/// Room for a widest vector of real and of imaginary parts for each value of a row, and one more per lane.
template <class T>
constexpr std::ptrdiff_t fft_line_values(int width, int lanes) {
  return (std::ptrdiff_t{width} + 1) * lanes * 2 * (64 / sizeof(T));
}

/// Of a real tile about its first pixel. An even one has a real spectrum, and an odd one an imaginary one.
enum class Symmetry : std::uint8_t { none, even, odd };

/// How many values are kept for a point of such a spectrum.
constexpr int fft_parts(Symmetry symmetry) { return symmetry == Symmetry::none ? 2 : 1; }

/// Each row of each lane is a point longer than the tile's.
constexpr std::ptrdiff_t fft_spectrum_values(int width, int height, int lanes,
                                             Symmetry symmetry = Symmetry::none) {
  return (std::ptrdiff_t{width} + 1) * lanes * fft_parts(symmetry) * height;
}

/// FftLoops::sum_spectra makes its sums in multiples of this many.
constexpr int spectra_at_once = 8;

template <class T>
struct FftLoops {
  /// Writes the tile's spectrum, aligned and in the order `correlate` reads, into `fft_spectrum_values`.
  void (*transform)(const FftTile<T>& tile, T* spectrum);
  /// The same for an even or odd tile of one lane. Only `correlate_spectra` reads it.
  void (*transform_symmetric)(const FftTile<T>& tile, Symmetry symmetry, T* spectrum);
  /// Correlates each lane cyclically with the real tile that has this spectrum, times the tile's area. Only
  /// the first `kept_pixels` of each row come out right.
  void (*correlate)(const FftTile<T>& tile, const T* spectrum, int kept_pixels);
  /// The same for a tile that `transform` has taken to `values` already. The result goes into `tile`.
  void (*correlate_spectra)(const FftTile<T>& tile, const T* values, const T* spectrum, Symmetry symmetry,
                            int kept_pixels);
  /// Two tiles at once: `first` goes through spectra[0], and `second` through spectra[1], with `first`
  /// through spectra[2] added to it.
  void (*correlate_both)(const FftTile<T>& first, const FftTile<T>& second,
                         const std::array<const T*, 3>& spectra);
  /// Correlates along a pile of spectra of `count` values: piled[i] becomes Σ piled[i + k] times the
  /// conjugate of factor k, where those all exist. `factors` has the `taps` factors for one vector of points,
  /// then for the next. `scratch` takes such a vector for each of the pile, and `spectra_at_once` more.
  void (*sum_spectra)(std::span<T* const> piled, const T* factors, int taps, std::ptrdiff_t count,
                      T* scratch);
  /// Undoes `transform` for one lane, but for a factor of the tile's area. It overwrites the spectrum.
  void (*transform_back)(const FftTile<T>& tile, T* spectrum);
  /// A vector of points is so many real parts, and then as many imaginary ones.
  int vector_values;
};

cpu::ForBothReals<FftLoops> fft_loops();

}  // namespace glconv::conv
