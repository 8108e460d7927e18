#include "ops/rank/passes.hpp"

#include <algorithm>
#include <array>

#include "gl/store.hpp"
#include "ops/rank/gl/families.hpp"

namespace glconv::rank {
namespace {

constexpr int most_offsets = 32;
enum Binding : int { table = neighbourhood::source_binding + 1, earlier };

/// What tells the programs of passes apart.
struct Role {
  bool reads_table;
  bool adds;
  bool is_last;

  bool operator==(const Role&) const = default;
};

struct Schedule {
  explicit Schedule(const Spec& spec) : passes(passes_for(spec.around.footprint, most_offsets)) {
    bool has_table = false;
    for (const Pass& pass : passes) {
      const Role role{has_table, pass.target == Pass::Target::more_of_result, &pass == &passes.back()};
      programs.push_back(std::ranges::find(roles, role) - roles.begin());
      if (programs.back() == roles.size()) roles.push_back(role);
      has_table = has_table || pass.target == Pass::Target::table;
    }
  }

  std::vector<Pass> passes;
  std::vector<Role> roles;
  /// For each pass, one of those.
  std::vector<std::size_t> programs;
};

std::vector<shader::Source> sources_for(const Spec& spec, const Schedule& schedule, Storage storage) {
  const Format between = spec.input.with(spec.values());
  std::vector<shader::Source> sources;
  for (const Role role : schedule.roles) {
    per_pixel::Text text(storage, arithmetic_of(spec), role.is_last ? spec.input.with(spec.output) : between,
                         neighbourhood::planes_prologue(storage));
    declare_keys(text.code(), text.access(), storage, spec);
    if (role.reads_table) text.access().readable({"table", Binding::table, storage, between});
    if (role.adds) text.access().readable({"earlier", Binding::earlier, storage, between});
    text.code().define("MOST_OFFSETS", most_offsets);
    text.code().define_flag("LEAST", spec.is_minimum());
    text.code().define_flag("READS_TABLE", role.reads_table);
    text.code().define_flag("ADDS", role.adds);
    text.code().define_flag("IS_LAST", role.is_last);
    text.code().append(shader::embedded("rank/pass.glsl"));
    sources.push_back(text.source());
  }
  return sources;
}

class PassSolver final : public neighbourhood::ShaderSolver {
 public:
  PassSolver(gl::Context& context, const Spec& spec, const Schedule& schedule, Storage storage)
      : ShaderSolver(context, spec.around, arithmetic_of(spec), sources_for(spec, schedule, storage),
                     spec.text()),
        schedule_(schedule),
        between_(spec.input.with(spec.values())) {}

 private:
  /// The latest of two images that passes write in turn.
  struct Alternating {
    explicit Alternating(gl::Context& context)
        : stores{gl::Store::for_solver(context), gl::Store::for_solver(context)} {}
    std::array<gl::Store, 2> stores;
    Surface latest;
    int turn = 0;
  };

  void solve(const Surface& input, const Surface& output) override {
    tables_.turn = results_.turn = 0;
    for (std::size_t i = 0; i < schedule_.passes.size(); ++i) {
      const Pass& pass = schedule_.passes[i];
      const Role role = schedule_.roles[schedule_.programs[i]];
      Alternating& own = pass.target == Pass::Target::table ? tables_ : results_;
      const Surface target =
          role.is_last ? output
                       : own.stores[own.turn++ % 2].shape(
                             output.storage(), size_with(sides_of(output.size()) + pass.margin), between_);
      gl::Launch launch = start(schedule_.programs[i]);
      bind_source(launch, input);
      if (role.reads_table) bind(launch, "table", Binding::table, tables_.latest);
      if (role.adds) bind(launch, "earlier", Binding::earlier, results_.latest);
      std::array<float, std::size_t{3} * most_offsets> offsets{};
      for (std::size_t k = 0; k < 3 * pass.offsets.size(); ++k)
        offsets[k] = static_cast<float>(pass.offsets[k / 3][static_cast<int>(k % 3)]);
      launch.set_array("offsets", offsets);
      launch.set("offset_count", static_cast<int>(pass.offsets.size()));
      bind_result(launch, target);
      per_pixel::run(launch, target, static_cast<double>(pass.offsets.size()));
      own.latest = target;
    }
  }

  Schedule schedule_;
  Format between_;
  Alternating tables_{context()};
  Alternating results_{context()};
};

}  // namespace

tuner::Variant in_passes(const Job& job, Storage storage) {
  const Spec& spec = *job.spec;
  gl::check_fits(job.caps(), storage, spec.around.source_size(job.size), spec.input.with(spec.values()));
  const Schedule schedule(spec);
  double seconds = 0;
  for (const Pass& pass : schedule.passes) {
    const auto loads = static_cast<double>(pass.offsets.size());
    seconds += job.seconds({.tile = {32, 8},
                            .invocations = 64,
                            .multiply_adds = 4 * loads * spec.input.channels,
                            .loads = loads,
                            .waits = 4 * loads},
                           storage);
  }
  return {.name = {},
          .estimate = seconds,
          .build_estimate = static_cast<double>(schedule.roles.size()) * gl::compile_seconds({}, job.caps()),
          .build = [job, schedule, storage] {
            return std::make_unique<PassSolver>(job.context, *job.spec, schedule, storage);
          }};
}

}  // namespace glconv::rank
