#include "pipeline/lattice.hpp"

#include <algorithm>
#include <cstring>

namespace glconv::pipeline {

SideImage sampled(const SideImage& whole, const Lattice& lattice) {
  const Image downloaded = whole.host() != nullptr ? Image() : whole.device()->download();
  const ImageView from = whole.host() != nullptr ? whole.host()->view() : downloaded.view();
  Image samples = Image::uninitialized(lattice.size, from.format());
  for (int y = 0; y < samples.height(); ++y) {
    const int row = std::min(static_cast<int>(lattice.y) + y * lattice.cell.height, from.height() - 1);
    for (int x = 0; x < samples.width(); ++x) {
      const int column = std::min(static_cast<int>(lattice.x) + x * lattice.cell.width, from.width() - 1);
      std::memcpy(samples.view().address(x, y), from.address(column, row), from.format().pixel_bytes());
    }
  }
  return samples;
}

}  // namespace glconv::pipeline
