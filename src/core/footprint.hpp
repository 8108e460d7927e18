#pragma once

#include <string>
#include <vector>

#include <glm/ext/vector_int3.hpp>

#include "glconv/convolution.hpp"
#include "glconv/kernel.hpp"

namespace glconv {

inline glm::ivec3 sides_of(Size size) { return {size.width, size.height, size.depth}; }
inline Size size_with(glm::ivec3 sides) { return {sides.x, sides.y, sides.z}; }

/// The pixels that an output is made from. Places count from the corner of its bounding box.
class Footprint {
 public:
  /// Pixels side by side.
  struct Chord {
    glm::ivec3 first;
    int length;
  };

  /// The kernel's non-zero weights. The anchor is its middle, rounded up. Throws InvalidArgument if there are
  /// none, or too many.
  explicit Footprint(const Kernel& kernel);
  static Footprint box(Size size);

  Size size() const { return size_; }
  int count() const { return count_; }
  bool is_box() const { return count_ == size_.volume(); }
  /// The place that lies over the output pixel.
  glm::ivec3 anchor() const { return anchor_; }
  /// By plane, row and column.
  const std::vector<Chord>& chords() const { return chords_; }
  std::vector<glm::ivec3> places() const;
  /// Any place may be asked for.
  bool contains(glm::ivec3 place) const;

  /// Throws InvalidArgument for a place outside the bounding box.
  Footprint anchored_at(glm::ivec3 anchor) const;
  /// Turned about its anchor.
  Footprint reflected() const;
  /// Ones and zeros.
  Kernel mask() const;
  /// Equal for equal footprints.
  std::string text() const;

 private:
  Size size_;
  glm::ivec3 anchor_;
  int count_ = 0;
  std::vector<Chord> chords_;
  std::vector<bool> cells_;
};

/// What a filter that is no sum sees of an image.
struct Neighbourhood {
  Footprint footprint;
  Border border;
  /// Never `automatic`.
  Missing missing = Missing::spread;

  /// A source that makes so much output.
  Size source_size(Size output) const { return size_with(sides_of(output) + sides_of(footprint.size()) - 1); }
};

}  // namespace glconv
