#pragma once

#include "io/codec.hpp"

// Pixels that a file marks as missing become NaN. All images here have packed rows.
namespace glconv::io {

/// Whether the page marks them otherwise than by NaN.
bool has_marks(const Page& page);
/// The channel that is never missing, or -1.
int alpha_channel(const Page& page);
/// Whether some value lies between these two.
bool has_value_within(ImageView rows, double low, double high);

/// `mask` is empty unless the page has one.
bool has_marked_pixels(const Page& page, ImageView rows, ImageView mask);
/// `to` has the type that sums of the rows are made in.
void copy_with_nan(const Page& page, ImageView rows, ImageView mask, MutableView to);
Image with_nan(const Page& page, ImageView rows, ImageView mask);

}  // namespace glconv::io
