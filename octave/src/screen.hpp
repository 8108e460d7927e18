#pragma once

#include "glconv/device.hpp"
#include "value.hpp"

namespace glconv::octave {

/// A Psychtoolbox window, through its function Screen. Handles are checked first, since Screen closes all
/// windows at an error of its own.
class Screen {
 public:
  /// Makes the window's context current.
  explicit Screen(const Value& window);

  const Device& device() const { return *device_; }
  /// A texture or an offscreen window, as it looks when it is drawn. With 0 for `channels`, those it has.
  DeviceImage source(const Value& texture, int channels, bool alpha) const;
  DeviceImage target(const Value& texture) const;
  /// A new offscreen window, which the caller closes.
  Value open_offscreen(Size size, PixelType type) const;
  static void close(const Value& texture);

 private:
  struct Texture {
    unsigned name = 0;
    bool may_have_mipmaps = false;
    /// Nothing if it is stored in planes, or as YUV.
    std::optional<Orientation> orientation;
  };

  Value checked(const Value& texture) const;
  Texture examine(const Value& texture) const;
  bool is_multisampled(const Value& texture, unsigned name) const;
  bool is_transposed(const Value& square_texture) const;
  Texture made_upright(const Value& texture) const;

  Value window_;
  std::optional<Device> device_;
};

}  // namespace glconv::octave
