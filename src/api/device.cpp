#include "glconv/device.hpp"

#include <array>
#include <mutex>

#include "api/device_image.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/names.hpp"
#include "gl/adopted.hpp"
#include "gl/egl.hpp"
#include "tune/floor.hpp"

namespace glconv {
namespace {

gl::ForeignTexture examine(detail::DeviceState& device, unsigned name, unsigned target,
                           Orientation orientation) {
  if (!device.is_adopted()) fail<InvalidArgument>("textures need a device from adopt_current_context()");
  gl::Context& context = *device.context();
  gl::ForeignTexture texture;
  context.run([&] { texture = gl::examine(context, name, target, orientation); });
  return texture;
}

}  // namespace

Orientation parse_orientation(std::string_view text) {
  constexpr std::array<std::string_view, 3> names = {"top_down", "bottom_up", "transposed"};
  return parse_name<Orientation>("orientation", names, text);
}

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

Device Device::adopt_current_context() {
  static std::mutex mutex;
  static std::vector<std::weak_ptr<detail::DeviceState>> adopted;
  const std::lock_guard lock(mutex);
  std::erase_if(adopted, [](const auto& known) { return known.expired(); });
  for (const auto& known : adopted) {
    if (auto state = known.lock(); state && state->context()->alive()) return Device(std::move(state));
  }
  Device device = adopt_current_context(gl::system_loader());
  adopted.emplace_back(device.state_);
  return device;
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

DeviceImage Device::wrap_texture(unsigned texture, Orientation orientation, int channels, bool alpha) const {
  gl::ForeignTexture found = examine(*state_, texture, 0, orientation);
  found.takes_any_channels = channels == 0;
  return DeviceImage(std::make_shared<detail::DeviceImageState>(
      *this, found, [&](const gl::ForeignTexture& kept) { return gl::sampled_view(kept, channels, alpha); }));
}

DeviceImage Device::wrap_texture(unsigned texture, Format format, unsigned target) const {
  check_layout({}, format);
  return DeviceImage(std::make_shared<detail::DeviceImageState>(
      *this, examine(*state_, texture, target, Orientation::top_down),
      [&](const gl::ForeignTexture& kept) { return gl::stored_view(kept, format); }));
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
