#pragma once

#include <cmath>

#include "glconv/tune.hpp"
#include "tune/device_state.hpp"
#include "tune/problem.hpp"

namespace glconv::tuner {

/// A job, or a part of it, as problems for one side.
struct Posed {
  std::vector<std::unique_ptr<Problem>> problems;
  /// How often each is solved, as for each plane of a volume.
  std::vector<double> runs;
  /// Of the operands of that part.
  double bytes = 0;
};
using Pose = FunctionRef<Posed(bool in_shaders)>;

/// Where a job of one or more problems runs, and for how long that choice stands.
class Placement {
 public:
  /// `bytes` are those of all operands, or nothing if they are on the device.
  Placement(detail::DeviceState& device, Pose pose, const PlanOptions& options, std::optional<double> bytes);

  /// Null for the CPU.
  gl::Context* context() const { return context_; }

  /// Whether note_run() is of use.
  bool follows_runs() const { return account_ != nullptr; }
  void note_run(double seconds, double bytes);
  /// From now on, setting up a GPU costs nothing. So the next placing is for good.
  void pay_in_advance();
  /// Whether the job should be placed anew before it runs again.
  bool is_outdated() const;

 private:
  /// Each of these is false if the job has to stay on the CPU for now.
  bool could_be_worth_opening(detail::DeviceState& device, double bytes);
  bool is_worth_setting_up(detail::DeviceState& device, const Posed& posed, const PlanOptions& options,
                           double bytes);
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
