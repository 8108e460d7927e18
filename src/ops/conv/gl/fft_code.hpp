#pragma once

#include "ops/conv/gl/fft_shape.hpp"
#include "ops/conv/gl/load_store.hpp"

namespace glconv::conv {

enum class FftPass : std::uint8_t {
  tile,
  rows_forward,
  columns,
  rows_back,
  verdict,
  finish,
  columns_forward,
  columns_back,
  pile
};

constexpr bool meets_images(FftPass pass) {
  return pass != FftPass::columns && pass < FftPass::columns_forward;
}

constexpr int fft_tables_binding = LoadStore::first_free_binding;
constexpr int fft_planes_binding = fft_tables_binding + 1;
constexpr int fft_records_binding = fft_tables_binding + 2;
constexpr int fft_finish_invocations = 128;
/// The output planes, and the points of each, that a workgroup of the pass `pile` makes.
constexpr Size fft_pile_tile{32, 32};

/// The text depends on neither the kernel nor the image's size.
shader::Source fft_source(FftPass pass, const FftLayout& layout, const LoadStore& load_store,
                          const gl::Capabilities& caps);

}  // namespace glconv::conv
