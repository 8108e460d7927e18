#include "ops/conv/cpu/fft/group_solver.hpp"

#include <deque>

#include <fmt/core.h>

#include "ops/conv/bank/groups.hpp"
#include "ops/conv/bank/solver.hpp"
#include "ops/conv/cpu/cpu_solver.hpp"
#include "ops/conv/cpu/fft/pair_job.hpp"
#include "ops/conv/cpu/fft/tiling.hpp"

namespace glconv::conv {
namespace {

/// Ones at the taps near the origin where no kernel has a zero.
Kernel common_taps(const Spec& frame, const std::vector<SpecPtr>& specs) {
  constexpr int reach = 8;
  const Size size{frame.origin.x + reach + 1, frame.origin.y + reach + 1};
  std::vector<double> ones(size.area());
  for (int y = std::max(-reach, -frame.origin.y); y <= reach; ++y) {
    for (int x = std::max(-reach, -frame.origin.x); x <= reach; ++x) {
      const auto has_tap = [&](const SpecPtr& spec) {
        const glm::ivec2 tap = spec->origin + glm::ivec2(x, y);
        return tap.x >= 0 && tap.y >= 0 && tap.x < spec->taps.width() && tap.y < spec->taps.height() &&
               spec->taps.at(tap.x, tap.y) != 0;
      };
      ones[static_cast<std::size_t>(frame.origin.y + y) * size.width + frame.origin.x + x] =
          std::ranges::all_of(specs, has_tap);
    }
  }
  return {size, std::move(ones)};
}

/// About the origin.
Symmetry symmetry_of(const Spec& spec) {
  if (2 * spec.origin + 1 != glm::ivec2(spec.taps.width(), spec.taps.height())) return Symmetry::none;
  const std::vector<double> weights = spec.taps.weights();
  if (std::equal(weights.begin(), weights.end(), weights.rbegin())) return Symmetry::even;
  const auto cancel = [](double a, double b) { return a == -b; };
  return std::equal(weights.begin(), weights.end(), weights.rbegin(), cancel) ? Symmetry::odd
                                                                              : Symmetry::none;
}

template <class T>
struct Member {
  Member(const Spec& spec, const Spec& frame, Size tile, SpectrumRoom<T> room)
      : wide(framed(spec, frame)), tools(wide, spec, tile, room) {}

  Spec wide;
  PairTools<T> tools;
};

/// A batch of pairs goes forward, and then each kernel takes all of them back. So the batch stays in the
/// last-level cache, and each spectrum comes from memory once.
template <class T>
class GroupSolver final : public tuner::Solver {
 public:
  GroupSolver(SpecPtr frame, std::vector<SpecPtr> specs, Size tile, int kept, int bank_kernels)
      : frame_(std::move(frame)),
        specs_(std::move(specs)),
        tile_(tile),
        bank_kernels_(bank_kernels),
        members_(std::max(kept, 1)) {
    for (const SpecPtr& spec : specs_) {
      symmetries_.push_back(symmetry_of(*spec));
      if (first_rows_.size() <= members_.size())
        first_rows_.push_back(first_rows_.back() + fft_parts(symmetries_.back()) * tile.height);
    }
  }

  std::string identity() const override {
    return fmt::format("{}, tile {}, {}", cpu_identity(*frame_), to_string(tile_), kernel_classes(specs_));
  }

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    constexpr std::int64_t batch_bytes = 16 << 20;
    const ImageView input = inputs[0].host();
    const std::vector<int> wanted = wanted_outputs(outputs);
    const auto kernels = static_cast<int>(wanted.size());
    const Tiling tiling = tiling_with(*frame_, input.size(), tile_, kernels);
    const std::int64_t pair_bytes = 4 * tile_.area() * row_lanes(*frame_) * std::int64_t{sizeof(T)};
    const std::int64_t most = std::max<std::int64_t>(batch_bytes / pair_bytes, tiling.threads);
    while (std::ssize(jobs_) < tiling.threads) jobs_.emplace_back(tile_, row_lanes(*frame_));
    if (spectra_.size().empty()) {
      const Size room{tile_.width + 1, first_rows_.back()};
      spectra_ = Image::uninitialized(room, {frame_->arithmetic});
    }

    for (std::int64_t first = 0; first < tiling.pairs(); first += most) {
      const auto pairs = static_cast<int>(std::min(most, tiling.pairs() - first));
      if (std::ssize(pairs_) < pairs) pairs_.resize(pairs);
      parallel_tasks(pairs, tiling.threads, [&](int pair, int worker) {
        const std::int64_t tile = 2 * (first + pair);
        with_kernel(jobs_[worker], wanted[0], input, outputs, [&](PairJob<T>& job) {
          job.share({tiling.part(tile), tiling.part(tile + 1)}, common_taps_, pairs_[pair]);
        });
      });
      const int shares = std::min(ceil_div(4 * tiling.threads, kernels), pairs);
      parallel_tasks(kernels * shares, tiling.threads, [&](int task, int worker) {
        with_kernel(jobs_[worker], wanted[task / shares], input, outputs, [&](PairJob<T>& job) {
          for (int pair = task % shares; pair < pairs; pair += shares) job.run_from(pairs_[pair]);
        });
      });
    }
  }

 private:
  void with_kernel(PairJob<T>& job, int index, ImageView input, std::span<const Surface> outputs,
                   FunctionRef<void(PairJob<T>&)> work) {
    const OnDemand<Member<T>> passing;
    const bool is_kept = index < std::ssize(members_);
    const SpectrumRoom<T> room{is_kept ? spectra_.view().template row<T>(first_rows_[index]) : nullptr,
                               &job.spare_tiles(), frame_->origin, symmetries_[index]};
    const Member<T>& member = (is_kept ? members_[index] : passing).get(*specs_[index], *frame_, tile_, room);
    job.close();
    const MutableView output = outputs[index].host();
    const std::size_t bytes = output.format().pixel_bytes() * output.size().area();
    job.open(member.tools, input, output, bank_kernels_ * bytes >= cpu::bytes_worth_streaming);
    work(job);
  }

  SpecPtr frame_;
  std::vector<SpecPtr> specs_;
  Size tile_;
  int bank_kernels_;
  std::vector<Symmetry> symmetries_;
  Footprint common_taps_{common_taps(*frame_, specs_)};
  /// Those of the members, one below another.
  Image spectra_;
  std::vector<int> first_rows_{0};
  std::vector<OnDemand<Member<T>>> members_;
  std::vector<SharedPair<T>> pairs_;
  std::deque<PairJob<T>> jobs_;
};

}  // namespace

std::unique_ptr<tuner::Solver> make_group_solver(const Spec& frame, const std::vector<SpecPtr>& specs,
                                                 Size tile, int kept, int bank_kernels) {
  return make_solver<GroupSolver>(std::make_shared<const Spec>(frame), specs, tile, kept, bank_kernels);
}

}  // namespace glconv::conv
