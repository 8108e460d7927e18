#include "ops/conv/bank/cpu_variants.hpp"

#include <cmath>

#include "ops/conv/bank/solver.hpp"
#include "ops/conv/cpu/fft/group_solver.hpp"
#include "ops/conv/cpu/fft/tiling.hpp"
#include "ops/conv/cpu/strips.hpp"

namespace glconv::conv {
namespace {

std::unique_ptr<tuner::Solver> build(const std::vector<SpecPtr>& specs, const Grouping& grouping, Size size,
                                     std::int64_t spectrum_bytes) {
  std::vector<BankPart> parts;
  for (const Group& group : grouping.groups) {
    const Size tile = choose_tiling(group.frame, size, static_cast<int>(group.members.size())).tile;
    const std::int64_t each = 2 * tile.area() * static_cast<std::int64_t>(size_of(group.frame.arithmetic));
    const std::int64_t kept = std::min(std::ssize(group.members), spectrum_bytes / each);
    spectrum_bytes -= kept * each;
    parts.push_back({make_group_solver(group.frame, pick(specs, group.members), tile, static_cast<int>(kept),
                                       static_cast<int>(specs.size())),
                     group.members});
  }
  for (const int loner : grouping.loners)
    parts.push_back({make_strip_solver(specs[loner], cheapest_summing(*specs[loner], size)), {loner}});
  return make_bank_solver(std::move(parts));
}

}  // namespace

std::vector<tuner::Variant> cpu_bank_variants(const std::vector<SpecPtr>& specs, Size size,
                                              std::int64_t spectrum_bytes) {
  const auto shared = [&](const Spec& frame, int kernels) {
    return choose_tiling(frame, size, kernels).seconds;
  };
  const auto in_strips = [&](int index) {
    return lay_out_strips(*specs[index], cheapest_summing(*specs[index], size), size).seconds;
  };
  const auto variant = [&](const char* name, const Grouping& grouping) {
    double seconds = 0;
    for (const Group& group : grouping.groups) seconds += group.seconds;
    for (const int loner : grouping.loners) seconds += in_strips(loner);
    return tuner::Variant{.name = name, .estimate = seconds, .build = [=] {
                            return build(specs, grouping, size, spectrum_bytes);
                          }};
  };
  return {variant("cpu/bank", group_kernels(specs, shared, in_strips)),
          variant("cpu/bank-fft", group_kernels(specs, shared, [](int) { return INFINITY; }))};
}

}  // namespace glconv::conv
