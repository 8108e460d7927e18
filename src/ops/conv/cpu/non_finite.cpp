#include "ops/conv/cpu/non_finite.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/numbers.hpp"

namespace glconv::conv {

template <class T>
void NonFinite<T>::clear() {
  rows_ = 0;
  any_ = false;
}

template <class T>
void NonFinite<T>::end_row() {
  for (Found& found : found_) {
    for (RunRows* runs : {&found.nan, &found.plus, &found.minus}) runs->end_row();
  }
}

template <class T>
void NonFinite<T>::start_noting() {
  any_ = true;
  for (Found& found : found_) {
    for (RunRows* runs : {&found.nan, &found.plus, &found.minus}) runs->clear();
  }
  for (int row = 0; row < rows_; ++row) end_row();
}

template <class T>
void NonFinite<T>::take(T* values, int pixels) {
  const int count = pixels * lanes_;
  const auto next = [&](int from) {
    return from + static_cast<int>(loops_.find_non_finite(values + from, count - from));
  };
  for (int first = next(0), end = 0; first < count; first = next(end)) {
    if (!any_) start_noting();
    const T value = values[first];
    const bool is_nan = std::isnan(value);
    end = first + (is_nan ? static_cast<int>(loops_.find_number(values + first, count - first)) : 1);
    for (int i = first; i < std::min(end, first + lanes_); ++i) {
      Found& found = found_[i % lanes_];
      RunRows& runs = is_nan ? found.nan : value > 0 ? found.plus : found.minus;
      runs.add({i / lanes_, i / lanes_ + ceil_div(end - i, lanes_)});
    }
    std::fill(values + first, values + end, T{0});
  }
  if (any_) end_row();
  ++rows_;
}

template <class T>
void NonFinite<T>::put_back(const TapRuns& taps, int top, T* sums, int pixels) {
  if (!any_) return;
  constexpr T infinity = std::numeric_limits<T>::infinity();
  for (int lane = 0; lane < lanes_; ++lane) {
    const auto add = [&](const RunRows& source, Taps which, T product) {
      if (!source.any_in_rows(top, taps.height())) return;
      reached_.find(source, top, taps, which, pixels);
      reached_.for_each([&](Run run) {
        if (lanes_ == 1) return loops_.add_constant(sums + run.first, run.end - run.first, product);
        for (int x = run.first; x < run.end; ++x) sums[x * lanes_ + lane] += product;
      });
    };
    const Found& found = found_[lane];
    add(found.nan, Taps::non_zero, std::numeric_limits<T>::quiet_NaN());
    add(found.plus, Taps::positive, infinity);
    add(found.plus, Taps::negative, -infinity);
    add(found.minus, Taps::positive, -infinity);
    add(found.minus, Taps::negative, infinity);
  }
}

template class NonFinite<float>;
template class NonFinite<double>;

}  // namespace glconv::conv
