#pragma once

#include <vector>

#include "glconv/image.hpp"
#include "reference/interval.hpp"

namespace glconv::reference {

/// A program by its definition, on a rectangle of its operands. Each value carries its error interval.
class ProgramValues {
 public:
  /// `size` is that of the operands, and `rect` lies inside them.
  ProgramValues(const program::Program& program, std::span<const Image> inputs, Size size,
                const program::Place& place, Rect rect);

  /// About how many intervals that takes.
  static double work(const program::Program& program, Size size, Size rect);

  /// One answer per channel.
  std::vector<Answer> at(int output, int x, int y) const;

 private:
  struct Plane {
    Rect rect;
    std::vector<Interval> values;

    Interval at(int x, int y) const {
      return values[static_cast<std::size_t>(y - rect.y) * rect.width + x - rect.x];
    }
  };

  Interval value_of(const program::Instruction& one, int x, int y) const;
  Interval stored(double value) const;
  Interval filtered(const program::Filter& filter, const Plane& source, int x, int y) const;
  Interval fetched(const Image& table, int channel, Interval column, Interval row) const;

  const program::Program& program_;
  std::span<const Image> inputs_;
  Size size_;
  const program::Place& place_;
  std::vector<Plane> planes_;
};

/// All that each channel of the first output can be, if its inputs lie in these intervals and nothing is
/// rounded. The program has no filters.
std::vector<Interval> output_ranges(const program::Program& program, std::span<const Interval> inputs);

}  // namespace glconv::reference
