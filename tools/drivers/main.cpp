// Compiles the cases' variants on the first hardware GPU, in the tuner's order, and runs none of them.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "cases.hpp"
#include "core/fail.hpp"
#include "core/numbers.hpp"
#include "statistics.hpp"
#include "tune/device_state.hpp"
#include "tune/search.hpp"

namespace glconv::drivers {
namespace {

constexpr double longest_first_choice = 2;
constexpr rlim_t longest_wait = 20;

enum Outcome : int { fine, faulty, no_such_variant };

/// The variants that the tuner may take, its first choice first.
std::vector<tuner::Variant> candidates(const tuner::Problem& problem, gl::Context& context) {
  std::vector<tuner::Variant> variants = problem.shader_variants(context);
  std::erase_if(variants, [](const auto& one) { return !one.concerns_problem || std::isinf(one.estimate); });
  const tuner::Search search(problem, &context, {});
  std::ranges::sort(variants, {},
                    [&](const auto& one) { return std::ranges::find(search.names(), one.name); });
  return variants;
}

Outcome report(const Case& one, std::size_t rank) {
  const Device device("gpu");
  gl::Context& context = *device.state().context();
  const std::vector<tuner::Variant> variants = candidates(*one.problem(), context);
  if (variants.empty()) fmt::print("  no shader applies\n");
  if (rank >= variants.size()) return no_such_variant;
  const tuner::Variant& variant = variants[rank];
  fmt::print("{} {:<40}", rank == 0 ? '*' : ' ', variant.name);
  std::fflush(stdout);
  const Statistics built = compile(context, variant);
  const bool fails = rank == 0 && (built.spills > 0 || built.seconds > longest_first_choice);
  fmt::print("{:>9} {:>6} {:>8.1f} {:>9.2f} {:>9.2f}{}\n",
             built.registers > 0 ? std::to_string(built.registers) : "-", built.spills,
             built.code_bytes / 1024.0, built.seconds, variant.build_estimate, fails ? "  FAILS" : "");
  return fails ? faulty : fine;
}

/// In a process of its own, where no compiler remembers an earlier shader, and a hang or crash costs one row.
Outcome report_from_child(const Case& one, std::size_t rank) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child < 0) fail("no process could be started");
  if (child == 0) {
    const rlimit limit{longest_wait, longest_wait};
    setrlimit(RLIMIT_CPU, &limit);
    Outcome outcome = faulty;
    try {
      outcome = report(one, rank);
    } catch (const Error& error) {
      fmt::print("  FAILS: {}\n", error.what());
    }
    std::fflush(stdout);
    std::_Exit(outcome);
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFEXITED(status)) return static_cast<Outcome>(WEXITSTATUS(status));
  fmt::print("  FAILS: it crashed, or compiled for {} s\n", longest_wait);
  return faulty;
}

int run(const std::vector<Case>& all, std::size_t most_variants, std::string_view part_of_name) {
  int compiled = 0;
  int faults = 0;
  fmt::print("  {:<40}registers spills code KiB compile s  forecast\n", "variant (* is the first choice)");
  for (const Case& one : all) {
    if (one.name.find(part_of_name) == std::string::npos) continue;
    fmt::print("{}\n", one.name);
    for (std::size_t rank = 0; rank < most_variants; ++rank) {
      const Outcome outcome = report_from_child(one, rank);
      if (outcome == no_such_variant) break;
      ++compiled;
      faults += outcome == faulty ? 1 : 0;
    }
  }
  fmt::print("{} passed, {} failed\n", compiled - faults, faults);
  return faults == 0 && compiled > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace glconv::drivers

int main(int argc, char** argv) try {
  using namespace glconv;
  const int variants = parse_number<int>(argc == 4 ? argv[1] : "").value_or(0);
  const int seeded = parse_number<int>(argc == 4 ? argv[2] : "").value_or(-1);
  if (variants < 1 || seeded < 0) fail("usage: glconv_drivers VARIANTS_PER_CASE SEEDED_CASES PART_OF_A_NAME");
  return drivers::run(seeded > 0 ? drivers::seeded_cases(seeded) : drivers::cases(), variants, argv[3]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}
