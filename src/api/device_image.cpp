#include "api/device_image.hpp"

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "gl/transfer.hpp"
#include "tune/solver.hpp"

namespace glconv {

detail::DeviceImageState::DeviceImageState(Device owner, Size size, Format format)
    : device_(std::move(owner)), context_(device_.state().context()), store_(context_) {
  if (size.empty()) fail<InvalidArgument>("a device image cannot be {}", to_string(size));
  check_layout(size, format);
  if (context_ != nullptr && format.channels > tuner::most_shader_channels) {
    fail<Unsupported>("an image on a GL device has at most four channels; host images may have more");
  }
  surface_ = store_.shape(context_ != nullptr ? context_->native_storage() : Storage::host, size, format);
}

detail::DeviceImageState::DeviceImageState(std::shared_ptr<DeviceImageState> parent, Rect rect)
    : device_(parent->device()),
      context_(parent->context()),
      surface_(parent->surface().region(rect)),
      parent_(std::move(parent)) {}

detail::DeviceImageState::DeviceImageState(Device owner, const gl::ForeignTexture& texture,
                                           FunctionRef<TextureView(const gl::ForeignTexture&)> view)
    : device_(std::move(owner)),
      context_(device_.state().context()),
      foreign_(texture),
      surface_(view(foreign_)) {}

const Surface& detail::surface_on(const Device& device, const DeviceImage& image) {
  if (&image.state().device().state() != &device.state())
    fail<InvalidArgument>("the image belongs to another Device");
  if (const gl::Context* context = image.state().context()) context->refuse_if_lost();
  return image.state().surface();
}

DeviceImage DeviceImage::region(Rect rect) const {
  if (rect.size().empty()) fail<InvalidArgument>("a region of a device image cannot be empty");
  check_inside(rect, size());
  return DeviceImage(std::make_shared<detail::DeviceImageState>(state_, rect));
}

Size DeviceImage::size() const { return state_->surface().size(); }
Format DeviceImage::format() const { return state_->surface().format(); }

void DeviceImage::upload(ImageView from) const { gl::copy(state_->context(), from, state_->surface()); }

void DeviceImage::download(MutableView to) const {
  gl::copy(state_->context(), state_->surface(), to);
  if (state_->context() != nullptr) state_->context()->conclude();
}

Image DeviceImage::download() const {
  Image image = Image::uninitialized(size(), format());
  download(image);
  return image;
}

}  // namespace glconv
