#include "files/row_cache.hpp"

#include <algorithm>
#include <numeric>

namespace glconv::files {

const Rows* RowCache::holding(int row) const {
  const Rows* longest = nullptr;
  for (const Rows& rows : kept_) {
    if (rows.first <= row && rows.end() > (longest != nullptr ? longest->end() : row)) longest = &rows;
  }
  return longest;
}

Rows RowCache::assemble(int first, int end) {
  if (const Rows* known = holding(first); known != nullptr && known->end() >= end) return *known;
  const auto pixels = std::make_shared<Image>(Image::uninitialized({width_, end - first}, format_));
  for (int row = first, stop = 0; row < end; row = stop) {
    const Rows* known = holding(row);
    stop = known != nullptr ? std::min(known->end(), end) : end;
    for (const Rows& rows : kept_) {
      if (known == nullptr && rows.first > row) stop = std::min(stop, rows.first);
    }
    const MutableView to = pixels->view().region({0, row - first, width_, stop - row});
    known != nullptr ? copy_pixels(known->view({0, row, width_, stop - row}), to)
                     : reader_->read_rows(row, to);
  }
  return kept_.emplace_back(Rows{pixels, first});
}

std::vector<Rows> RowCache::take(std::span<const Rect> wanted, std::span<const Rect> later) {
  // From the top down, since some formats can only start again to go back.
  std::vector<std::size_t> order(wanted.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return wanted[i].y; });
  std::vector<Rows> taken(wanted.size());
  for (const std::size_t i : order) taken[i] = assemble(wanted[i].y, wanted[i].y + wanted[i].height);
  std::erase_if(kept_, [&](const Rows& rows) {
    const auto overlaps = [&](Rect rect) { return rect.y < rows.end() && rows.first < rect.y + rect.height; };
    return std::ranges::count(taken, rows.pixels, &Rows::pixels) == 0 &&
           std::ranges::none_of(later, overlaps);
  });
  return taken;
}

}  // namespace glconv::files
