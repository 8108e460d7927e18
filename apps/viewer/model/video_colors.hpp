#pragma once

#include "io/codec.hpp"

namespace glconv::viewer {

/// Turns a frame's Y, U and V, all f32, into f32 RGB from 0 to the full scale, as a player would. `luma` is
/// the frame's first page, and a chroma value covers `cell` pixels.
void to_rgb(std::span<const Image, 3> planes, const io::Page& luma, Size cell, MutableView rgb);

}  // namespace glconv::viewer
