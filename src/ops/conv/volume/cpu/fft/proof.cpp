#include "ops/conv/volume/cpu/fft/proof.hpp"

#include <algorithm>
#include <cmath>

#include "ops/conv/cpu/sums.hpp"

namespace glconv::conv::volume {

template <class T>
const T* Proof<T>::row_of(int row, double level) {
  limits_.reshape(3, std::ptrdiff_t{64} * words_);
  std::fill_n(limits_.row(row), 64 * words_,
              static_cast<T>(std::min<double>(level, std::numeric_limits<T>::max())));
  return limits_.row(row);
}

// Neither Σ|w| × the largest |x| nor Σ w·|x| can be below the sum itself.
template <class T>
bool Proof<T>::doubt_small_sums(const TilePair<T>& sums, const Pair& pair, double error, double least) {
  const T* const limits = row_of(0, std::max(error / plan_.budget.of_peak, least) + error);
  std::uint64_t any = 0;
  for (const int tile : {0, 1}) {
    const int width = pair[tile].width;
    for (int y = 0; y < pair[tile].height; ++y) {
      std::uint64_t* const words = doubts(tile, y);
      loops_.mark_reaching(sums.row(tile, y), limits, width, words);
      for (int x = 0; x < width; x += 64)
        any |= words[x / 64] ^= ~std::uint64_t{0} >> std::max(x + 64 - width, 0);
    }
  }
  return any != 0;
}

template <class T>
void Proof<T>::settle_zeros(const TilePair<T>& sums, const Pair& pair, double least) {
  const T* const limits = row_of(0, least / 2);
  const T* const zeros = row_of(1, 0);
  std::vector<std::uint64_t> faint(words_);
  for (const int tile : {0, 1}) {
    for (int y = 0; y < pair[tile].height; ++y) {
      loops_.mark_reaching(sums.row(tile, y), limits, pair[tile].width, faint.data());
      for (int word = 0; word * 64 < pair[tile].width; ++word) {
        faint[word] = ~faint[word] & doubts(tile, y)[word];
        doubts(tile, y)[word] ^= faint[word];
      }
      loops_.copy_marked(zeros, sums.row(tile, y), pair[tile].width, faint.data(), false);
    }
  }
}

template <class T>
bool Proof<T>::hear_witnesses(const TilePair<T>& sums, const Pair& pair, double error,
                              std::span<const Tap> taps, const TilePair<T>& source) {
  const ErrorBudget& budget = plan_.budget;
  const Demands<T> demands{row_of(0, error / (budget.of_peak * budget.weight)),
                           row_of(1, std::isinf(budget.of_sum) ? 0 : error / budget.of_sum + error),
                           row_of(2, error / budget.of_sum)};
  std::vector<Witness<T>> witnesses;
  for (const Tap& tap : taps)
    witnesses.push_back({2 * tap.y * source.pitch() + tap.x, static_cast<T>(std::abs(tap.weight))});
  std::uint64_t any = 0;
  for (const int tile : {0, 1}) {
    for (int y = 0; y < pair[tile].height; ++y) {
      loops_.hear(witnesses, source.row(tile, y), sums.row(tile, y), demands, pair[tile].width,
                  doubts(tile, y));
      for (int x = 0; x < pair[tile].width; x += 64) any |= doubts(tile, y)[x / 64];
    }
  }
  return any != 0;
}

template <class T>
std::vector<Rect> Proof<T>::patches(const TilePair<T>& sums, int tile, Size extent,
                                    FunctionRef<bool(Rect)> is_dark) {
  const Size taps = plan_.spec.taps.size();
  std::vector<Rect> found;
  for (int x = 0; x < extent.width; x += 64) {
    for (int top = 0; top < extent.height; top += batch_rows) {
      const Rect patch{x, top, std::min(64, extent.width - x), std::min(batch_rows, extent.height - top)};
      std::uint64_t any = 0;
      for (int y = top; y < top + patch.height; ++y) any |= doubts(tile, y)[x / 64];
      if (any == 0) continue;
      if (is_dark({x, top, patch.width + taps.width - 1, patch.height + taps.height - 1})) {
        for (int y = top; y < top + patch.height; ++y) {
          std::replace_if(
              sums.row(tile, y) + x, sums.row(tile, y) + x + patch.width,
              [](T sum) { return std::isfinite(sum); }, 0);
        }
      } else if (!found.empty() && found.back().x == x && found.back().y + found.back().height == top) {
        found.back().height += patch.height;
      } else {
        found.push_back(patch);
      }
    }
  }
  return found;
}

template class Proof<float>;
template class Proof<double>;

}  // namespace glconv::conv::volume
