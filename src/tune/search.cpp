#include "tune/search.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/fail.hpp"
#include "core/host_cpu.hpp"
#include "tune/floor.hpp"
#include "tune/specimen.hpp"

namespace glconv::tuner {
namespace {

bool passed(const VariantReport& report) { return report.status == VariantStatus::passed; }

/// Nobody wants to wait a second of compiling for a gain of microseconds.
double expected_cost(const Variant& variant) {
  constexpr double runs_per_build = 1e5;
  return variant.estimate + variant.build_estimate / runs_per_build;
}

}  // namespace

Search::Search(const Problem& problem, gl::Context* context, PlanOptions options, Clock clock)
    : problem_(problem),
      context_(context),
      options_(std::move(options)),
      clock_(std::move(clock)),
      filter_(options_.variants),
      memory_(context != nullptr ? context->caps().info : host_cpu()),
      key_(problem.key() + "\n" + options_.variants) {
  if (context != nullptr) learn_speed(*context);
  std::vector<Variant> variants =
      context != nullptr ? problem.shader_variants(*context) : problem.cpu_variants();
  std::ranges::stable_sort(variants, {}, expected_cost);
  const auto suits = [&](const Variant& variant) {
    return variant.concerns_problem && filter_.admits(variant.name);
  };
  const bool any_suits = std::ranges::any_of(variants, suits);
  for (Variant& variant : variants) {
    names_.push_back(variant.name);
    if (suits(variant) || filter_.insists_on(variant.name) || (!any_suits && filter_.admits(variant.name))) {
      VariantReport report{variant.name};
      entries_.push_back({std::move(variant), std::move(report)});
    }
  }
}

std::string Search::record_of(const Entry& entry) const {
  std::string shared = context_ == nullptr ? class_record(problem_, entry.variant) : "";
  return shared.empty() ? entry.variant.name + "\n" + entry.solver->identity() : shared;
}

std::optional<RememberedPlan> Search::recall() const {
  auto plan = memory_.plan(key_);
  return plan && plan->effort >= options_.effort ? plan : std::nullopt;
}

double Search::forecast() const {
  const auto remembered = recall();
  const Entry* first = nullptr;
  for (const Entry& entry : entries_) {
    if (entry.wrong) continue;
    if (remembered && entry.variant.name == remembered->variant)
      return entry.variant.estimate * remembered->correction;
    if (first == nullptr) first = &entry;
  }
  return first != nullptr ? first->variant.estimate : INFINITY;
}

std::vector<Search::Entry*> Search::candidates() {
  const auto remembered = recall();
  std::vector<Entry*> order;
  for (Entry& entry : entries_)
    order.insert(remembered && entry.variant.name == remembered->variant ? order.begin() : order.end(),
                 &entry);
  return order;
}

double Search::setup_seconds() {
  constexpr double loading = 0.005;
  constexpr double validating = 0.1;
  for (Entry* entry : candidates()) {
    if (!build(*entry) || !is_free_of(Record::failed, *entry)) continue;
    const bool proven = memory_.record(record_of(*entry)) == Record::passed;
    const bool stored = proven && (context_ == nullptr || context_->caps().program_binaries);
    return (stored ? loading : entry->variant.build_estimate) + (proven ? 0 : validating);
  }
  return INFINITY;
}

Plan Search::plan() {
  // Where this many families of shaders go wrong, the device is at fault, and compiling more wastes time.
  constexpr std::size_t most_wrong_families = 3;
  const auto remembered = recall();
  const auto take = [&](Entry& entry, bool recalled) {
    std::string record = record_of(entry);
    const double seconds = entry.report.ms ? *entry.report.ms * 1e-3
                                           : entry.variant.estimate * (recalled ? remembered->correction : 1);
    return Plan{entry.variant.name, entry.variant.storage, std::move(entry.solver), recalled, seconds,
                std::move(record)};
  };
  std::set<std::string_view> wrong_families;
  for (Entry* entry : candidates()) {
    const bool recalled = remembered && entry->variant.name == remembered->variant;
    if (!recalled && options_.effort != Effort::estimate) break;
    const bool usable = build(*entry) && trust(*entry);
    log(*entry);
    if (usable) return take(*entry, recalled);
    if (entry->wrong) wrong_families.insert(family_of(entry->variant.name));
    if (context_ != nullptr && wrong_families.size() == most_wrong_families) break;
  }
  if (options_.effort == Effort::estimate) give_up();
  measure();
  if (entries_.empty() || !passed(entries_.front().report)) give_up();
  return take(entries_.front(), false);
}

std::vector<VariantReport> Search::measure() {
  const double start = clock_();
  const std::vector<Entry*> chosen = shortlist();
  const int count = static_cast<int>(chosen.size());
  bool any_passed = false;
  for (int i = 0; i < count; ++i) {
    Entry& entry = *chosen[i];
    if (any_passed && options_.seconds && clock_() - start > *options_.seconds) {
      entry.report.reason = "the time allowed was used up";
      continue;
    }
    if (options_.progress) options_.progress(entry.variant.name, i, count);
    // Hardware drivers compile the next few on their own threads meanwhile.
    for (int next = i; context_ != nullptr && !context_->caps().software() && next < std::min(i + 8, count);
         ++next) {
      if (build(*chosen[next])) attempt(*chosen[next], [&] { chosen[next]->solver->prefetch(); });
    }
    any_passed |= build(entry) && is_free_of(Record::barred, entry) && validate(entry) && time(entry, 3);
    log(entry);
  }
  run_off();

  if (!entries_.empty() && passed(entries_.front().report)) {
    const Entry& best = entries_.front();
    const Effort effort = std::max(options_.effort, Effort::measure);
    memory_.remember_plan(key_,
                          {best.variant.name, effort, best.stopwatch.seconds() / best.variant.estimate});
  }
  std::vector<VariantReport> reports;
  reports.reserve(entries_.size());
  for (const Entry& entry : entries_) reports.push_back(entry.report);
  return reports;
}

/// The variants worth timing: those that the cost model puts near the best, and the best of each family.
std::vector<Search::Entry*> Search::shortlist() {
  constexpr int most_contenders = 10;
  constexpr double contending_ratio = 2.5;
  constexpr double longest_outsider_run = 0.1;
  constexpr double longest_outsider_build = 1.5;
  std::vector<Entry*> chosen;
  std::set<std::string_view> families;
  for (Entry& entry : entries_) {
    const Variant& variant = entry.variant;
    if (std::isinf(variant.estimate) && !build(entry)) continue;
    const bool leads_family = families.insert(family_of(variant.name)).second;
    const bool cheap =
        variant.estimate < longest_outsider_run && variant.build_estimate < longest_outsider_build;
    const bool contends =
        chosen.empty() || (options_.effort != Effort::estimate && std::ssize(chosen) < most_contenders &&
                           variant.estimate <= contending_ratio * chosen.front()->variant.estimate);
    const bool speaks_for_family =
        leads_family && (!filter_.empty() || (cheap && options_.effort != Effort::estimate));
    if (contends || speaks_for_family || options_.effort == Effort::exhaustive ||
        filter_.insists_on(variant.name)) {
      chosen.push_back(&entry);
    } else {
      entry.report.reason = "expected to be slower";
    }
  }
  return chosen;
}

/// Clocks drift, so close rivals are timed again in turns. Leaves the entries fastest first.
void Search::run_off() {
  constexpr int rounds = 5;
  constexpr std::size_t most_finalists = 4;
  constexpr double close_ratio = 1.3;
  constexpr double longest_run = 0.25;
  const auto rank = [](const Entry& entry) {
    return std::pair(entry.report.status, entry.report.ms.value_or(0));
  };
  std::ranges::stable_sort(entries_, {}, rank);
  std::size_t finalists = 0;
  while (finalists < std::min(entries_.size(), most_finalists) && passed(entries_[finalists].report) &&
         entries_[finalists].stopwatch.seconds() <=
             std::min(close_ratio * entries_.front().stopwatch.seconds(), longest_run)) {
    ++finalists;
  }
  for (int round = 0; finalists > 1 && round < rounds; ++round) {
    for (std::size_t i = 0; i < finalists; ++i) {
      if (passed(entries_[i].report)) time(entries_[i], 1);
    }
  }
  std::ranges::stable_sort(entries_, {}, rank);
}

bool Search::attempt(Entry& entry, FunctionRef<void()> stage) const {
  VariantReport& report = entry.report;
  if (report.status == VariantStatus::failed || report.status == VariantStatus::unsupported) return false;
  try {
    stage();
  } catch (const gl::ContextLost&) {
    throw;
  } catch (const Error& error) {
    // After a reset all fails, which is no variant's fault.
    if (context_ != nullptr) context_->run([&] { context_->refuse_if_reset(); });
    const std::string_view message = error.what();
    report.status = dynamic_cast<const Unsupported*>(&error) != nullptr ? VariantStatus::unsupported
                                                                        : VariantStatus::failed;
    report.reason = message.substr(0, message.find('\n'));
    report.ms.reset();
    return false;
  }
  return report.status != VariantStatus::failed;
}

bool Search::build(Entry& entry) const {
  return attempt(entry, [&] {
    if (!entry.solver) entry.solver = entry.variant.build();
  });
}

bool Search::validate(Entry& entry) {
  if (probes_.empty()) probes_ = problem_.probes();
  return attempt(entry, [&] {
    if (context_ != nullptr) context_->run([&] { ++context_->counters().validations; });
    // A user's shader has no reference, but the GPU beneath it can be tried.
    if (probes_.empty() && context_ != nullptr && !context_->caps().software() &&
        !passes_plain_copy(*context_))
      fail("this GPU gives wrong pixels even for a plain copy; use software rendering, or another driver");
    for (const Probe& probe : probes_) {
      if (!judge(entry, ProbeOperands(context_, entry.variant.storage, probe).validate(*entry.solver)))
        return;
    }
  });
}

bool Search::is_free_of(Record fault, Entry& entry) const {
  const Record record = memory_.record(record_of(entry));
  if (record < fault) return true;
  entry.wrong = true;
  entry.report = {.name = entry.variant.name,
                  .status = VariantStatus::failed,
                  .reason = record == Record::barred
                                ? "it has given a wrong result in use with this driver"
                                : "it gave a wrong result when it was last checked; tuning tries it again"};
  return false;
}

bool Search::trust(Entry& entry) {
  const std::string key = record_of(entry);
  if (memory_.record(key) == Record::passed) return true;
  const auto validate_class = [&] { judge(entry, validate_on_specimen(problem_, entry.variant)); };
  const bool has_class = context_ == nullptr && !problem_.cpu_class().empty();
  if (!is_free_of(Record::failed, entry) || !(has_class ? attempt(entry, validate_class) : validate(entry)))
    return false;
  memory_.remember_record(key, Record::passed);
  return true;
}

bool Search::judge(Entry& entry, const Verdict& verdict) const {
  if (verdict.passed()) return true;
  entry.wrong = true;
  entry.report = {.name = entry.variant.name,
                  .status = VariantStatus::failed,
                  .max_error = verdict.max_error,
                  .reason = verdict.fault};
  memory_.remember_record(record_of(entry), Record::failed);
  return false;
}

/// The first call also warms up. What the timed runs leave in poisoned outputs is checked too.
bool Search::time(Entry& entry, int laps) {
  constexpr double enough_seconds = 0.3;
  return attempt(entry, [&] {
    ProbeOperands& operands = workload_in(entry.variant.storage);
    if (!entry.report.ms && !judge(entry, operands.validate(*entry.solver))) return;
    operands.poison();
    for (int lap = 1; lap <= laps; ++lap) {
      if (entry.stopwatch.lap(clock_, [&](int times) { operands.run(*entry.solver, times); }) * lap >
          enough_seconds)
        break;
    }
    const Verdict verdict = operands.check();
    if (!judge(entry, verdict)) return;
    if (!entry.report.ms) memory_.remember_record(record_of(entry), Record::passed);
    entry.report = {entry.variant.name, VariantStatus::passed, verdict.max_error,
                    entry.stopwatch.seconds() * 1e3};
  });
}

void Search::log(const Entry& entry) const {
  if (!options_.log || !entry.solver) return;
  const std::string listing = entry.solver->listing();
  if (!listing.empty()) options_.log(fmt::format("// {}\n{}", entry.variant.name, listing));
}

ProbeOperands& Search::workload_in(Storage storage) {
  if (!workload_) workload_ = problem_.workload();
  return workloads_.try_emplace(storage, context_, storage, *workload_).first->second;
}

double Search::transfer_seconds() {
  ProbeOperands& operands = workload_in(entries_.front().variant.storage);
  Stopwatch stopwatch;
  for (int lap = 0; lap < 3; ++lap) {
    stopwatch.lap(clock_, [&](int times) {
      for (int i = 0; i < times; ++i) operands.transfer();
    });
  }
  return stopwatch.seconds();
}

void Search::give_up() const {
  if (entries_.empty()) fail<Unsupported>("no variant applies");
  const VariantReport& first = entries_.front().report;
  fail<Unsupported>("{} {}: {}", first.name,
                    first.status == VariantStatus::failed ? "failed" : "cannot be used", first.reason);
}

}  // namespace glconv::tuner
