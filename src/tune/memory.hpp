#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "gl/speed.hpp"
#include "glconv/tune.hpp"

namespace glconv::tuner {

struct RememberedPlan {
  std::string variant;
  Effort effort = Effort::measure;
  /// The time that was measured, over the cost model's estimate.
  double correction = 1;
};

/// What is known of a solver.
enum class Record : std::uint8_t {
  unproven,
  passed,
  /// On its probes, or when it was timed. Only tuning tries it again.
  failed,
  /// It passed all that and was wrong on a user's image, so passing again would prove nothing.
  barred,
};

/// Starts the one-line name of a class of CPU solvers.
constexpr std::string_view class_prefix = "class ";

/// What earlier runs found out about one device and driver. Processes share it through the disk cache.
class Memory {
 public:
  explicit Memory(const DeviceInfo& device);

  std::optional<RememberedPlan> plan(const std::string& problem) const;
  void remember_plan(const std::string& problem, const RememberedPlan& plan) const;

  Record record(const std::string& solver) const;
  void remember_record(const std::string& solver, Record record) const;

  std::optional<gl::Speed> speed() const;
  void remember_speed(const gl::Speed& speed) const;

 private:
  std::string device_;
};

/// The GPU that "auto" found.
struct KnownGpu {
  /// Infinite if there is none that works.
  double open_seconds = 0;
  gl::Speed speed = {};
};

/// What that GPU offers a kind of job.
struct Prospect {
  /// From host memory to host memory.
  double seconds_per_byte = 0;
  double setup_seconds = 0;
};

/// What can be known of this machine's GPU without opening it. Cards and drivers change unseen, so it holds
/// for a day.
class HostMemory {
 public:
  HostMemory();

  std::optional<KnownGpu> gpu() const;
  void remember_gpu(const KnownGpu& gpu) const;

  std::optional<Prospect> prospect(const std::string& job) const;
  void remember_prospect(const std::string& job, const Prospect& prospect) const;

 private:
  std::string host_;
};

}  // namespace glconv::tuner
