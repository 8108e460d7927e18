#pragma once

#include "glconv/pipeline.hpp"
#include "io/codec.hpp"

// A page is filtered in parts: each picture among its channels, on each of its lattices.
namespace glconv::files {

/// Some of a page's pixels or channels, and where their result goes.
struct Part {
  ImageView input;
  MutableView output;
  /// Nothing if the input is the whole picture.
  std::optional<Lattice> lattice = {};
};

/// The size of a page, or a band of it, after these steps.
Size result_size(const Pipeline& steps, const Meaning& meaning, Size input);

/// `output` has result_size(). Channels that are no picture, or no picture's alpha, are in none of the parts.
std::vector<Part> parts_of(const Meaning& meaning, ImageView input, MutableView output);

/// Copies the channels that are in no part.
void copy_other_layers(const Meaning& meaning, ImageView input, MutableView output);
/// Copies values about the same centre. Where the output is larger, the edges are repeated.
void copy_centred(ImageView input, MutableView output);

}  // namespace glconv::files
