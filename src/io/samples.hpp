#pragma once

#include <string_view>

#include "glconv/image.hpp"

namespace glconv::io {

/// A type that files store, which glconv may have to widen.
struct SampleType {
  /// As NumPy spells it: a letter and a number of bytes.
  std::string_view code;
  /// A type of the same size, to move the values as.
  PixelType carrier;
  PixelType type;
  void (*convert)(const std::byte*, std::byte*, std::size_t) = nullptr;
  /// Undoes `convert`.
  void (*narrow)(const std::byte*, std::byte*, std::size_t) = nullptr;

  /// Null if there is none.
  static const SampleType* find(std::string_view code);
  static const SampleType& of(PixelType type);
  /// Between images with no gaps, if `convert` is set.
  void widen(ImageView from, MutableView to) const {
    convert(from.data(), to.data(), from.size().area() * from.channels());
  }
};

}  // namespace glconv::io
