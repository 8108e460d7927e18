#pragma once

#include "glconv/step.hpp"
#include "glconv/tune.hpp"
#include "value.hpp"

// Arrays as the images of pipelines, and the options that pipelines and tuning share.
namespace glconv::octave {

/// Says what an array's third dimension is. Four are always rows, columns, channels and planes.
struct Dimensions {
  /// Under steps in three dimensions it is the planes. Else it is so only if it is too long for channels.
  bool are_volumes = false;
  /// Whether the last of two or four channels is alpha.
  bool have_alpha = false;

  Layout layout_of(Lengths lengths, PixelType type) const;
  /// Of a readable array.
  MutableView view_of(const Value& array) const;
};

/// A new array for such an image.
std::pair<Value, MutableView> new_picture(const Layout& layout, bool keeps_channel_dimension);

/// Of results, and that which arrays of this class are read as.
PixelType type_named(const Value& name);
PixelType type_read_for(const Value& name);
/// One name always gives the same device, which is never closed.
Device device_named(const Value& name);
Fields fields_of(const DeviceInfo& info);

}  // namespace glconv::octave
