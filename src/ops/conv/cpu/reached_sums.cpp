#include "ops/conv/cpu/reached_sums.hpp"

#include <algorithm>
#include <bit>

#include "core/numbers.hpp"

namespace glconv::conv {
namespace {

constexpr std::uint64_t all_bits = ~std::uint64_t{0};

}  // namespace

void RunRows::clear() {
  runs_.clear();
  starts_.resize(1);
}

void RunRows::add(Run run) {
  if (runs_.size() > starts_.back() && runs_.back().end == run.first) {
    runs_.back().end = run.end;
  } else {
    runs_.push_back(run);
  }
}

const RunRows& TapRuns::of(Taps which) const {
  const auto runs = [&](Taps kind) -> RunRows& { return runs_[static_cast<std::size_t>(kind)]; };
  std::call_once(found_, [&] {
    for (int y = 0; y < taps_.height(); ++y) {
      for (int x = 0; x < taps_.width(); ++x) {
        const double tap = taps_.at(x, y);
        if (tap == 0) continue;
        runs(Taps::non_zero).add({x, x + 1});
        runs(tap > 0 ? Taps::positive : Taps::negative).add({x, x + 1});
      }
      for (RunRows& rows : runs_) rows.end_row();
    }
  });
  return runs(which);
}

void ReachedSums::mark(int first, int end) {
  const int last = end - 1;
  std::uint64_t bits = all_bits << (first % 64);
  for (int word = first / 64; word < last / 64; ++word, bits = all_bits) bits_[word] |= bits;
  bits_[last / 64] |= bits & all_bits >> (63 - last % 64);
}

int ReachedSums::next(int from, bool marked) const {
  const std::uint64_t flip = marked ? 0 : all_bits;
  std::uint64_t wanted = all_bits << (from % 64);
  for (int word = from / 64; word < std::ssize(bits_); ++word, wanted = all_bits) {
    const std::uint64_t found = (bits_[word] ^ flip) & wanted;
    if (found != 0) return std::min(word * 64 + std::countr_zero(found), pixels_);
  }
  return pixels_;
}

void ReachedSums::find(const RunRows& source, int top, const TapRuns& taps, Taps which, int pixels) {
  bits_.assign(ceil_div(pixels, 64), 0);
  pixels_ = pixels;
  const RunRows& tap_rows = taps.of(which);
  // Everything outside this is marked already, which under a large kernel is soon most of the row.
  Run open{0, pixels};
  for (int y = 0; y < taps.height() && open.first < open.end; ++y) {
    for (const Run run : source.row(top + y)) {
      for (const Run tap : tap_rows.row(y)) {
        const int first = std::max(run.first - tap.end + 1, open.first);
        const int end = std::min(run.end - tap.first, open.end);
        if (first >= end) continue;
        mark(first, end);
        if (first == open.first) open.first = next(end, false);
        if (end == open.end) open.end = first;
      }
    }
  }
}

}  // namespace glconv::conv
