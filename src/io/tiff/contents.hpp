#pragma once

#include "io/tiff/directory.hpp"

// Which images a TIFF file holds, and what they stand for.
namespace glconv::io::tiff {

/// One directory of the main chain.
struct Listed {
  std::uint64_t offset = 0;
  Size size;
  int samples = 1;
  /// Those after the first have no directory, and follow its pixels at this distance.
  std::int64_t images = 1;
  std::uint64_t image_bytes = 0;
  /// Of its first image.
  Meaning meaning = {};
  /// The number of that image within its series.
  std::int64_t plane = 0;
};

struct Contents {
  /// Refuses a file with images that cannot be found.
  Contents(Input& input, const Header& header, const std::filesystem::path& file);

  std::vector<Listed> directories;
  /// It is from ImageJ or in OME's form. Their values are measurements, whatever the tags say of display.
  bool measures = false;
  bool has_pyramid = false;
  /// Some previews are pictures of their own, as a slide's label is.
  bool has_label = false;
  /// The axes of a series whose pages are not planes of Y and X, if it has one.
  std::string sideways_axes;
};

bool is_slide_description(std::string_view text);

}  // namespace glconv::io::tiff
