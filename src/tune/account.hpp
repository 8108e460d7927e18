#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <utility>

namespace glconv::tuner {

/// The time that runs took, over the bytes that they read and wrote.
class Pace {
 public:
  void add(double seconds, double bytes) {
    seconds_ += seconds;
    bytes_ += bytes;
    ++runs_;
  }
  int runs() const { return runs_; }
  std::optional<double> seconds_for(double bytes) const {
    return runs_ > 0 ? std::optional(bytes * seconds_ / bytes_) : std::nullopt;
  }

 private:
  std::atomic<double> seconds_ = 0;
  std::atomic<double> bytes_ = 0;
  std::atomic<int> runs_ = 0;
};

/// What one kind of job has cost on a device that chooses per job. Threads share it.
struct Account {
  explicit Account(std::string kind) : job(std::move(kind)) {}

  const std::string job;
  /// The seconds that may go into setting up the GPU: a share of the time on the CPU, and all that the GPU
  /// has saved, less what has been spent.
  std::atomic<double> balance = 0;
  /// Of warm runs.
  Pace cpu;
  Pace gpu;
  std::atomic<bool> gpu_proved_slower = false;
};

}  // namespace glconv::tuner
