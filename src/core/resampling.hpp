#pragma once

#include <cstdint>

#include "glconv/format.hpp"

/// docs/resize.md defines the methods.
namespace glconv::resize {

enum class Method : std::uint8_t { nearest, linear, cubic, lanczos, area, pyramid_down, pyramid_up };

/// What solvers are built for.
struct Spec {
  Method method = Method::linear;
  /// Whether linear, cubic and Lanczos widen when they shrink.
  bool antialias = true;
  Format input;
  PixelType output = PixelType::f32;
};

/// The sizes of the whole images, and the parts of them that the operands hold.
struct Place {
  Size input;
  Size output;
  Rect input_window;
  Rect output_window;

  static Place whole(Size input, Size output) {
    return {input, output, {0, 0, input.width, input.height}, {0, 0, output.width, output.height}};
  }
  bool operator==(const Place&) const = default;
};

}  // namespace glconv::resize
