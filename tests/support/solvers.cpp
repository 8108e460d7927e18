#include "support/solvers.hpp"

#include "cpu/targets.hpp"

#include <hwy/targets.h>

#include "gl/transfer.hpp"
#include "support/devices.hpp"
#include "tune/tuner.hpp"

namespace glconv::test {

Image Built::run(ImageView input, Image result) const {
  gl::Store input_store(context), output_store(context);
  const Surface from = input_store.shape(storage, input.size(), input.format());
  const Surface to = output_store.shape(storage, result.size(), result.format());
  gl::copy(context, input, from);
  gl::copy(context, result.view(), to);
  solver->run({&from, 1}, {&to, 1});
  gl::copy(context, to, result.view());
  return result;
}

std::string Built::fault(ImageView input, const tuner::Expectation& expected) const {
  const std::string found = expected.check(run(input, expected.poison())).fault;
  return found.empty() ? found : name + ": " + found;
}

std::string Built::fault(const std::vector<tuner::Probe>& probes) const {
  for (const tuner::Probe& probe : probes) {
    const tuner::Verdict verdict = tuner::ProbeOperands(context, storage, probe).validate(*solver);
    if (!verdict.passed()) return name + ": " + verdict.fault;
  }
  return {};
}

std::vector<Built> build_variants(const tuner::Problem& problem, const std::string& names) {
  const tuner::VariantFilter filter(names);
  std::vector<Built> built;
  const auto add = [&](const std::vector<tuner::Variant>& variants, gl::Context* context) {
    for (const tuner::Variant& variant : variants) {
      if (std::isfinite(variant.estimate) && filter.admits(variant.name))
        built.push_back({variant.name, variant.storage, context, variant.build()});
    }
  };
  add(problem.cpu_variants(), nullptr);
  gl::Context& context = gl_device().state().context_for_shaders();
  add(problem.shader_variants(context), &context);
  return built;
}

void on_every_target(const std::function<void()>& check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace glconv::test
