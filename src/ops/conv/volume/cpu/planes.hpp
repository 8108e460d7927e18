#pragma once

#include "core/program.hpp"
#include "ops/conv/cpu/row_writer.hpp"

namespace glconv::conv::volume {

/// The volumes of one run.
struct Operands {
  ImageView input;
  MutableView output;
  /// As Solver::first_plane().
  int first_plane = 0;
};

/// Reads rows of the source, counted from under the first tap of the first output. One per thread.
template <class T>
class PlaneReader {
 public:
  explicit PlaneReader(const conv::Spec& spec) : spec_(spec), rows_(spec) {}

  /// Returns false if the plane is all the border's constant.
  bool open(const Operands& operands, int plane) {
    const int index =
        program::bordered(plane + operands.first_plane, operands.input.depth(), spec_.border.mode);
    is_constant_ = index < 0;
    rows_.open(operands.input.plane(std::max(index, 0)), 0);
    return !is_constant_;
  }
  /// A constant plane is like the rows above any other.
  void read(int x, int y, int pixels, T* values) const {
    rows_.read(x - spec_.origin.x, is_constant_ ? -1 : y - spec_.origin.y, pixels, values);
  }
  Lookahead ahead(Rect region) const {
    return rows_.ahead({region.x - spec_.origin.x, region.y - spec_.origin.y, region.width, region.height});
  }

 private:
  const conv::Spec& spec_;
  RowReader<T> rows_;
  bool is_constant_ = false;
};

}  // namespace glconv::conv::volume
