#include "glconv/device.hpp"

#include <array>

#include "api/device_image.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "gl/adopted.hpp"
#include "gl/foreign_texture.hpp"
#include "tune/floor.hpp"

namespace glconv {

std::string_view to_string(DeviceKind kind) {
  constexpr std::array<std::string_view, 3> names = {"gpu", "software", "cpu"};
  return names[static_cast<std::size_t>(kind)];
}

std::string to_string(const DeviceInfo& info) {
  if (info.kind == DeviceKind::cpu) return fmt::format("CPU ({})", info.renderer);
  return fmt::format("{}, OpenGL {}.{}{}", info.renderer, info.gl_version / 10, info.gl_version % 10,
                     info.kind == DeviceKind::software ? ", software rendering" : "");
}

Device::Device(std::string_view selector) : state_(std::make_shared<detail::DeviceState>(selector)) {}

Device Device::adopt_current_context(GlLoader loader) {
  return Device(
      std::make_shared<detail::DeviceState>(std::make_unique<gl::Context>(gl::adopt_current(loader))));
}

const DeviceInfo& Device::info() const { return state_->info(); }

DeviceCounters Device::counters() const {
  DeviceCounters counters;
  if (gl::Context* context = state_->opened_context())
    context->clean_up([&] { counters = context->counters(); });
  return counters;
}

DeviceFloor Device::measure_floor(std::int64_t copy_bytes) const {
  return tuner::measure_floor(state_->context(), copy_bytes);
}

DeviceImage Device::create(Size size, Format format) const { return upload(Image(size, format)); }

DeviceImage Device::upload(ImageView image) const {
  DeviceImage copy(std::make_shared<detail::DeviceImageState>(*this, image.size(), image.format()));
  copy.upload(image);
  return copy;
}

DeviceImage Device::wrap_texture(unsigned texture, Format format, unsigned target) const {
  gl::Context* context = state_->context();
  if (context == nullptr || info().index >= 0)
    fail<InvalidArgument>("textures need a device from adopt_current_context()");
  check_layout({}, format);
  Surface surface;
  context->run([&] { surface = gl::foreign_texture(*context, texture, target, format); });
  return DeviceImage(std::make_shared<detail::DeviceImageState>(*this, surface, nullptr));
}

void Device::finish() const {
  gl::Context* context = state_->opened_context();
  // "auto" has gone on with the CPU. Images that were lost say so when they are used.
  if (context == nullptr || (context->lost() && state_->chooses_per_job())) return;
  context->run([&] {
    context->finish();
    context->conclude();
  });
}

}  // namespace glconv
