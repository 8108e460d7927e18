#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include <glad/gl.h>

#include "core/surface.hpp"
#include "gl/capabilities.hpp"
#include "gl/executor.hpp"
#include "glconv/error.hpp"

namespace glconv::gl {

class OutOfMemory : public Unsupported {
 public:
  using Unsupported::Unsupported;
};

/// The driver reset the device. The context and all that was made in it are gone.
class ContextLost : public Error {
 public:
  using Error::Error;
};

class BufferCopier;
class ProgramCache;
class Spares;
class Staging;
class TexelCopier;

/// A GL context with what all of its users share. It outlives every object made in it. All GL calls, and so
/// most functions in this folder, belong inside run(); destructors see to that themselves.
class Context {
 public:
  explicit Context(std::unique_ptr<Executor> executor);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  void run(FunctionRef<void()> job) {
    refuse_if_lost();
    if (has_chores_) do_chores();
    executor_->run(job);
  }
  /// As run(), but it may return before the job has run. What the job throws is raised by conclude().
  void post(std::function<void()> job);

  /// For destructors, which cannot be interrupted, and have nothing to free in the child of a fork.
  void clean_up(FunctionRef<void()> job);
  /// The same, but if the context is not current, the job waits for the next run().
  void clean_up_soon(std::function<void()> job);
  bool alive() const { return executor_->alive(); }
  /// Whether a reset has been noticed.
  bool lost() const { return lost_; }
  void refuse_if_lost() const;

  const GladGLContext& api() const { return api_; }
  const Capabilities& caps() const { return caps_; }
  /// Takes the device's speed from `find`, unless it is known, and sizes dispatches by it.
  void learn_speed(FunctionRef<Speed()> find);
  DeviceCounters& counters() { return counters_; }
  /// Where images live between calls.
  Storage native_storage() const {
    return caps_.info.limits.compute_shaders ? Storage::buffer : Storage::texture;
  }

  ProgramCache& programs();
  Staging& staging();
  BufferCopier& copier();
  TexelCopier& texel_copier();
  Spares& spares();
  /// Memory for use within one run(). Asking for a slot again gives up what it held.
  Surface scratch(int slot, Storage storage, Size size, Format format);
  /// Makes the texture the colour buffer that draws go to and reads come from. Zero lets go of it.
  void attach(GLuint texture, GLenum target = GL_TEXTURE_2D);
  /// The same, but it returns false, with nothing attached, where attach() throws.
  bool try_to_attach(GLuint texture, GLenum target);

  /// Throws if GL has reported an error, such as running out of memory.
  void check(const char* doing);
  /// Throws ContextLost if the driver has reset the device.
  void refuse_if_reset();
  /// As the driver would, throws OutOfMemory for an allocation past the cap `memory`.
  void check_allocation(std::int64_t bytes) const;
  void finish();
  /// Counts a dispatch or a draw. False once the cap `reset` has struck.
  bool admits_launch();

  /// Leaves a task for conclude(), such as looking at results that are not there yet.
  void defer(std::function<void()> task);
  /// Does the deferred tasks, and throws the first of their errors. It is for wherever the user waits.
  void conclude();

 private:
  struct Shared;

  void do_chores();

  std::unique_ptr<Executor> executor_;
  GladGLContext api_{};
  Capabilities caps_;
  DeviceCounters counters_;
  std::mutex chores_mutex_;
  std::vector<std::function<void()>> chores_;
  std::atomic<bool> has_chores_ = false;
  std::unique_ptr<Shared> shared_;
  std::atomic<bool> lost_ = false;
  std::atomic<bool> has_learnt_speed_ = false;
  std::int64_t launches_ = 0;
};

}  // namespace glconv::gl
