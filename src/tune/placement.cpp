#include "tune/placement.hpp"

#include <algorithm>

#include "tune/tuner.hpp"

namespace glconv::tuner {
namespace {

/// The share of a job's time on the CPU that may go into setting up a GPU, for a gain that is yet to come.
constexpr double venture_share = 0.1;
/// Forecasts are rough, so the GPU has to win by this much.
constexpr double margin = 1.5;
constexpr double quickest_opening = 0.02;
/// With the first measurement of its speed.
constexpr double first_opening = 0.4;
/// Loading a program that has passed before.
constexpr double quickest_setup = 0.005;

double forecast(gl::Context* context, const Posed& posed, const PlanOptions& options) {
  double seconds = 0;
  for (std::size_t i = 0; i < posed.problems.size(); ++i)
    seconds += posed.runs[i] * Search(*posed.problems[i], context, options).forecast();
  return seconds;
}

/// Measuring leaves a remembered time for the forecast.
double measured(detail::DeviceState& device, gl::Context* context, const Posed& posed,
                const PlanOptions& options) {
  for (const auto& problem : posed.problems) make_plan(device, context, *problem, options);
  return forecast(context, posed, options);
}

/// For a user who asked for timings, and so does not mind the set-up.
gl::Context* faster_when_timed(detail::DeviceState& device, const Posed& for_cpu, Pose pose,
                               const PlanOptions& options) {
  const double cpu_seconds = measured(device, nullptr, for_cpu, options);
  if (HostMemory().gpu().value_or(KnownGpu()).speed.transfer_seconds(for_cpu.bytes) >= cpu_seconds)
    return nullptr;
  gl::Context* gpu = device.context();
  if (gpu == nullptr) return nullptr;
  const double left = cpu_seconds - gpu->caps().speed.transfer_seconds(for_cpu.bytes);
  if (left <= 0) return nullptr;
  const Posed for_gpu = pose(true);
  return measured(device, gpu, for_gpu, options) * for_cpu.bytes / for_gpu.bytes < left ? gpu : nullptr;
}

std::string job_name(const Posed& posed, const PlanOptions& options) {
  std::string name = options.variants;
  for (const auto& problem : posed.problems) name += "\n" + problem->key();
  return name;
}

}  // namespace

Placement::Placement(detail::DeviceState& device, Pose pose, const PlanOptions& options,
                     std::optional<double> bytes) {
  const VariantFilter filter(options.variants);
  if (!filter.may_admit_shaders()) return;
  falls_back_ = device.chooses_per_job() && bytes;
  const Posed for_cpu = falls_back_ || !filter.empty() ? pose(false) : Posed();
  const auto cpu_can = [&](const auto& problem) { return admits_cpu_variant(*problem, filter); };
  if (!filter.empty() && !std::ranges::all_of(for_cpu.problems, cpu_can)) {
    context_ = &device.context_for_shaders();
    falls_back_ = false;
    return;
  }
  if (!falls_back_) {
    context_ = device.context();
    return;
  }
  if (options.effort != Effort::estimate) {
    context_ = faster_when_timed(device, for_cpu, pose, options);
    return;
  }
  cpu_forecast_per_byte_ = forecast(nullptr, for_cpu, options) / for_cpu.bytes;
  // A user's shader needs the GPU in any case, so the other steps are best run beside it.
  if (std::isinf(cpu_forecast_per_byte_)) {
    context_ = device.context();
    return;
  }
  account_ = device.account(job_name(for_cpu, options));
  if (!account_->gpu_proved_slower && could_be_worth_opening(device, *bytes) &&
      is_worth_setting_up(device, pose(true), options, *bytes)) {
    context_ = device.context();
  }
  if (context_ == nullptr && std::isinf(review_at_)) account_ = nullptr;
}

double Placement::cpu_seconds(double bytes) const {
  return account_->cpu.seconds_for(bytes).value_or(bytes * cpu_forecast_per_byte_);
}

bool Placement::wins(double gpu_seconds, double bytes) {
  if (margin * gpu_seconds < cpu_seconds(bytes)) return true;
  // Real runs may show the CPU to be slower than its forecast.
  review_at_ = std::max(2 * account_->balance, quickest_opening);
  return false;
}

bool Placement::affords(double setup_seconds, std::optional<double> gpu_seconds, double bytes) {
  const double cpu = cpu_seconds(bytes);
  if (gpu_seconds && setup_seconds <= cpu / margin - *gpu_seconds) return true;
  if (setup_seconds <= account_->balance + venture_share * cpu) return true;
  review_at_ = setup_seconds;
  return false;
}

bool Placement::could_be_worth_opening(detail::DeviceState& device, double bytes) {
  const bool is_open = device.has_looked_for_gpu();
  // Short jobs are settled without reading the disk.
  if (!affords(is_open ? quickest_setup : quickest_opening, 0, bytes)) return false;
  const HostMemory memory;
  const KnownGpu gpu = memory.gpu().value_or(KnownGpu{first_opening});
  const std::optional<Prospect> known = memory.prospect(account_->job);
  if (!wins(known ? known->seconds_per_byte * bytes : gpu.speed.transfer_seconds(bytes), bytes)) return false;
  if (is_open) return true;
  return known ? affords(gpu.open_seconds + known->setup_seconds, known->seconds_per_byte * bytes, bytes)
               : affords(gpu.open_seconds, std::nullopt, bytes);
}

bool Placement::is_worth_setting_up(detail::DeviceState& device, const Posed& posed,
                                    const PlanOptions& options, double bytes) {
  const double start = wall_clock();
  gl::Context* gpu = device.context();
  if (gpu == nullptr) return false;
  Prospect prospect{gpu->caps().speed.transfer_seconds(posed.bytes) / posed.bytes, 0};
  for (std::size_t i = 0; i < posed.problems.size(); ++i) {
    Search search(*posed.problems[i], gpu, options);
    prospect.setup_seconds += search.setup_seconds();
    prospect.seconds_per_byte += posed.runs[i] * search.forecast() / posed.bytes;
  }
  account_->balance -= wall_clock() - start;
  const double gpu_seconds = prospect.seconds_per_byte * bytes;
  const bool pays = wins(gpu_seconds, bytes) && affords(prospect.setup_seconds, gpu_seconds, bytes);
  if (pays) prospect.setup_seconds = quickest_setup;
  HostMemory().remember_prospect(account_->job, prospect);
  return pays;
}

void Placement::note_run(double seconds, double bytes) {
  constexpr int fewest_runs = 3;
  const bool was_warm = std::exchange(is_warm_, true);
  if (was_warm) (context_ != nullptr ? account_->gpu : account_->cpu).add(seconds, bytes);
  if (context_ == nullptr) {
    account_->balance += venture_share * seconds;
    return;
  }
  const double cpu = cpu_seconds(bytes);
  account_->balance += cpu - seconds;
  const double gpu = account_->gpu.seconds_for(bytes).value_or(0);
  // One run may be slow by chance, but hardly by this much.
  if (gpu < cpu * (account_->gpu.runs() < fewest_runs ? fewest_runs : 1)) return;
  if (!account_->gpu_proved_slower.exchange(true))
    HostMemory().remember_prospect(account_->job, {gpu / bytes, quickest_setup});
}

void Placement::pay_in_advance() {
  if (account_) account_->balance = INFINITY;
}

bool Placement::is_outdated() const {
  if (context_ != nullptr && falls_back_ && context_->lost()) return true;
  if (!account_) return false;
  return context_ != nullptr ? account_->gpu_proved_slower.load() : account_->balance >= review_at_;
}

}  // namespace glconv::tuner
