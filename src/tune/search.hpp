#pragma once

#include <map>
#include <optional>

#include "glconv/tune.hpp"
#include "tune/memory.hpp"
#include "tune/probe_operands.hpp"
#include "tune/problem.hpp"
#include "tune/stopwatch.hpp"
#include "tune/variant_filter.hpp"

namespace glconv::tuner {

/// The variant to run, validated on this device.
struct Plan {
  std::string variant;
  Storage storage = Storage::host;
  std::unique_ptr<Solver> solver;
  bool remembered = false;
  /// The forecast for one run.
  double seconds = 0;
  /// What Memory knows the solver by.
  std::string record = {};
  /// Why no shader would do, if this is the CPU's plan for that reason.
  std::string fallback = {};
};

/// Finds the fastest passing variant of a problem on one device.
class Search {
 public:
  /// Among the shader variants or, if `context` is null, the CPU's.
  Search(const Problem& problem, gl::Context* context, PlanOptions options, Clock clock = wall_clock);

  /// Every variant's name, whether or not the options admit it.
  const std::vector<std::string>& names() const { return names_; }
  /// The seconds that plan()'s choice should take, without building anything. Infinite if nothing applies.
  double forecast() const;
  /// The seconds that plan() should take with the least effort. It compiles nothing.
  double setup_seconds();

  /// With as much effort as the options ask for. Throws Unsupported, with the reasons, if nothing passes.
  Plan plan();
  /// Validates, times and revalidates the variants, and remembers the fastest. Rows come fastest first.
  std::vector<VariantReport> measure();
  /// The time to move the workload to the fastest variant's storage and back, after measure().
  double transfer_seconds();

 private:
  struct Entry {
    Variant variant;
    VariantReport report;
    std::unique_ptr<Solver> solver = nullptr;
    Stopwatch stopwatch = {};
    /// Whether it gave wrong results, as against not running.
    bool wrong = false;
  };

  /// What Memory knows a built entry by.
  std::string record_of(const Entry& entry) const;
  std::optional<RememberedPlan> recall() const;
  /// The entries in the order in which plan() tries them without timing.
  std::vector<Entry*> candidates();
  /// Runs one stage of an entry's trial, and turns what it throws into the entry's status.
  bool attempt(Entry& entry, FunctionRef<void()> stage) const;
  bool build(Entry& entry) const;
  bool validate(Entry& entry);
  /// Validates unless an earlier run has settled the matter.
  bool trust(Entry& entry);
  /// False, with the reason in its report, if an earlier run found it this bad or worse.
  bool is_free_of(Record fault, Entry& entry) const;
  bool judge(Entry& entry, const Verdict& verdict) const;
  void log(const Entry& entry) const;
  bool time(Entry& entry, int laps);
  std::vector<Entry*> shortlist();
  void run_off();
  ProbeOperands& workload_in(Storage storage);
  [[noreturn]] void give_up() const;

  const Problem& problem_;
  gl::Context* context_;
  PlanOptions options_;
  Clock clock_;
  VariantFilter filter_;
  Memory memory_;
  std::string key_;
  std::vector<std::string> names_;
  std::vector<Entry> entries_;
  std::vector<Probe> probes_;
  std::optional<Probe> workload_;
  std::map<Storage, ProbeOperands> workloads_;
};

}  // namespace glconv::tuner
