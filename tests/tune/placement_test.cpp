#include "tune/placement.hpp"

#include <doctest/doctest.h>

#include "ops/conv/problem.hpp"
#include "support/devices.hpp"
#include "tune/floor.hpp"
#include "tune/memory.hpp"

namespace glconv::test {
namespace {

/// A problem of which only the forecasts matter.
class Forecast final : public tuner::Problem {
 public:
  Forecast(std::string name, double cpu, double shader, double compiling)
      : name_(std::move(name)), cpu_(cpu), shader_(shader), compiling_(compiling) {}

  std::string key() const override { return name_; }
  std::vector<tuner::Variant> cpu_variants() const override {
    return {{"cpu/a", Storage::host, cpu_, 0, {}}};
  }
  std::vector<tuner::Variant> shader_variants(gl::Context&) const override {
    return {{"compute/a", Storage::buffer, shader_, compiling_, [] { return std::make_unique<Idle>(); }}};
  }
  std::vector<tuner::Probe> probes() const override { return {}; }
  tuner::Probe workload() const override { return {}; }

 private:
  struct Idle final : tuner::Solver {
    void run(std::span<const Surface>, std::span<const Surface>) override {}
    std::string identity() const override { return {}; }
  };

  std::string name_;
  double cpu_;
  double shader_;
  double compiling_;
};

/// What calls really take, on a made-up clock.
struct Truth {
  double cpu;
  double gpu;
  double setup = 0;
  double bytes = 1e6;
};

struct Outcome {
  int calls_on_gpu = 0;
  bool ended_on_gpu = false;
  bool opened_gpu = false;
  /// The most that the calls so far ever took, over what they would have on the CPU.
  double worst_ratio = 0;
};

/// As one process would, on the device "auto".
Outcome simulate(const std::function<std::unique_ptr<tuner::Problem>()>& problem, Truth truth, int calls) {
  detail::DeviceState device("auto");
  std::optional<tuner::Placement> placement;
  const auto pose = [&](bool) {
    tuner::Posed posed{{}, {1}, truth.bytes};
    posed.problems.push_back(problem());
    return posed;
  };
  Outcome outcome;
  double elapsed = 0;
  for (int call = 1; call <= calls; ++call) {
    if (!placement || placement->is_outdated()) placement.emplace(device, pose, PlanOptions(), truth.bytes);
    outcome.ended_on_gpu = placement->context() != nullptr;
    double seconds = outcome.ended_on_gpu ? truth.gpu : truth.cpu;
    if (outcome.ended_on_gpu && outcome.calls_on_gpu++ == 0) seconds += truth.setup;
    if (placement->follows_runs()) placement->note_run(seconds, truth.bytes);
    elapsed += seconds;
    outcome.worst_ratio = std::max(outcome.worst_ratio, elapsed / (call * truth.cpu));
  }
  outcome.opened_gpu = device.has_looked_for_gpu();
  return outcome;
}

Outcome simulate(const char* name, Truth truth, int calls) {
  return simulate([&] { return std::make_unique<Forecast>(name, truth.cpu, truth.gpu, truth.setup); }, truth,
                  calls);
}

}  // namespace

TEST_CASE("auto stays on the CPU until the work has paid for setting up a GPU") {
  const Limits limits("hardware=1,speed=1");
  const Truth truth{.cpu = 0.05, .gpu = 0.001, .setup = 3};
  CHECK(simulate("few calls", truth, 100).calls_on_gpu == 0);
  const Outcome many = simulate("many calls", truth, 3000);
  CHECK(many.ended_on_gpu);
  CHECK(many.worst_ratio < 1.1);
  CHECK(simulate("one long call", {.cpu = 600, .gpu = 1, .setup = 3}, 1).ended_on_gpu);
}

TEST_CASE("auto opens no GPU for short work, nor where the transfers alone lose") {
  const Limits limits("hardware=1,speed=1");
  CHECK_FALSE(simulate("short", {.cpu = 1e-4, .gpu = 1e-6}, 1000).opened_gpu);
  CHECK_FALSE(simulate("many bytes", {.cpu = 1, .gpu = 1e-6, .bytes = 1e11}, 1000).opened_gpu);
}

TEST_CASE("auto leaves a GPU that is slower than its forecast, and the next process does not open it") {
  const Limits limits("hardware=1,speed=1");
  const auto flattering = [] { return std::make_unique<Forecast>("flattering", 1, 0.01, 0); };
  const Outcome first = simulate([&] { return flattering(); }, {.cpu = 1, .gpu = 1.2}, 1000);
  CHECK(first.calls_on_gpu == 4);
  CHECK_FALSE(first.ended_on_gpu);
  CHECK_FALSE(simulate([&] { return flattering(); }, {.cpu = 1, .gpu = 1.2}, 1000).opened_gpu);
}

TEST_CASE("auto takes a fast GPU for a convolution, and not a slow one") {
  const auto uses_gpu = [](const char* speed) {
    const Limits limits(std::string("hardware=1,speed=") + speed);
    const Format grey{PixelType::f32};
    return simulate(
               [&] {
                 return std::make_unique<conv::Problem>(kernels::random({9, 9}, 1), ConvOptions(), grey,
                                                        grey.type, Size{2048, 2048});
               },
               {.cpu = 0.02, .gpu = 0.002, .bytes = 8.0 * 2048 * 2048}, 20000)
               .calls_on_gpu > 0;
  };
  CHECK(uses_gpu("1"));
  CHECK_FALSE(uses_gpu("0.0002"));
}

TEST_CASE("a GPU's speed is measured once, and sizes its dispatches") {
  const Limits limits("hardware=1", Limits::alone);
  const Device first("auto");
  const gl::Capabilities& caps = first.state().context()->caps();
  for (const double rate : {caps.speed.bytes, caps.speed.multiply_adds, caps.speed.float64_multiply_adds,
                            caps.speed.transferred_bytes, caps.speed.dispatches, caps.speed.round_trips})
    CHECK((rate > 0 && std::isfinite(rate)));
  CHECK(caps.speed.multiply_adds != gl::Speed().multiply_adds);
  CHECK(caps.work_per_dispatch < caps.speed.multiply_adds / 10);

  const Device second("auto");
  CHECK(second.state().context()->caps().speed.bytes == caps.speed.bytes);
  CHECK(second.counters().programs_built == 0);
}

}  // namespace glconv::test
