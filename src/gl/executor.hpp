#pragma once

#include <cstdint>
#include <functional>

#include "core/parallel.hpp"
#include "glconv/device.hpp"

namespace glconv::gl {

/// Gets GL calls to a place where their context is current.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Runs the job and waits for it. Calls may nest, and exceptions pass through.
  virtual void run(FunctionRef<void()> job) = 0;
  /// Runs the job before any later one, but may return first. The job must not throw.
  virtual void post(const std::function<void()>& job) { run(job); }
  /// False in the child of a fork, where run() throws.
  virtual bool alive() const { return true; }
  virtual Device::GlLoader loader() const = 0;

  enum class Fate : std::uint8_t { destroyed, reused, abandoned };
  /// What becomes of the context in the end, if it is the executor's own.
  virtual void set_fate(Fate /*fate*/) {}
};

}  // namespace glconv::gl
