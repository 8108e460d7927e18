#pragma once

#include "arrays/array_filter.hpp"

// The FFT's tiles are at least 16 rows high, which a few lines under weights of about their own length
// cannot fill. So such weights are cut into rows, and the line into rows that overlap.
namespace glconv::arrays {

bool gains_by_cutting(const Window& window, const ArrayView& output);
/// The input and the output do not overlap.
void run_cut_into_rows(ArrayFilter& filter, const ArrayView& input, const Window& window,
                       const ArrayView& output);

}  // namespace glconv::arrays
