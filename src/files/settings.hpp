#pragma once

#include "files/inputs.hpp"

namespace glconv::files {

/// What a page tells the pipeline that it goes through, where that does not say itself.
struct Settings {
  static Settings of(const Pages& pages, const Pipeline& given);

  Missing missing = Missing::automatic;
  PixelSize pixel_size = {};

  /// For steps that run on each colour or field as they would on a whole picture.
  PixelSize pixel_size_on_lattices(const Meaning& meaning) const;
};

}  // namespace glconv::files
