#pragma once

#include <memory>
#include <optional>

#include "glconv/convolution.hpp"
#include "glconv/device.hpp"

namespace glconv {

namespace pipeline {
class Step;
class LiveKernelState;
}  // namespace pipeline

/// One step for Pipeline::then(). The functions in the namespace `steps` make them.
class Step {
 public:
  explicit Step(std::shared_ptr<const pipeline::Step> state) : state_(std::move(state)) {}

  const std::shared_ptr<const pipeline::Step>& state() const { return state_; }

 private:
  std::shared_ptr<const pipeline::Step> state_;
};

/// A second image that a step reads, such as a mask or a map.
class SideImage {
 public:
  /// Copies the pixels.
  SideImage(ImageView image) : host_(std::make_shared<const Image>(image)) {}
  SideImage(const Image& image) : SideImage(image.view()) {}
  /// Shares the pixels, so what is uploaded to them shows in the next call.
  SideImage(DeviceImage image) : device_(std::move(image)) {}

  Size size() const { return host_ ? host_->size() : device_->size(); }
  Format format() const { return host_ ? host_->format() : device_->format(); }
  /// One of these is null.
  const Image* host() const { return host_.get(); }
  const DeviceImage* device() const { return device_ ? &*device_ : nullptr; }

 private:
  std::shared_ptr<const Image> host_;
  std::optional<DeviceImage> device_;
};

/// Weights that may change from call to call. Copies refer to the same weights. Nothing is compiled,
/// validated or timed again while the kernel stays in one size class: 3, 5, 7, 9, 13, 17, 25, 33, 49, ... a
/// side.
class LiveKernel {
 public:
  /// Kernels up to `room` all count as being of that size, and take as long.
  explicit LiveKernel(Kernel kernel, Size room = {});

  void set(Kernel kernel);

  const std::shared_ptr<pipeline::LiveKernelState>& state() const { return state_; }

 private:
  std::shared_ptr<pipeline::LiveKernelState> state_;
};

/// How far from its own place, on each side, an output pixel depends on the input.
struct Reach {
  int left = 0;
  int right = 0;
  int above = 0;
  int below = 0;
  /// Some step has the border `wrap`, so pixels near an edge depend on the opposite edge too.
  bool wraps = false;
};

/// A step that gives output(x, y) = offset + the sum of taps.at(i, j) * input(x + i - left, y + j - above).
struct LinearStep {
  Kernel taps;
  int left = 0;
  int above = 0;
  /// The output's size less the input's.
  Size growth = {};
  Border border = {};
  double offset = 0;
  /// With several channels, the above holds only for some mixture of them.
  bool mixes_channels = false;
};

/// Some of a picture's pixels, as an image of their own: one Bayer colour, one field, or halved chroma.
struct Lattice {
  Size picture;
  Size size;
  /// Its pixel (i, j) lies at (x + i * cell.width, y + j * cell.height) in the picture.
  Size cell = {1, 1};
  double x = 0;
  double y = 0;

  bool operator==(const Lattice&) const = default;
};

}  // namespace glconv
