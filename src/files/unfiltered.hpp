#pragma once

#include "files/row_cache.hpp"

// Masks, flags and depths follow their picture without being filtered: each pixel takes the nearest value,
// and beyond the edges these are repeated.
namespace glconv::files {

inline bool is_filtered(const Layer& layer) {
  return layer.role == Role::picture || layer.role == Role::alpha;
}
bool has_unfiltered_layers(const Meaning& meaning);

/// The rows of the input that this region of the result is copied from.
Rect rows_behind(Rect region, Size input, const Placement& placement);
/// Fills these channels of `output`, which is the result from `first_row` on. `input` holds rows_behind().
void copy_nearest(const Rows& input, const Layer& channels, const Placement& placement, int first_row,
                  MutableView output);

}  // namespace glconv::files
