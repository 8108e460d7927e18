#pragma once

#include "glconv/meaning.hpp"
#include "glconv/placement.hpp"

// Masks, flags and depths follow their picture without being filtered: each pixel takes the nearest value,
// and beyond the edges these are repeated.
namespace glconv::files {

inline bool is_filtered(const Layer& layer) {
  return layer.role == Role::picture || layer.role == Role::alpha;
}
bool has_unfiltered_layers(const Meaning& meaning);

/// The input's pixel that this one of the result is copied from, among those from `first` to before `end`.
int nearest(int pixel, Placement::Line line, int first, int end);
/// The rows of the input that this region of the result is copied from.
Rect rows_behind(Rect region, Size input, const Placement& placement);
/// Fills these channels of `output`, which is the result from `first_row` on. `input` holds rows_behind(),
/// from the row `input_row` on.
void copy_nearest(ImageView input, int input_row, const Layer& channels, const Placement& placement,
                  int first_row, MutableView output);

}  // namespace glconv::files
