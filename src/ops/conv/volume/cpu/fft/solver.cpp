#include "ops/conv/volume/cpu/fft/solver.hpp"

#include <deque>

#include "ops/conv/cpu/cpu_solver.hpp"
#include "ops/conv/volume/cpu/fft/pair_job.hpp"
#include "ops/conv/volume/cpu/fft/stamps.hpp"
#include "ops/conv/volume/cpu/marching.hpp"

namespace glconv::conv::volume {
namespace {

Spec for_one_channel(Spec spec) {
  spec.plane.input = {spec.plane.input.type};
  spec.plane.output = {spec.plane.output.type};
  return spec;
}

/// Each pair takes the quickest way that keeps the accuracy rule: stamps, a transform in T, a finer one, or
/// the definition. No choice depends on an earlier call.
template <class T>
class FftSolver final : public Solver {
 public:
  FftSolver(SpecPtr spec, Size tile) : Solver(std::move(spec)), plan_(single_, tile) {}

  std::string identity() const override {
    return cpu_identity(spec()) + ", tiles of " + to_string(plan_.tile);
  }

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    const ImageView input = inputs[0].host();
    const MutableView output = outputs[0].host();
    if (input.channels() == 1) return run_channel({input, output, first_plane()});
    Image from = Image::uninitialized(input.size(), single_.plane.input);
    Image to = Image::uninitialized(output.size(), single_.plane.output);
    for (int channel = 0; channel < input.channels(); ++channel) {
      copy_pixels(input.channel_range(channel, 1), from);
      run_channel({from, to, first_plane()});
      copy_pixels(to, output.channel_range(channel, 1));
    }
  }

 private:
  struct alignas(128) Worker {
    explicit Worker(const KernelPlan& plan)
        : stamps(plan.spec), quick(plan), fine(plan), patches(plan.spec) {}

    Stamps stamps;
    PairJob<T> quick;
    PairJob<double> fine;
    typename Marcher<T>::Worker patches;
  };

  void run_channel(const Operands& operands) {
    const Piles piles = cut_into_piles(single_, operands.output.size(), plan_.tile);
    const std::vector<Pair> pairs = piles.pairs();
    while (std::ssize(workers_) < piles.tiling.threads) workers_.emplace_back(plan_);
    parallel_tasks(static_cast<int>(pairs.size()), piles.tiling.threads,
                   [&](int task, int worker) { run_pair(workers_[worker], operands, pairs[task]); });
  }

  void run_pair(Worker& worker, const Operands& operands, Pair pair) const {
    const double each = plane_seconds(single_, costs_, plan_.tile);
    const auto is_stamped = [&](Rect part) {
      return part.size().empty() || worker.stamps.run(operands, part, part.depth * each);
    };
    if (std::ranges::all_of(pair, is_stamped)) return;

    const auto seconds = [&](Size patch) { return marching_seconds(single_, summing_, costs_, patch); };
    const auto patch = [&](Rect block) { marcher_.run(worker.patches, operands, block); };
    const auto is_left_after = [&](int planes) {
      for (Rect& part : pair) part = part.in_planes(part.z + planes, part.depth - planes);
      return pair[0].depth > 0;
    };
    constexpr bool splits = std::is_same_v<T, double>;
    if (!is_left_after(
            worker.quick.run(operands, pair, {false, (splits ? 2 : 1) * each}, {seconds, patch})) ||
        !is_left_after(worker.fine.run(operands, pair, {splits}, {seconds, patch})))
      return;
    for (const Rect part : pair) {
      if (!part.size().empty()) patch(part);
    }
  }

  Spec single_ = for_one_channel(spec());
  KernelPlan plan_;
  Costs costs_{single_.plane, plan_.tile};
  Summing summing_ = single_.factors ? Summing::terms : Summing::taps;
  Marcher<T> marcher_{single_, summing_};
  std::deque<Worker> workers_;
};

}  // namespace

tuner::Variant fft_variant(const SpecPtr& spec, Size output) {
  constexpr const char* name = "cpu/fft";
  if (!spectrum_fits(spec->taps, spec->plane.arithmetic))
    return tuner::unsupported(name, Storage::host, "the weights are too large or too small for a transform");
  const Tiling tiling = cut_into_piles(*spec, output).tiling;
  if (std::isinf(tiling.seconds))
    return tuner::unsupported(name, Storage::host, "the tiles for this kernel would take too much memory");
  const double setup = 4e-9 * static_cast<double>(tiling.tile.area()) * spec->taps.depth() +
                       100e-9 * static_cast<double>(spec->taps.size().volume()) + 100e-6;
  return {
      .name = name, .estimate = tiling.seconds, .build_estimate = setup, .build = [spec, tile = tiling.tile] {
        return make_solver_in<FftSolver>(spec->plane.arithmetic, spec, tile);
      }};
}

}  // namespace glconv::conv::volume
