#include "graph/workspace.hpp"

#include <algorithm>

#include "core/tiling.hpp"
#include "gl/transfer.hpp"
#include "graph/operands.hpp"

namespace glconv::graph {

Surface Workspace::Piece::part(Rect wanted) const {
  return wanted == rect ? pixels : pixels.region(relative_to(rect, wanted));
}

void Workspace::start(std::size_t values, std::span<const Patch> inputs) {
  pieces_.resize(values + 1);
  for (std::vector<Piece>& pieces : pieces_) pieces.clear();
  std::fill(is_taken_.begin(), is_taken_.end(), false);
  for (const Patch& input : inputs) adopt(input.value, input.rect, input.pixels);
}

void Workspace::adopt(int value, Rect rect, const Surface& pixels) {
  pieces_[value + 1].push_back({rect, rect, pixels});
}

Workspace::Piece Workspace::allocate(Rect rect, Format format, Storage storage) {
  const auto store =
      static_cast<int>(std::find(is_taken_.begin(), is_taken_.end(), false) - is_taken_.begin());
  if (store == std::ssize(pool_)) {
    pool_.emplace_back(context_);
    is_taken_.push_back(false);
  }
  const Surface pixels = pool_[store].shape(storage, rect.size(), format);
  is_taken_[store] = true;
  return {rect, rect, pixels, store};
}

Surface Workspace::make(int value, const ops::Operand& operand, Rect wanted, Storage storage) {
  Piece piece = allocate(operand.window, operand.format, storage);
  piece.valid = wanted;
  return pieces_[value + 1].emplace_back(piece).pixels;
}

void Workspace::release(int value) {
  for (const Piece& piece : pieces_[value + 1]) {
    if (piece.store >= 0) is_taken_[piece.store] = false;
  }
  pieces_[value + 1].clear();
}

Surface Workspace::part(int value, Rect rect) const {
  return std::ranges::find_if(pieces_[value + 1],
                              [&](const Piece& piece) { return contains(piece.valid, rect); })
      ->part(rect);
}

Surface Workspace::window(int value, const ops::Operand& operand, Storage storage, bool takes_regions,
                          bool is_fixed) {
  std::optional<Surface> found;
  for (const Piece& piece : pieces_[value + 1]) {
    if (!contains(piece.valid, operand.window)) continue;
    found = piece.part(operand.window);
    if (suits(*found, storage, takes_regions)) return *found;
  }
  if (!found) return gathered(value, operand, storage);
  if (is_fixed && operand.size() == operand.whole) return kept_copy(value, *found, storage);
  const Surface moved = make(value, operand, operand.window, storage);
  gl::copy(context_, *found, moved);
  return moved;
}

Surface Workspace::kept_copy(int value, const Surface& source, Storage storage) {
  Kept& kept = kept_.try_emplace({value, storage}, Kept{gl::Store(context_)}).first->second;
  if (kept.source == source.host().data()) return kept.pixels;
  kept.source = nullptr;
  kept.pixels = kept.store.shape(storage, source.size(), source.format());
  gl::copy(context_, source, kept.pixels);
  kept.source = source.host().data();
  return kept.pixels;
}

// A fused task takes the same window of all its inputs, though the result depends on less of some.
Surface Workspace::gathered(int value, const ops::Operand& operand, Storage storage) {
  const Surface whole = make(-1, operand, operand.window, storage);
  for_wrapped_pieces(operand.whole, operand.window, [&](Rect inside, Rect to) {
    const std::vector<Piece>& pieces = pieces_[value + 1];
    const auto complete =
        std::ranges::find_if(pieces, [&](const Piece& piece) { return contains(piece.valid, inside); });
    if (complete != pieces.end()) return gl::copy(context_, complete->part(inside), whole.region(to));
    const Image zeros({to.width, 1}, operand.format);
    Strides repeating = zeros.view().strides();
    repeating.row = repeating.plane = 0;
    gl::copy(context_, ImageView(zeros.view().data(), to.size(), operand.format, repeating),
             whole.region(to));
    for (const Piece& piece : pieces) {
      const Rect shared = intersection(piece.valid, inside);
      if (!shared.size().empty())
        gl::copy(context_, piece.part(shared), whole.region(placed_in(to, relative_to(inside, shared))));
    }
  });
  return whole;
}

}  // namespace glconv::graph
