#include "ops/conv/missing/cpu/gap_sorter.hpp"

#include <algorithm>
#include <bit>

#include "ops/conv/cpu/sums.hpp"

namespace glconv::conv::missing {

template <class T>
void GapSorter<T>::start(int count, int span, int window_rows) {
  span_ = span;
  window_rows_ = window_rows;
  margin_ = ceil_div(span, loops_.block);
  rings_ = count / loops_.block + 2 * margin_;
  length_ = 0;
}

template <class T>
unsigned* GapSorter<T>::ends_before(int row) {
  const std::size_t batches = ceil_div(window_rows_, batch_rows);
  if (earlier_ends_.size() < batches * rings_) earlier_ends_.resize(batches * rings_);
  return &earlier_ends_[row / batch_rows % batches * rings_];
}

template <class T>
GapRings GapSorter<T>::rings_for(const GapMap<T>& gaps, int top, int most_gaps) {
  // So that the rings' latest gaps share no cache set.
  constexpr std::ptrdiff_t padding = 64 / sizeof(Gap);
  // The place after a ring's last gap gets overwritten.
  const bool starts_anew = length_ <= static_cast<unsigned>(most_gaps);
  if (starts_anew) {
    length_ = std::bit_ceil(most_gaps + 8U);
    gaps_.resize(std::max<std::size_t>(gaps_.size(), (length_ + padding) * rings_));
    ends_.assign(rings_, 0);
  }
  if (starts_anew || next_row_ < top) next_row_ = top;
  const std::ptrdiff_t pitch = length_ + padding;
  GapRings rings{gaps_.data() + margin_ * pitch, pitch, length_ - 1, nullptr, ends_.data() + margin_};
  while (next_row_ < top + window_rows_) {
    if (next_row_ % batch_rows == 0) std::ranges::copy(ends_, ends_before(next_row_));
    const int end = std::min(round_up(next_row_ + 1, batch_rows), top + window_rows_);
    loops_.sort_gaps(gaps.listed(next_row_, end), span_, rings);
    next_row_ = end;
  }
  rings.starts = ends_before(top) + margin_;
  return rings;
}

template class GapSorter<float>;
template class GapSorter<double>;

}  // namespace glconv::conv::missing
