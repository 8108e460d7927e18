#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "glconv/image.hpp"

namespace glconv {

enum class DeviceKind : std::uint8_t { gpu, software, cpu };

std::string_view to_string(DeviceKind kind);

/// All zero for the CPU.
struct DeviceLimits {
  int texture_size = 0;
  std::int64_t buffer_bytes = 0;
  int shared_memory_bytes = 0;
  bool compute_shaders = false;
  bool float64 = false;
};

struct DeviceInfo {
  /// Its place in list_devices(), or -1 for an adopted context.
  int index = -1;
  DeviceKind kind = DeviceKind::cpu;
  /// The driver's vendor, such as "NVIDIA Corporation" or "Mesa".
  std::string platform;
  std::string renderer;
  /// The driver's own version string. Empty for the CPU.
  std::string driver;
  /// 33 for OpenGL 3.3. 0 for the CPU.
  int gl_version = 0;
  DeviceLimits limits;
};

/// One line for people, which says so if rendering is in software.
std::string to_string(const DeviceInfo& info);

/// Every GL device that opens, then the CPU.
std::vector<DeviceInfo> list_devices();

struct DeviceSurvey {
  /// As list_devices().
  std::vector<DeviceInfo> devices;
  /// A line for each GL device that does not open, with the reason.
  std::vector<std::string> refusals;
};

DeviceSurvey survey_devices();

struct DeviceCounters {
  /// Programs compiled or loaded so far.
  std::int64_t programs_built = 0;
  /// Buffers and textures created so far.
  std::int64_t allocations = 0;
  /// GL objects alive now.
  std::int64_t live_objects = 0;
  /// Shader variants that have been run against the reference in full so far.
  std::int64_t validations = 0;
};

/// What a device can do at best, as measured.
struct DeviceFloor {
  /// Bytes read plus bytes written by a plain copy.
  double bytes_per_second = 0;
  /// In float32.
  double multiply_adds_per_second = 0;
};

/// How a picture lies in a texture.
enum class Orientation : std::uint8_t {
  top_down,    ///< The texture's row 0 is the top, as in image files.
  bottom_up,   ///< It is the bottom, as in what GL has drawn.
  transposed,  ///< It is the left column, from the top, as in a MATLAB matrix.
};

Orientation parse_orientation(std::string_view text);

class DeviceImage;
namespace detail {
class DeviceState;
class DeviceImageState;
}  // namespace detail

/// Where work runs. Copies refer to the same device. One that owns its context may be used from any thread.
class Device {
 public:
  /// `selector` is one of: "auto" (a hardware GPU or the CPU, whichever is faster for the job); "gpu";
  /// "gl" (the best GL device, software included); "software"; "cpu"; "platform:NAME"; an index into
  /// list_devices(); part of a renderer's name.
  explicit Device(std::string_view selector = "auto");

  using GlFunction = void (*)();
  using GlLoader = GlFunction (*)(const char* name);
  /// Works in the context that is current on this thread, for example with glfwGetProcAddress. That context
  /// must be current whenever the device or its objects are used or destroyed. Its state is left as found.
  static Device adopt_current_context(GlLoader loader);
  /// The same with the system's own loader. While a copy of it lives, one context always gives one device.
  static Device adopt_current_context();

  /// For "auto", the hardware GPU if there is one that works, else the CPU.
  const DeviceInfo& info() const;
  DeviceCounters counters() const;
  /// Times a copy of this many bytes, and a loop of multiply-adds.
  DeviceFloor measure_floor(std::int64_t copy_bytes) const;

  /// A new image, filled with zeros.
  DeviceImage create(Size size, Format format) const;
  DeviceImage upload(ImageView image) const;
  /// Level 0 of a texture in an adopted context, to read or to write. It stays the caller's. The image is
  /// f32, with the values that a shader sees: a normalized format counts from 0 to 1. `channels` may be 1 for
  /// grey, 2 for grey and alpha, or 3 for RGB. With 0 it has the texture's own, and as an output takes any
  /// that fit. Without `alpha`, the last is a channel like the others.
  DeviceImage wrap_texture(unsigned texture, Orientation orientation = Orientation::top_down,
                           int channels = 0, bool alpha = true) const;
  /// The same with the levels that it stores, top down: u8 and u16 are the normalized formats, such as
  /// GL_RGBA8. It may have more channels than `format`. `target` is GL_TEXTURE_2D or GL_TEXTURE_RECTANGLE.
  DeviceImage wrap_texture(unsigned texture, Format format, unsigned target = 0x0DE1) const;
  /// Waits for all work that was started on the device. Like DeviceImage::download(), it throws if some of
  /// that work has failed, or has given a wrong result.
  void finish() const;

  detail::DeviceState& state() const { return *state_; }

 private:
  explicit Device(std::shared_ptr<detail::DeviceState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::DeviceState> state_;
};

/// Pixels that stay on a device between calls. Copies refer to the same pixels.
class DeviceImage {
 public:
  explicit DeviceImage(std::shared_ptr<detail::DeviceImageState> state) : state_(std::move(state)) {}

  Size size() const;
  Format format() const;

  /// Refers to some of the same pixels.
  DeviceImage region(Rect rect) const;

  void upload(ImageView from) const;
  void download(MutableView to) const;
  Image download() const;

  detail::DeviceImageState& state() const { return *state_; }

 private:
  std::shared_ptr<detail::DeviceImageState> state_;
};

}  // namespace glconv
