#pragma once

#include <cstdint>

#include "arrays/array_view.hpp"
#include "arrays/window.hpp"

namespace glconv::arrays {

/// An input and an output, seen as images that are filtered one by one. Their rows are made long, since the
/// loops take dozens of values at once: where the last axis is short, another takes its place.
class Pieces {
 public:
  Pieces(const ArrayView& input, const Window& window, const ArrayView& output);

  Placing placing() const { return {x_.side, y_.side, z_.side}; }
  std::ptrdiff_t count() const { return count_; }
  /// None is larger than the first.
  std::pair<ImageView, MutableView> at(std::ptrdiff_t index) const;

 private:
  /// One axis of both arrays, or several that lie as one.
  struct Span {
    Axis from;
    Axis to;
    int side = -1;
  };

  void assign_roles();
  /// Removes the span from the outer ones.
  Span take(std::vector<Span>::iterator span);
  void cut(Span Pieces::*role, std::ptrdiff_t most);

  const ArrayView& input_;
  const ArrayView& output_;
  std::vector<Span> outer_;
  Span x_;
  Span y_;
  Span z_;
  Span channels_;
  /// The role that goes in parts, if any does.
  Span Pieces::*parted_ = &Pieces::x_;
  std::ptrdiff_t part_ = PTRDIFF_MAX;
  std::ptrdiff_t parts_ = 1;
  std::ptrdiff_t count_ = 1;
};

}  // namespace glconv::arrays
