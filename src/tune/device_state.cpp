#include "tune/device_state.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "core/host_cpu.hpp"
#include "core/interruption.hpp"
#include "tune/device_list.hpp"
#include "tune/floor.hpp"
#include "tune/memory.hpp"
#include "tune/stopwatch.hpp"

namespace glconv::detail {
namespace {

tuner::Opened open_for_shaders() {
  const Watched unwatched(nullptr);
  tuner::Opened opened = tuner::open_selected("gl");
  try {
    if (opened.info.kind == DeviceKind::gpu && !tuner::is_in_working_order(*opened.context))
      return tuner::open_selected("software");
  } catch (const Unsupported&) {
    // There is nothing better, and planning will say what is wrong with it.
  }
  return opened;
}

}  // namespace

DeviceState::DeviceState(std::string_view selector)
    : chooses_per_job_(selector == "auto"), cpu_info_(host_cpu()) {
  if (selector == "auto" || selector == "cpu") return;
  tuner::Opened opened = tuner::open_selected(selector);
  context_ = std::move(opened.context);
  context_is_default_ = context_ != nullptr;
  (context_ ? context_info_ : cpu_info_) = opened.info;
}

DeviceState::DeviceState(std::unique_ptr<gl::Context> context)
    : is_adopted_(true),
      context_is_default_(true),
      context_(std::move(context)),
      context_info_(context_->caps().info),
      cpu_info_(host_cpu()) {}

void DeviceState::look_for_gpu() {
  const Watched unwatched(nullptr);
  const double start = tuner::wall_clock();
  std::optional<tuner::Opened> opened = tuner::open_gpu();
  const double open_seconds = tuner::wall_clock() - start;
  try {
    if (opened && !tuner::is_in_working_order(*opened->context)) opened.reset();
    if (opened) tuner::learn_speed(*opened->context);
  } catch (const Error&) {
    // It may be short of memory, or was reset. That says nothing of later days.
    return;
  }
  if (!opened) return tuner::HostMemory().remember_gpu({.open_seconds = INFINITY});
  tuner::HostMemory().remember_gpu({open_seconds, opened->context->caps().speed});
  context_ = std::move(opened->context);
  context_info_ = opened->info;
  context_is_default_ = true;
}

gl::Context* DeviceState::context() {
  const std::lock_guard lock(mutex_);
  if (chooses_per_job_ && !std::exchange(looked_for_gpu_, true)) look_for_gpu();
  if (!context_is_default_) return nullptr;
  return chooses_per_job_ && (!context_->alive() || context_->lost()) ? nullptr : context_.get();
}

bool DeviceState::has_looked_for_gpu() {
  const std::lock_guard lock(mutex_);
  return looked_for_gpu_;
}

gl::Context& DeviceState::context_for_shaders() {
  context();
  const std::lock_guard lock(mutex_);
  if (!context_) {
    if (!chooses_per_job_) fail<Unsupported>("shaders need a GL device, and the CPU was chosen");
    tuner::Opened opened = open_for_shaders();
    context_ = std::move(opened.context);
    context_info_ = opened.info;
  }
  return *context_;
}

gl::Context* DeviceState::opened_context() {
  const std::lock_guard lock(mutex_);
  return context_.get();
}

const DeviceInfo& DeviceState::info() { return info(context()); }

const DeviceInfo& DeviceState::info(gl::Context* context) {
  return context != nullptr ? context_info_ : cpu_info_;
}

std::shared_ptr<tuner::Account> DeviceState::account(const std::string& job) {
  constexpr std::size_t most_accounts = 1024;
  const std::lock_guard lock(mutex_);
  if (accounts_.size() == most_accounts) accounts_.clear();
  std::shared_ptr<tuner::Account>& account = accounts_[job];
  if (!account) account = std::make_shared<tuner::Account>(job);
  return account;
}

}  // namespace glconv::detail
