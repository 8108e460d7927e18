#pragma once

#include "io/codec.hpp"

// Orientations are numbered as in EXIF.
namespace glconv::io {

inline bool swaps_axes(int orientation) { return orientation >= 5; }

/// The stored image as it should be displayed.
ImageView upright(ImageView stored, int orientation);
/// Changes the page's size and metadata to those of the upright image.
void describe_upright(Page& page);

}  // namespace glconv::io
