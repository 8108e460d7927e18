#include "tune/specimen.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/host_cpu.hpp"
#include "cpu/targets.hpp"
#include "tune/memory.hpp"
#include "tune/probe_operands.hpp"

namespace glconv::tuner {

std::string class_record(const Problem& problem, const Variant& variant) {
  const std::string name = problem.cpu_class();
  return name.empty() ? name
                      : fmt::format("{}{} {} {}", class_prefix, name, variant.name, cpu::target().name);
}

Verdict validate_on_specimen(const Problem& problem, const Variant& variant) {
  const std::unique_ptr<Problem> specimen = problem.specimen(variant.name);
  const std::vector<Variant> variants = specimen->cpu_variants();
  const auto same = std::ranges::find(variants, variant.name, &Variant::name);
  if (same == variants.end()) return {.fault = "its class has no problem to check it on"};
  const std::unique_ptr<Solver> solver = same->build();
  // Waking threads would take longer than the work.
  const Alone alone;
  for (const Probe& probe : specimen->probes()) {
    Verdict verdict = ProbeOperands(nullptr, Storage::host, probe).validate(*solver);
    if (!verdict.passed()) return verdict;
  }
  return {};
}

bool passes_in_class(const Problem& problem, const Variant& variant) {
  static const Memory memory(host_cpu());
  const std::string key = class_record(problem, variant);
  if (key.empty()) return false;
  if (const Record known = memory.record(key); known != Record::unproven) return known == Record::passed;
  const bool passes = validate_on_specimen(problem, variant).passed();
  memory.remember_record(key, passes ? Record::passed : Record::failed);
  return passes;
}

}  // namespace glconv::tuner
