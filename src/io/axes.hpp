#pragma once

#include "io/codec.hpp"

// Which way a file's planes lie, and which of them make a volume.
namespace glconv::io {

/// What ReadOptions::axes says.
struct AxisNames {
  /// Throws InvalidArgument if the text is no such list.
  explicit AxisNames(std::string_view text);

  /// Those beyond one plane, from the fastest.
  std::vector<Axis::Kind> kinds;
  bool ends_in_channels = false;
};

/// Gives the series of a file's planes the axes that the user names, or else a Z where it has one unnamed.
void name_axes(std::span<Plane> planes, std::string_view names, bool infers_z);

/// Null unless it has a Z of several planes.
const Axis* z_axis(const Meaning& meaning);

/// The planes that differ only in their place along Z. One that has no Z stands alone.
struct Volume {
  /// Places in the list of planes, in the order of Z.
  std::vector<int> planes;
};
/// In the order in which they begin. Throws if some plane of one is absent.
std::vector<Volume> volumes_in(std::span<const Plane> planes);

/// Throws UnclearAxes, with the reason why a picture that has no Z cannot be taken for a volume.
[[noreturn]] void fail_without_z(const Plane& plane);

/// Turns a page that has the size of a volume into its first plane, and returns the place of Z among its
/// axes. Unless its metadata was read with a volume, it loses what described the file that it came from.
std::size_t begin_volume(Page& page);
/// For a page whose planes are no longer the ones that its file described.
void forget_stack(Page& page);
/// Turns one plane of a volume into the plane `z` of a volume of this depth, at the same centre. `axis`
/// is the place of Z among its axes.
void restack(Page& page, std::size_t axis, int z, int depth);

}  // namespace glconv::io
