#include "gl/capabilities.hpp"

#include <algorithm>
#include <cstdlib>

#include <glad/gl.h>

#include "core/names.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"

namespace glconv::gl {
namespace {

/// Transfers and dispatches stay as they are, since they depend on the host more than on the card.
void assume_speed(double share_of_default, Capabilities& caps) {
  caps.speed = {};
  for (double* rate : {&caps.speed.bytes, &caps.speed.multiply_adds, &caps.speed.float64_multiply_adds})
    *rate *= share_of_default;
  caps.knows_speed = true;
}

void apply_cap(std::string_view setting, Capabilities& caps) {
  enum class Cap {
    version,
    texture,
    buffer,
    shared,
    float64,
    work,
    memory,
    hardware,
    speed,
    reset,
    registers,
    code,
    early
  };
  constexpr std::array<std::string_view, 13> names = {"version",   "texture", "buffer",   "shared", "float64",
                                                      "work",      "memory",  "hardware", "speed",  "reset",
                                                      "registers", "code",    "early"};
  const std::size_t equals = setting.find('=');
  const Cap cap = parse_name<Cap>("cap in GLCONV_GL_LIMITS", names, setting.substr(0, equals));
  const auto value = parse_number<double>(setting.substr(equals + 1));
  if (!value || !(*value >= 0)) fail<InvalidArgument>("'{}' in GLCONV_GL_LIMITS needs a number", setting);
  const auto lower = [](auto& limit, double to) { limit = std::min<double>(limit, to); };
  DeviceLimits& limits = caps.info.limits;
  switch (cap) {
    case Cap::version: return lower(caps.info.gl_version, *value * 10 + 0.5);
    case Cap::texture: return lower(limits.texture_size, *value);
    case Cap::buffer: return lower(limits.buffer_bytes, *value);
    case Cap::shared: return lower(limits.shared_memory_bytes, *value);
    case Cap::work: caps.longest_dispatch = *value; return lower(caps.work_per_dispatch, *value);
    case Cap::memory: return lower(caps.largest_allocation, *value);
    case Cap::hardware: caps.info.kind = *value != 0 ? DeviceKind::gpu : DeviceKind::software; return;
    case Cap::speed: return assume_speed(*value, caps);
    case Cap::reset: caps.reset_at_launch = static_cast<std::int64_t>(*value); return;
    case Cap::registers: return lower(caps.budget.registers, *value);
    case Cap::code: return lower(caps.budget.code_length, *value);
    case Cap::early: caps.budget.loads_early = caps.budget.unrolls_early = *value != 0; return;
    case Cap::float64: limits.float64 = limits.float64 && *value != 0;
  }
}

}  // namespace

Capabilities query_capabilities(const GladGLContext& api) {
  const auto text = [&](GLenum name) { return reinterpret_cast<const char*>(api.GetString(name)); };
  const auto number = [&](GLenum name) {
    GLint64 value = 0;
    api.GetInteger64v(name, &value);
    return static_cast<int>(std::min<GLint64>(value, INT32_MAX));
  };
  Capabilities caps;
  DeviceInfo& info = caps.info;
  info.platform = text(GL_VENDOR);
  info.renderer = text(GL_RENDERER);
  info.driver = text(GL_VERSION);
  info.kind = renders_in_software(info.renderer) ? DeviceKind::software : DeviceKind::gpu;
  info.gl_version = number(GL_MAJOR_VERSION) * 10 + number(GL_MINOR_VERSION);
  info.limits.texture_size = number(GL_MAX_TEXTURE_SIZE);
  caps.fragment_uniform_vectors = number(GL_MAX_FRAGMENT_UNIFORM_COMPONENTS) / 4;
  caps.uniform_block_bytes = number(GL_MAX_UNIFORM_BLOCK_SIZE);
  caps.program_binaries = api.ProgramBinary != nullptr && number(GL_NUM_PROGRAM_BINARY_FORMATS) > 0;
  const GpuTraits traits = traits_of(info.platform, info.renderer);
  caps.budget = traits.budget;
  if (info.gl_version >= 43) {
    info.limits.buffer_bytes = number(GL_MAX_SHADER_STORAGE_BLOCK_SIZE);
    info.limits.shared_memory_bytes = number(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE);
    info.limits.float64 = traits.native_float64;
  }

  const char* settings = std::getenv("GLCONV_GL_LIMITS");
  for (const auto setting : split_words(settings != nullptr ? settings : "", ",")) apply_cap(setting, caps);
  if (info.gl_version < 33) fail<Unsupported>("{} offers less than OpenGL 3.3", info.renderer);
  info.limits.compute_shaders = info.gl_version >= 43 && api.BufferStorage != nullptr;
  if (!info.limits.compute_shaders) info.limits = {.texture_size = info.limits.texture_size};
  return caps;
}

}  // namespace glconv::gl
