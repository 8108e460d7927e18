#pragma once

#include <glm/ext/vector_int3.hpp>

#include "ops/conv/spec.hpp"
#include "tune/solver.hpp"

namespace glconv::conv::volume {

/// A convolution across planes, in the one form that every variant solves. Channels are filtered alike.
///
///     sum(x, y, z) = Σ taps.at(i, j, k) * source(x + i - origin.x, y + j - origin.y, z + k + first_plane)
struct Spec {
  /// Already flipped and normalized. Weights too small for the arithmetic are zero.
  Kernel taps{{1.0}};
  WeightKind weights;
  /// A separable kernel that may be summed in place of `taps`. It has their signs and their zeros.
  std::optional<Kernel> factors;
  /// The types, border, scale and offset, and the geometry within a plane. Its taps are the column and the
  /// row of `factors`, and mean nothing without those.
  conv::Spec plane;
  /// As the plane's origin and growth.
  int planes_before = 0;
  int added_planes = 0;
  /// The plane of the taps that holds the anchor.
  int anchor_plane = 0;

  Size output_size(Size input) const;
};

using SpecPtr = std::shared_ptr<const Spec>;

/// Throws InvalidArgument for options that a 3-D kernel does not take.
Spec make_spec(const Kernel& kernel, const ConvOptions& options, Format input, PixelType output);

/// Where a kernel lies along the pile of planes, in the x of each member.
Geometry pile_geometry(int depth, const ConvOptions& options);

/// Its output may be any run of the result's planes, so that a slab's margins are not computed.
class Solver : public tuner::Solver {
 public:
  explicit Solver(SpecPtr spec) : spec_(std::move(spec)), first_plane_(-spec_->planes_before) {}

  const Spec& spec() const { return *spec_; }
  /// The input's plane under the first taps of the output's first. It may lie outside.
  int first_plane() const { return first_plane_; }
  void set_first_plane(int plane) { first_plane_ = plane; }

 private:
  SpecPtr spec_;
  int first_plane_;
};

}  // namespace glconv::conv::volume
