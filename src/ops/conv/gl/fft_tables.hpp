#pragma once

#include <complex>

#include "ops/conv/gl/fft_shape.hpp"

namespace glconv::conv {

/// Hearing them all takes a small part of a repair's time.
constexpr int fft_most_witnesses = 96;

/// exp(-2πi × turns)
std::complex<double> unit_root(double turns);

std::int64_t fft_table_bytes(Size taps, FftShape shape);
/// One row that holds the buffer of fft_tables.glsl.
Image fft_tables(const Spec& spec, FftShape shape);

}  // namespace glconv::conv
