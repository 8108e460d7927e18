#include "tune/tuner.hpp"

#include <algorithm>

namespace glconv::tuner {
namespace {

void check_filter(const Problem& problem, const Search& search, const PlanOptions& options,
                  bool shaders_unknown = false) {
  if (options.variants.empty()) return;
  std::vector<std::string> names = search.names();
  for (const Variant& variant : problem.cpu_variants()) names.push_back(variant.name);
  VariantFilter(options.variants).check_known(names, shaders_unknown);
}

const VariantReport* winner(const std::vector<VariantReport>& rows) {
  return !rows.empty() && rows.front().status == VariantStatus::passed ? &rows.front() : nullptr;
}

}  // namespace

bool admits_cpu_variant(const Problem& problem, const VariantFilter& filter) {
  return std::ranges::any_of(problem.cpu_variants(),
                             [&](const Variant& variant) { return filter.admits(variant.name); });
}

Plan make_plan(detail::DeviceState& device, gl::Context* context, const Problem& problem,
               const PlanOptions& options) {
  if (context == nullptr && problem.cpu_variants().empty()) context = &device.context_for_shaders();
  Search search(problem, context, options);
  // "auto" may take the CPU without having opened a GPU to ask.
  check_filter(problem, search, options, context == nullptr && device.chooses_per_job());
  try {
    return search.plan();
  } catch (const Unsupported& reason) {
    if (context == nullptr || !admits_cpu_variant(problem, VariantFilter(options.variants))) throw;
    Plan plan = Search(problem, nullptr, options).plan();
    plan.fallback = reason.what();
    return plan;
  }
}

TuneReport tune(detail::DeviceState& device, const Problem& problem, const PlanOptions& options) {
  const VariantFilter filter(options.variants);
  gl::Context* context = nullptr;
  if (filter.may_admit_shaders())
    context = device.chooses_per_job() ? &device.context_for_shaders() : device.context();
  TuneReport report;
  report.device = device.info(context);

  Search search(problem, context, options);
  check_filter(problem, search, options);
  report.variants = search.measure();
  if (const VariantReport* best = winner(report.variants)) report.best = best->name;
  if (context != nullptr && !report.best.empty()) report.transfer_ms = search.transfer_seconds() * 1e3;

  // The baseline is the fastest of all CPU variants, whichever variants were asked for.
  const PlanOptions unfiltered{.effort = std::max(options.effort, Effort::measure),
                               .seconds = options.seconds,
                               .progress = options.progress};
  const bool measured = context == nullptr && filter.empty();
  const std::vector<VariantReport> cpu =
      measured ? report.variants : Search(problem, nullptr, unfiltered).measure();
  if (const VariantReport* best = winner(cpu)) {
    report.best_cpu = best->name;
    report.cpu_ms = best->ms;
  }
  for (const VariantReport& row : cpu) {
    if (context != nullptr && filter.admits(row.name)) report.variants.push_back(row);
  }
  for (VariantReport& row : report.variants) {
    if (row.ms && report.cpu_ms) row.speedup = *report.cpu_ms / *row.ms;
  }
  return report;
}

}  // namespace glconv::tuner
