#include "ops/conv/cpu/fft/solver.hpp"

#include <deque>

#include <fmt/core.h>

#include "core/parallel.hpp"
#include "ops/conv/cpu/cpu_solver.hpp"
#include "ops/conv/cpu/fft/pair_job.hpp"
#include "ops/conv/cpu/fft/tiling.hpp"
#include "ops/conv/cpu/folding.hpp"

namespace glconv::conv {
namespace {

/// Overlap-save: each tile of the source, with its halo, is multiplied by the kernel's spectrum.
template <class T>
class FftSolver final : public tuner::Solver {
 public:
  FftSolver(SpecPtr spec, Size tile) : spec_(std::move(spec)), tile_(tile) {}

  std::string identity() const override {
    return fmt::format("{}, tile {}, {} terms{}{}{}", cpu_identity(*spec_), to_string(tile_),
                       spec_->terms.size(), spec_->weights.whole ? ", whole" : "",
                       spec_->weights.non_negative ? "" : ", signed", needs_proof(*spec_) ? ", proven" : "");
  }

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    const MutableView output = folded(*spec_, inputs[0].size(), outputs[0].host());
    const Tiling tiling = tiling_with(*spec_, output.size(), tile_);
    if (!tools_) tools_.emplace(*spec_, *spec_, tile_);
    while (std::ssize(jobs_) < tiling.threads) jobs_.emplace_back(tile_, row_lanes(*spec_));
    for (int i = 0; i < tiling.threads; ++i) jobs_[i].open(*tools_, inputs[0].host(), output);
    parallel_tasks(static_cast<int>(tiling.pairs()), tiling.threads, [&](std::int64_t pair, int worker) {
      jobs_[worker].run({tiling.part(2 * pair), tiling.part(2 * pair + 1)});
    });
  }

 private:
  SpecPtr spec_;
  Size tile_;
  /// Made by the first run, so that building stays cheap.
  std::optional<PairTools<T>> tools_;
  std::deque<PairJob<T>> jobs_;
};

}  // namespace

std::unique_ptr<tuner::Solver> make_fft_solver(const SpecPtr& spec, Size tile) {
  return make_solver<FftSolver>(spec, tile);
}

}  // namespace glconv::conv
