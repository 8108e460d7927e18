#include "ops/conv/missing/cpu/gap_map.hpp"

#include <algorithm>

namespace glconv::conv::missing {
namespace {

template <class Item>
void make_room(std::vector<Item>& items, std::size_t count) {
  if (items.size() < count) items.resize(std::max(count, items.size() * 3 / 2));
}

}  // namespace

template <class T>
void GapMap<T>::start(int count, int words) {
  count_ = count;
  row_words_ = words;
  starts_.assign(1, {});
  make_room(words_, words);
}

template <class T>
void GapMap<T>::take(T* values) {
  const int row = static_cast<int>(starts_.size()) - 1;
  Start next = starts_.back();
  // Nothing is kept until the first gap turns up.
  if (!any() && !loops_.find_gaps(values, count_, words_.data())) return starts_.push_back(next);
  make_room(words_, place_of(row + 1));
  make_room(tallies_, place_of(row + 2));
  if (!any()) {
    std::fill_n(words_.begin(), place_of(row), 0);
    std::fill_n(tallies_.begin(), place_of(row + 1), Tally());
  }
  std::uint64_t* const own_words = &words_[place_of(row)];
  Tally* const own_tallies = &tallies_[place_of(row + 1)];
  std::fill(own_words + count_ / word_bits, own_words + row_words_, 0);
  if (loops_.find_gaps(values, count_, own_words)) {
    make_room(list_, next.listed + std::size_t{most_listed} * row_words_);
    const Tally found = loops_.list_gaps(values, count_, {own_words, own_words + row_words_}, row,
                                         own_tallies - row_words_, own_tallies, &list_[next.listed]);
    next.listed += found.missing;
    next.crowded_rows += found.crowded > 0 ? 1 : 0;
    ++next.rows_with_gaps;
  } else {
    std::copy_n(own_tallies - row_words_, row_words_, own_tallies);
  }
  starts_.push_back(next);
}

template class GapMap<float>;
template class GapMap<double>;

}  // namespace glconv::conv::missing
