#include "ops/conv/missing/cpu/reweighter.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "core/accuracy.hpp"
#include "ops/conv/cpu/row_reader.hpp"

namespace glconv::conv::missing {
namespace {

/// Two of the widest vectors.
constexpr int margin = 32;

}  // namespace

template <class T>
Reweighter<T>::Reweighter(const Spec& spec)
    : spec_(spec), lanes_(row_lanes(spec)), longest_run_(std::max(4, 4 * spec.taps.width() / batch_pixels)) {
  const Size size = spec.taps.size();
  const auto by_terms = static_cast<double>(spec.terms.size()) * (1.6 * (size.width + size.height) + 6);
  const bool sums_terms = !spec.terms.empty() && by_terms < static_cast<double>(size.area());
  if (!sums_terms) filters_.emplace_back(size, spec.taps.weights());
  for (const SeparableTerm& term : std::span(spec.terms).first(sums_terms ? spec.terms.size() : 0)) {
    filters_.emplace_back(Size{1, size.height}, term.column);
    filters_.emplace_back(Size{size.width, 1}, term.row);
  }
  sum_products_ = batch_rows * chunk_values() *
                  ((sums_terms ? by_terms : static_cast<double>(size.area())) + window_rows() / 2.0);

  constexpr int above = batch_rows - 1;
  const bool is_separable = spec.terms.size() == 1;
  stamp_rows_.reshape(is_separable ? 1 : size.height + 2 * above, span_ + 2 * margin);
  T* const weights = stamp_rows_.row(is_separable ? 0 : above) + margin;
  for (int y = 0; y < (is_separable ? 1 : size.height); ++y) {
    for (int x = 0; x < size.width; ++x)
      weights[y * stamp_rows_.pitch() + span_ - x * lanes_] =
          is_separable ? spec.terms[0].row[x] : spec.taps.at(x, y);
  }
  if (is_separable) {
    stamp_column_.resize(size.height + 2 * above);
    std::ranges::copy(spec.terms[0].column, stamp_column_.begin() + above);
  }
  stamp_ = {weights, stamp_rows_.pitch(), is_separable ? &stamp_column_[above] : nullptr, span_, total_};
  stamp_products_ = batch_rows * (span_ + loops_.block) * (is_separable ? 1.5 : 2.5);
  is_peaked_ = !spec.taps.is_pair() && std::ranges::max(spec.taps.weights()) > most_lost(1);
}

template <class T>
void Reweighter<T>::start(Worker& worker, int pixels) const {
  const int chunks = ceil_div(pixels, batch_pixels);
  worker.pixels = pixels;
  worker.chunks.resize(chunks);
  worker.gaps.start(pixels * lanes_ + span_,
                    (chunks + ceil_div(spec_.taps.width() - 1, batch_pixels)) * lanes_);
  worker.sorter.start(chunks * chunk_values(), span_, window_rows());
}

template <class T>
double Reweighter<T>::choose_ways(Worker& worker, int top) const {
  const int words = lanes_ + ceil_div(span_, word_bits);
  int stamped = 0;
  int summed = 0;
  const std::int64_t all_values = std::int64_t{words} * word_bits * window_rows();
  const Tally* before = worker.gaps.tallies_before(top);
  const Tally* after = worker.gaps.tallies_before(top + window_rows());
  const int lanes = lanes_;
  for (Chunk& chunk : worker.chunks) {
    Tally all;
    for (int word = 0; word < words; ++word) {
      all.missing += after[word].missing - before[word].missing;
      all.crowded += after[word].crowded - before[word].crowded;
    }
    before += lanes;
    after += lanes;
    Way way = all.crowded > 0 ? Way::sums : all.missing > 0 ? Way::stamps : Way::all_known;
    if (all.missing == all_values) way = Way::none_known;
    chunk = {way, all.missing};
    stamped += way == Way::stamps ? 1 : 0;
    summed += way == Way::sums ? 1 : 0;
  }
  const double stamping =
      stamp_products_ * static_cast<double>(worker.gaps.listed(top, top + window_rows()).size());
  if (!is_peaked_ && stamping < sum_products_ * stamped) return stamping + sum_products_ * summed;
  for (Chunk& chunk : worker.chunks) chunk.way = chunk.way == Way::stamps ? Way::sums : chunk.way;
  return sum_products_ * (stamped + summed);
}

template <class T>
double Reweighter<T>::products(Worker& worker, int top) const {
  return worker.gaps.any_in(top, top + window_rows()) ? choose_ways(worker, top) : 0;
}

// The known weight may be off by `of_peak` times the total, as long as it is a tenth of that. Half of this is
// left for the outer product's own error.
template <class T>
T Reweighter<T>::most_lost(int stamps) const {
  const auto roundings =
      static_cast<T>(accuracy_rule(spec_.arithmetic).of_peak / std::numeric_limits<T>::epsilon());
  return total_ * std::min<T>(0.875, roundings / static_cast<T>(stamps + 4));
}

template <class T>
void Reweighter<T>::by_stamps(Worker& worker, int top, Goal goal, Rows<T> target) const {
  int most_gaps = 0;
  for (const Chunk& chunk : worker.chunks)
    most_gaps = std::max(most_gaps, chunk.way == Way::stamps ? chunk.missing : 0);
  if (most_gaps == 0) return;
  const GapRings rings = worker.sorter.rings_for(worker.gaps, top, most_gaps);
  const auto settle = goal == Goal::results ? loops_.make_up : loops_.subtract;
  std::vector<Chunk>& chunks = worker.chunks;
  const int values = chunk_values();
  const T most = most_lost(most_gaps);
  for (int first = 0, end = 0; first < std::ssize(chunks); ++first) {
    if (chunks[first].way != Way::stamps) continue;
    for (end = std::max(end, first); end < std::ssize(chunks) && chunks[end].way == Way::stamps;) ++end;
    const int reached = settle(stamp_, rings, top, first * values, end * values, most, target);
    first = reached / values;
    if (first < end) chunks[first] = {Way::sums, chunks[first].missing, reached % values};
  }
}

template <class T>
Rows<T> Reweighter<T>::by_sums(Worker& worker, int top, int first_chunk, int chunks) const {
  const int halo = round_up(spec_.taps.width() - 1, batch_pixels);
  const int pixels = chunks * batch_pixels;
  cpu::Buffer<T>& rows = worker.rows;
  rows.reshape(window_rows() + 3 * batch_rows,
               std::ptrdiff_t{longest_run_ * batch_pixels + halo} * lanes_ + margin);
  worker.table.resize(window_rows());
  for (int row = 0; row < window_rows(); ++row) {
    loops_.expand_flags(worker.gaps.words(top + row) + first_chunk * lanes_,
                        (pixels + halo) * lanes_ / word_bits, rows.row(row));
    worker.table[row] = rows.row(row);
  }
  const Batch<T> weights{rows.row(window_rows()), rows.pitch(), pixels, lanes_};
  const Batch<T> columns{rows.row(window_rows() + batch_rows), rows.pitch(), pixels + halo, lanes_};
  T* const spare = rows.row(window_rows() + 2 * batch_rows);
  std::array<const T*, batch_rows> column_table{};
  for (int row = 0; row < batch_rows; ++row) column_table[row] = columns.sums + row * rows.pitch();
  if (filters_.size() == 1) filters_[0].apply(worker.table.data(), weights, false, spare);
  for (std::size_t i = 0; i + 1 < filters_.size(); i += 2) {
    filters_[i].apply(worker.table.data(), columns, false, spare);
    filters_[i + 1].apply(column_table.data(), weights, i > 0, spare);
  }
  return {weights.sums, weights.pitch};
}

template <class T>
void Reweighter<T>::keep_missing(const GapMap<T>& gaps, int pixels, int top, int rows, Rows<T> sums) const {
  constexpr T nan = std::numeric_limits<T>::quiet_NaN();
  const int first_row = top + spec_.anchor.y;
  const int end_row = first_row + rows;
  const int left = spec_.anchor.x * lanes_;
  const int count = pixels * lanes_;
  const auto mark = [=](int row, int index) {
    if (index >= left && index < left + count) sums[row][index - left] = nan;
  };
  for (const Gap gap : gaps.listed(first_row, end_row)) mark(gap.row - first_row, gap.index);
  if (!gaps.any_crowded_in(first_row, end_row)) return;
  for (int word = left / word_bits; word * word_bits < left + count; ++word) {
    if (gaps.tallies_before(first_row)[word].crowded == gaps.tallies_before(end_row)[word].crowded) continue;
    const int first = word * word_bits - left;
    const bool is_inside = first >= 0 && first + word_bits <= count;
    for (int row = 0; row < rows; ++row) {
      std::uint64_t bits = gaps.words(first_row + row)[word];
      if (is_inside) loops_.mark_missing(bits, sums[row] + first);
      for (; !is_inside && bits != 0; bits &= bits - 1) mark(row, word * word_bits + std::countr_zero(bits));
    }
  }
}

template <class T>
void Reweighter<T>::find_weights(Worker& worker, int top, Goal goal, Rows<T> target) const {
  choose_ways(worker, top);
  const std::vector<Chunk>& chunks = worker.chunks;
  by_stamps(worker, top, goal, target);
  const T for_none = goal == Goal::results ? std::numeric_limits<T>::quiet_NaN() : 0;
  for (int first = 0, end = 1; first < std::ssize(chunks); first = end++) {
    const Rows<T> own = target + std::ptrdiff_t{first} * chunk_values() + chunks[first].settled;
    if (chunks[first].way == Way::all_known && goal == Goal::weights)
      loops_.fill(own, chunk_values(), total_);
    if (chunks[first].way == Way::none_known) loops_.fill(own, chunk_values(), for_none);
    if (chunks[first].way != Way::sums) continue;
    while (end < std::ssize(chunks) && end - first < longest_run_ && chunks[end].way == Way::sums &&
           chunks[end].settled == 0)
      ++end;
    const Rows<T> weights = by_sums(worker, top, first, end - first) + chunks[first].settled;
    const int count = (end - first) * chunk_values() - chunks[first].settled;
    for (int row = 0; row < batch_rows; ++row) {
      if (goal == Goal::weights) std::copy_n(weights[row], count, own[row]);
      if (goal == Goal::results) loops_.reweight(own[row], weights[row], nullptr, total_, count);
    }
  }
}

template <class T>
void Reweighter<T>::apply(Worker& worker, int top, Rows<T> sums) const {
  if (!worker.gaps.any_in(top, top + window_rows())) return;
  find_weights(worker, top, Goal::results, sums);
  if (spec_.missing == Missing::keep) keep_missing(worker.gaps, worker.pixels, top, batch_rows, sums);
}

template <class T>
void Reweighter<T>::weigh(Worker& worker, int top, Rows<T> weights) const {
  if (worker.gaps.any_in(top, top + window_rows())) return find_weights(worker, top, Goal::weights, weights);
  loops_.fill(weights, static_cast<int>(worker.chunks.size()) * chunk_values(), total_);
}

template class Reweighter<float>;
template class Reweighter<double>;

}  // namespace glconv::conv::missing
