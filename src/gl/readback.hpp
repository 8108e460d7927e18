#pragma once

#include <span>
#include <vector>

#include "gl/fence.hpp"
#include "gl/object.hpp"

namespace glconv::gl {

/// Fetches a few small parts of images on the device, as they are now, without waiting for them.
class Readback {
 public:
  struct Part {
    Surface image;
    /// Where it lies outside the image, the image repeats.
    Rect rect;
  };

  explicit Readback(Context& context) : context_(context), fence_(context) {}

  /// The room that a part takes.
  static std::int64_t bytes_for(Size size, Format format);
  /// Makes room for parts of so many bytes together. They are all in one storage.
  void reserve(std::int64_t bytes, Storage storage);

  void start(std::span<const Part> parts);
  bool ready() { return fence_.reached(); }
  /// An image for each part. It waits unless ready().
  std::vector<Image> finish();

 private:
  Context& context_;
  Fence fence_;
  std::int64_t room_ = 0;
  /// Shaders write to the device's own memory, and one copy takes that to where the host reads.
  Object gathered_;
  Object readable_;
  std::vector<BufferView> places_;
};

}  // namespace glconv::gl
