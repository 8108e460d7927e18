#include "ops/conv/bank/shader_variants.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "ops/conv/bank/groups.hpp"
#include "ops/conv/gl/fft_solver.hpp"
#include "ops/conv/gl/fft_tables.hpp"
#include "ops/conv/gl/fft_variants.hpp"
#include "ops/conv/problem.hpp"
#include "tune/search.hpp"

namespace glconv::conv {
namespace {

/// The kernels by themselves, among the variants of one storage. Their programs take the weights as data, so
/// that kernels of one size share them.
class Loners {
 public:
  Loners(gl::Context& context, std::vector<SpecPtr> specs, Size size, std::string variants)
      : context_(&context),
        specs_(std::move(specs)),
        size_(size),
        options_{.variants = std::move(variants)} {}

  double seconds(int index) {
    const auto [known, is_new] = forecasts_.try_emplace(key(index));
    if (is_new) known->second = tuner::Search(problem(*specs_[index], size_), context_, options_).forecast();
    return known->second;
  }

  /// Each is planned and validated when it first runs.
  BankPart part(int index) const {
    const auto plan = [context = context_, spec = specs_[index], size = size_, options = options_] {
      return tuner::Search(problem(*spec, size), context, options).plan().solver;
    };
    return {make_deferred_solver(key(index), plan, true), {index}};
  }

 private:
  static Problem problem(const Spec& spec, Size size) {
    ConvOptions options{.border = spec.border, .color = spec.color};
    options.correlate = true;
    options.anchor = spec.anchor;
    options.scale = spec.scale;
    options.offset = spec.offset;
    return {spec.taps, options, spec.input, spec.output.type, size, true};
  }

  std::string key(int index) const {
    const Spec& spec = *specs_[index];
    return fmt::format("{} alone, {} terms, {}, {} to {}", to_string(spec.taps.size()), spec.terms.size(),
                       to_string(spec.color), to_string(spec.input), to_string(spec.output.type));
  }

  gl::Context* context_;
  std::vector<SpecPtr> specs_;
  Size size_;
  PlanOptions options_;
  std::map<std::string, double> forecasts_;
};

/// The kernels whose tables find no room go in rounds, which let go of them again.
void add_group(std::vector<BankPart>& parts, gl::Context& context, const std::vector<SpecPtr>& specs,
               const Group& group, Size size, std::int64_t round_bytes, std::int64_t& room) {
  const FftShape shape = fastest_fft_passes(context, group.frame, size).shape;
  const std::int64_t each = fft_table_bytes(group.frame.taps.size(), shape);
  for (std::span<const int> left = group.members; !left.empty();) {
    const bool keeps = room >= each;
    const std::int64_t count =
        std::clamp<std::int64_t>((keeps ? room : round_bytes) / each, 1, std::ssize(left));
    if (keeps) room -= count * each;
    const std::vector<int> round(left.begin(), left.begin() + count);
    left = left.subspan(count);
    const auto make = [&context, frame = group.frame, members = pick(specs, round), shape] {
      return make_fft_bank_solver(context, frame, members, shape);
    };
    parts.push_back({keeps ? make() : make_deferred_solver(make()->identity(), make, false), round});
  }
}

}  // namespace

std::vector<tuner::Variant> shader_bank_variants(gl::Context& context, const std::vector<SpecPtr>& specs,
                                                 Size size, std::int64_t spectrum_bytes) {
  const auto variant = [&](const char* name, Storage storage, const Grouping& grouping, Loners& loners) {
    double seconds = 0;
    double building = 0;
    for (const Group& group : grouping.groups) {
      seconds += group.seconds;
      building += fastest_fft_passes(context, group.frame, size).build_seconds;
    }
    for (const int loner : grouping.loners) seconds += loners.seconds(loner);
    if (std::isinf(seconds))
      return tuner::unsupported(name, storage, "no such shader takes one of the kernels");
    const auto build = [&context, specs, grouping, loners, size, spectrum_bytes] {
      std::vector<BankPart> parts;
      std::int64_t room = spectrum_bytes;
      for (const Group& group : grouping.groups)
        add_group(parts, context, specs, group, size, spectrum_bytes / 4, room);
      for (const int loner : grouping.loners) parts.push_back(loners.part(loner));
      return make_bank_solver(std::move(parts));
    };
    return tuner::Variant{name, storage, seconds, building, build};
  };
  // The forward passes take about a third of a convolution's time, and splitting the columns adds a little.
  const auto shared = [&](const Spec& frame, int kernels) {
    return fastest_fft_passes(context, frame, size).seconds * (0.4 + 0.65 * kernels);
  };
  const auto never = [](auto&&...) { return INFINITY; };
  // Large spectra are left to the groups, which bound their memory.
  Loners compute(context, specs, size, "compute/[!f]*,compute/fft-tile");
  Loners fragment(context, specs, size, "fragment/*");
  const Grouping mixed = group_kernels(specs, shared, [&](int index) { return compute.seconds(index); });
  const Grouping all = group_kernels(specs, shared, never);
  return {variant("compute/bank", Storage::buffer, mixed, compute),
          variant("compute/bank-fft", Storage::buffer, all, compute),
          variant("fragment/bank", Storage::texture, group_kernels(specs, never, never), fragment)};
}

}  // namespace glconv::conv
