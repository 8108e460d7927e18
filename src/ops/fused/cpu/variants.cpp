#include <algorithm>
#include <cmath>
#include <deque>

#include <fmt/core.h>

#include "core/numbers.hpp"
#include "core/parallel.hpp"
#include "ops/fused/cpu/strips.hpp"
#include "ops/fused/solver.hpp"
#include "platform/disk_cache.hpp"

namespace glconv::fused {
namespace {

/// With fewer, an image keeps its own rows.
constexpr std::int64_t fewest_rows = 16;

/// On one thread.
double seconds_per_pixel(const program::Program& program) {
  constexpr double per_vector = 0.118e-9;
  constexpr double per_byte = 0.02e-9;
  double products = 0;
  for (const program::Instruction& one : program.instructions) {
    const bool filters = one.code == program::Code::filter;
    products += 3 + (filters ? 1.3 * static_cast<double>(program.filters[one.index].taps.size().area())
                             : cost_of(one.code));
  }
  std::size_t bytes = 0;
  for (const program::Input& input : program.inputs) bytes += input.is_table ? 0 : input.format.pixel_bytes();
  for (const program::Output& output : program.outputs) bytes += output.format.pixel_bytes();
  const double lanes =
      std::max(4.0 * cpu::target().float_lanes / static_cast<double>(size_of(program.arithmetic)), 1.0);
  return products * per_vector / lanes + static_cast<double>(bytes) * per_byte;
}

bool is_pointwise(const program::Program& program) {
  return program.filters.empty() && !depends_on_place(program);
}

/// How the output is cut into tasks.
struct Layout {
  Layout(Size size, glm::ivec2 halo, int widest, double seconds_each) {
    constexpr double seconds_worth_a_thread = 10e-6;
    const double alone = seconds_each * static_cast<double>(size.area());
    threads = static_cast<int>(std::clamp<double>(alone / seconds_worth_a_thread, 1, thread_count()));
    task.width = round_up(ceil_div(size.width, ceil_div(size.width, widest)), conv::batch_pixels);
    strips = ceil_div(size.width, task.width);
    // Threads never keep quite in step, so smaller tasks end sooner. But each band repeats the halo.
    const int wanted = threads == 1 ? 1 : std::clamp(size.height / (64 * halo.y + 64), 1, 4) * threads;
    task.height =
        round_up(ceil_div(size.height, wanted == threads && strips % threads == 0 ? 1 : wanted), batch_rows);
    tasks = strips * ceil_div(size.height, task.height);
    threads = std::min(threads, tasks);
    const double overlap = (1 + (halo.x + 32.0) / task.width) * (1 + 1.0 * halo.y / task.height);
    seconds = alone * overlap / threads;
  }

  Size task;
  int strips;
  int tasks;
  int threads;
  double seconds;
};

template <class T>
class StripSolver final : public Solver {
 public:
  StripSolver(const Setting& setting, int widest)
      : Solver(setting.place), program_(setting.program), widest_(widest) {}

  std::string identity() const override {
    return fmt::format("{} {}", cpu::target().name, digest(program_->structure()));
  }

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    const Size size = outputs.front().size();
    const auto is_one_run = [&](const Surface& image) {
      return image.host().strides().row == static_cast<std::ptrdiff_t>(image.host().row_bytes());
    };
    if (!is_pointwise_ || size.area() < fewest_rows * widest_ || !std::ranges::all_of(inputs, is_one_run) ||
        !std::ranges::all_of(outputs, is_one_run))
      return run_strips(inputs, outputs);
    // Cut into rows as wide as a strip, each batch is one run of memory, whatever the image's own width.
    const auto rows = static_cast<int>(size.area() / widest_);
    run_reshaped(inputs, outputs, 0, {widest_, rows});
    run_reshaped(inputs, outputs, std::int64_t{rows} * widest_, {static_cast<int>(size.area() % widest_), 1});
  }

 private:
  void run_reshaped(std::span<const Surface> inputs, std::span<const Surface> outputs, std::int64_t first,
                    Size size) {
    if (size.empty()) return;
    reshaped_.clear();
    for (const std::span<const Surface> images : {inputs, outputs}) {
      for (const Surface& image : images)
        reshaped_.emplace_back(
            MutableView(image.host().data() + first * image.format().pixel_bytes(), size, image.format()));
    }
    run_strips(std::span(reshaped_).first(inputs.size()), std::span(reshaped_).last(outputs.size()));
  }

  void run_strips(std::span<const Surface> inputs, std::span<const Surface> outputs) {
    const Size size = outputs.front().size();
    const Layout layout(size, strips_.stages().halo, widest_, seconds_each_);
    strips_.open(inputs, outputs, place());
    if (std::ssize(workers_) < layout.threads) workers_.resize(layout.threads);
    for (int i = 0; i < layout.threads; ++i) strips_.equip(workers_[i], layout.task.width);
    parallel_tasks(layout.tasks, layout.threads, [&](int task, int worker) {
      const int x = task % layout.strips * layout.task.width;
      const int y = task / layout.strips * layout.task.height;
      strips_.run(workers_[worker], {x, y, std::min(layout.task.width, size.width - x),
                                     std::min(layout.task.height, size.height - y)});
    });
  }

  ProgramPtr program_;
  int widest_;
  bool is_pointwise_ = is_pointwise(*program_);
  std::vector<Surface> reshaped_;
  double seconds_each_ = seconds_per_pixel(*program_);
  Strips<T> strips_{*program_};
  std::deque<typename Strips<T>::Worker> workers_;
};

}  // namespace

std::vector<tuner::Variant> cpu_variants(const Setting& setting) {
  const program::Program& program = *setting.program;
  // Arithmetic alone loads and stores as often as it computes, and has no halo to pay for narrow strips.
  const double cache_bytes = is_pointwise(program) ? 32 << 10 : 700 << 10;
  const Stages stages(program);
  std::vector<tuner::Variant> variants;
  for (const int widest : {256, 512, 1024, 2048}) {
    const bool is_reshaped = is_pointwise(program) && setting.size.area() >= fewest_rows * widest;
    const Size size =
        is_reshaped ? Size{widest, static_cast<int>(setting.size.area() / widest)} : setting.size;
    const Layout layout(size, stages.halo, widest, seconds_per_pixel(program));
    const double bytes =
        1.0 * stages.rows * layout.task.width * static_cast<double>(size_of(program.arithmetic));
    variants.push_back({.name = fmt::format("cpu/fused:{}", widest),
                        .estimate = layout.seconds * std::max(1.0, std::pow(bytes / cache_bytes, 0.1)),
                        .build = [setting, widest]() -> std::unique_ptr<tuner::Solver> {
                          if (setting.program->arithmetic == PixelType::f64)
                            return std::make_unique<StripSolver<double>>(setting, widest);
                          return std::make_unique<StripSolver<float>>(setting, widest);
                        }});
  }
  return variants;
}

}  // namespace glconv::fused
