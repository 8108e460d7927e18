#pragma once

#include <cmath>
#include <span>

#include "glconv/tune.hpp"
#include "tune/device_state.hpp"
#include "tune/problem.hpp"

namespace glconv::tuner {

using Problems = std::span<const std::unique_ptr<Problem>>;

/// The bytes of a job's operands, if they are in the host's memory.
struct HostBytes {
  double all = 0;
  /// Those that the problems were posed for, which may be a part.
  double posed = all;
};

/// Where a job of one or more problems runs, and for how long that choice stands.
class Placement {
 public:
  /// `bytes` is nothing for operands on the device.
  Placement(detail::DeviceState& device, Problems problems, const PlanOptions& options,
            std::optional<HostBytes> bytes);

  /// Null for the CPU.
  gl::Context* context() const { return context_; }

  /// Whether note_run() is of use.
  bool follows_runs() const { return account_ != nullptr; }
  /// Time that went into a plan, unless note_run() hears of it as part of the first call.
  void note_planning(double seconds) {
    if (context_ != nullptr) account_->balance -= seconds;
  }
  void note_run(double seconds, double bytes);
  /// Whether the job should be placed anew before it runs again.
  bool is_outdated() const;

 private:
  /// Each of these is false if the job has to stay on the CPU for now.
  bool could_be_worth_opening(detail::DeviceState& device, double bytes);
  bool is_worth_setting_up(detail::DeviceState& device, Problems problems, const PlanOptions& options,
                           HostBytes bytes);
  bool wins(double gpu_seconds, double bytes);
  /// From what this very run is sure to gain, or else from the balance.
  bool affords(double setup_seconds, std::optional<double> gpu_seconds, double bytes);
  double cpu_seconds(double bytes) const;

  gl::Context* context_ = nullptr;
  /// Only where the side is chosen by forecasts.
  std::shared_ptr<Account> account_;
  double cpu_forecast_per_byte_ = 0;
  /// The balance at which the GPU deserves another look.
  double review_at_ = INFINITY;
  bool is_warm_ = false;
  bool falls_back_ = false;
};

}  // namespace glconv::tuner
