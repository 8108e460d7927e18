#include "ops/gemm/cpu/block.hpp"

#include <algorithm>

#include "core/interruption.hpp"

namespace glconv::matmul {
namespace {

template <class T>
Rows<T> room(cpu::Buffer<T>& buffer, int rows, int values) {
  buffer.reshape(rows, values);
  return {buffer.row(), buffer.pitch()};
}

}  // namespace

template <class T>
void Block<T>::sum(const Factor<T>& left, const Factor<T>& right, Rect place, Span ks) {
  place_ = place;
  const bool dots = method_.kind == Method::Kind::dots;
  const bool paired = !dots && parts_ == 2;
  sums_ = room(sum_buffer_, place.height * (paired ? 2 : 1), values());
  // Even steps leave no short one at the end.
  const int step = ks.count <= method_.depth ? ks.count
                                             : round_up(ceil_div(ks.count, ceil_div(ks.count, method_.depth)),
                                                        std::min(16, method_.depth));
  for (int done = 0; done < ks.count; done += step) {
    if (done > 0) stop_if_interrupted();
    const Span some{ks.first + done, std::min(step, ks.count - done)};
    if (dots) {
      add_dot_products(left, right, some, done > 0);
    } else {
      add_outer_products(left, right, some, done > 0);
    }
  }
  if (!paired) return;
  loops_.join(sums_, place.height, place.width);
  sums_ = sums_.every_other();
}

template <class T>
Rows<const T> Block<T>::rows_of(const Factor<T>& factor, Span lines, Span ks, cpu::Buffer<T>& spare) const {
  if (factor.along_k) return factor.matrix.from(lines.first, ks.first * parts_);
  const Rows<T> rows = room(spare, lines.count, ks.count * parts_);
  loops_.transpose(factor.matrix.from(ks.first, lines.first * parts_), rows, ks.count, lines.count, parts_);
  return rows;
}

template <class T>
Rows<T> Block<T>::panel(int index) const {
  return {panel_buffer_.row(index), std::min(loops_.panel_columns, round_up(values(), loops_.lanes))};
}

template <class T>
void Block<T>::pack_panels(const Factor<T>& right, Span ks, int first_column) {
  const int width = loops_.panel_columns;
  panel_buffer_.reshape(ceil_div(values(), width), ks.count * width);
  // Whole rows of B are read a few at a time, which the prefetcher can follow.
  const int band = right.along_k || values() - first_column <= width ? ks.count : 4;
  for (int k = 0; k < ks.count; k += band) {
    const int count = std::min(band, ks.count - k);
    for (int column = first_column; column < values(); column += width) {
      const int columns = std::min(width, values() - column);
      const Rows<T> to = panel(column / width).from(k);
      if (right.along_k) {
        loops_.transpose(right.matrix.from(place_.x + column / parts_, ks.first * parts_), to,
                         columns / parts_, count, parts_);
      } else {
        loops_.copy(right.matrix.from(ks.first + k, place_.x * parts_ + column), to, count, columns);
      }
    }
  }
}

template <class T>
void Block<T>::add_outer_products(const Factor<T>& left, const Factor<T>& right, Span ks, bool adds) {
  const int width = loops_.panel_columns;
  int first_packed = 0;
  // A last vector that is not full would be read from outside B.
  if (method_.kind == Method::Kind::in_place && !right.along_k)
    first_packed = values() % loops_.lanes == 0 ? values() : values() / width * width;
  if (first_packed < values()) pack_panels(right, ks, first_packed);
  const Rows<const T> a = rows_of(left, {place_.y, place_.height}, ks, left_buffer_);
  const int rows = place_.height * parts_;
  for (int row = 0; row < rows; row += panel_rows) {
    for (int column = 0; column < values(); column += width) {
      const Patch patch{std::min(panel_rows, rows - row), std::min(width, values() - column), ks.count, adds,
                        parts_ == 2};
      const Rows<const T> b = column < first_packed ? right.matrix.from(ks.first, place_.x * parts_ + column)
                                                    : panel(column / width);
      loops_.multiply(a.from(row >> (parts_ - 1)), b, sums_.from(row, column), patch);
    }
  }
}

template <class T>
void Block<T>::add_dot_products(const Factor<T>& left, const Factor<T>& right, Span ks, bool adds) {
  const int depth = ks.count * parts_;
  const Rows<const T> a = rows_of(left, {place_.y, place_.height}, ks, left_buffer_);
  Rows<const T> b = rows_of(right, {place_.x, place_.width}, ks, right_buffer_);
  if (parts_ == 2) {
    const Rows<T> doubled = room(panel_buffer_, values(), depth);
    loops_.expand(b, doubled, place_.width, ks.count);
    b = doubled;
  }
  for (int row = 0; row < place_.height; row += dot_rows) {
    for (int column = 0; column < values(); column += loops_.dot_columns) {
      const Patch patch{std::min(dot_rows, place_.height - row),
                        std::min(loops_.dot_columns, values() - column), depth, adds};
      loops_.dots(a.from(row), b.from(column), sums_.from(row, column), patch);
    }
  }
}

template <class T>
void Block<T>::add(const Block& other) {
  loops_.scale(sums_, other.sums_, sums_, place_.height, values(), {1, 1}, false);
}

template <class T>
void Block<T>::write(Rows<const T> c, bool transpose_c, Rows<T> d, const Scalars& scalars) {
  const Rect to = method_.swapped ? Rect{place_.y, place_.x, place_.height, place_.width} : place_;
  const Rows<const T> sums = rows_of({sums_, !method_.swapped}, {0, to.height}, {0, to.width}, left_buffer_);
  if (c.data != nullptr) c = rows_of({c, !transpose_c}, {to.y, to.height}, {to.x, to.width}, right_buffer_);
  loops_.scale(sums, c, d.from(to.y, to.x * parts_), to.height, to.width, scalars, parts_ == 2);
}

template class Block<float>;
template class Block<double>;

}  // namespace glconv::matmul
