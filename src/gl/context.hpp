#pragma once

#include <memory>

#include <glad/gl.h>

#include "gl/capabilities.hpp"
#include "gl/executor.hpp"
#include "gl/surface.hpp"
#include "glconv/error.hpp"

namespace glconv::gl {

class OutOfMemory : public Unsupported {
 public:
  using Unsupported::Unsupported;
};

class ProgramCache;
class Staging;

/// A GL context with what all of its users share. It outlives every object made in it. All GL calls, and so
/// most functions in this folder, belong inside run(); destructors see to that themselves.
class Context {
 public:
  explicit Context(std::unique_ptr<Executor> executor);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  void run(FunctionRef<void()> job) { executor_->run(job); }

  /// For destructors, which have nothing to free in the child of a fork.
  void clean_up(FunctionRef<void()> job) {
    if (alive()) run(job);
  }
  bool alive() const { return executor_->alive(); }

  const GladGLContext& api() const { return api_; }
  const Capabilities& caps() const { return caps_; }
  void set_longest_dispatch(double work) { caps_.longest_dispatch = work; }
  DeviceCounters& counters() { return counters_; }
  /// Where images live between calls.
  Storage native_storage() const {
    return caps_.info.limits.compute_shaders ? Storage::buffer : Storage::texture;
  }

  ProgramCache& programs();
  Staging& staging();
  /// Memory for use within one run(). Asking for a slot again gives up what it held.
  Surface scratch(int slot, Storage storage, Size size, Format format);
  /// Makes the texture the colour buffer that draws go to and reads come from. Zero lets go of it.
  void attach(GLuint texture, GLenum target = GL_TEXTURE_2D);

  /// Throws if GL has reported an error, such as running out of memory.
  void check(const char* doing) const;
  /// As the driver would, throws OutOfMemory for an allocation past the cap `memory`.
  void check_allocation(std::int64_t bytes) const;
  void finish();

 private:
  struct Shared;

  std::unique_ptr<Executor> executor_;
  GladGLContext api_{};
  Capabilities caps_;
  DeviceCounters counters_;
  std::unique_ptr<Shared> shared_;
};

}  // namespace glconv::gl
