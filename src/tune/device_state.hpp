#pragma once

#include <map>
#include <mutex>

#include "gl/context.hpp"
#include "tune/account.hpp"

namespace glconv::detail {

/// What a Device stands for: the CPU, a GL context, or a choice between the two for each job.
class DeviceState {
 public:
  explicit DeviceState(std::string_view selector);
  explicit DeviceState(std::unique_ptr<gl::Context> context);

  bool chooses_per_job() const { return chooses_per_job_; }
  bool is_adopted() const { return is_adopted_; }
  /// Where images and jobs go by default. Null for the CPU. "auto" opens a hardware GPU on the first call,
  /// and gives it up if it does not work or is reset.
  gl::Context* context();
  bool has_looked_for_gpu();
  /// The same, but "auto" settles for software rendering, and there is a reason if it is null.
  gl::Context& context_for_shaders();
  /// Null if no context has been needed yet.
  gl::Context* opened_context();

  const DeviceInfo& info();
  const DeviceInfo& info(gl::Context* context);
  std::shared_ptr<tuner::Account> account(const std::string& job);

 private:
  void look_for_gpu();

  bool chooses_per_job_ = false;
  bool is_adopted_ = false;
  std::mutex mutex_;
  bool looked_for_gpu_ = false;
  /// Whether jobs go to the context unless shaders are asked for by name.
  bool context_is_default_ = false;
  std::unique_ptr<gl::Context> context_;
  DeviceInfo context_info_;
  DeviceInfo cpu_info_;
  std::map<std::string, std::shared_ptr<tuner::Account>> accounts_;
};

}  // namespace glconv::detail
