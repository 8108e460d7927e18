#pragma once

#include "core/surface.hpp"
#include "glconv/device.hpp"

namespace glconv::gl {
class Context;
}

namespace glconv::graph {

/// Whether a solver for this storage can work on the surface where it is.
bool suits(const Surface& surface, Storage storage, bool takes_regions = false);

bool may_overlap(const Surface& a, const Surface& b);
/// Whether the two are the very same pixels.
bool coincide(const Surface& a, const Surface& b);

double bytes_of(Size size, Format format);
inline double bytes_of(const Surface& surface) { return bytes_of(surface.size(), surface.format()); }

Image host_copy(gl::Context* context, const Surface& surface);

}  // namespace glconv::graph
