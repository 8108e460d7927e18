#pragma once

#include "files/inputs.hpp"

// A page is filtered in parts: each picture among its channels, on each of its lattices.
namespace glconv::files {

/// Some of a page's channels and pixels. By default it is all of them.
struct Part {
  /// Where the page has layers.
  std::optional<Layer> channels = {};
  /// Nothing if it has the whole picture's pixels.
  std::optional<Lattice> lattice = {};
  /// Its place in each cell of the page's mosaic.
  int x = 0;
  int y = 0;

  /// Its share of pixels of one of these pages.
  ImageView of_input(const Pages& pages, std::size_t input, ImageView pixels) const;
  MutableView of_result(const Meaning& meaning, MutableView result) const;
  /// With its channels, but the sizes of the whole pictures.
  std::vector<Layout> layouts_of(const Pages& pages) const;
};

inline bool has_lattices(const Meaning& meaning) {
  return meaning.mosaic.area() > 1 || meaning.subsampling.area() > 1;
}

/// Channels that are no picture, or no picture's alpha, are in none of the parts.
std::vector<Part> parts_of(const io::Page& page);

}  // namespace glconv::files
