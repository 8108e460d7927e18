#include "glconv/export.hpp"

#include <cmath>

#include "core/names.hpp"
#include "ops/conv/gl/export_header.hpp"
#include "ops/conv/gl/export_pass.hpp"
#include "ops/conv/gl/variants.hpp"
#include "ops/conv/problem.hpp"
#include "tune/tuner.hpp"

namespace glconv {
namespace {

constexpr std::array<std::string_view, 3> dialect_names = {"330", "es300", "430"};

/// A convolution, with only the variants that can be written out in a dialect.
class Exportable final : public tuner::Problem {
 public:
  Exportable(conv::Problem whole, std::optional<Dialect> dialect)
      : whole_(std::move(whole)), dialect_(dialect) {}

  std::string key() const override {
    return fmt::format("{} as {}", whole_.key(), dialect_ ? to_string(*dialect_) : "GLSL");
  }
  std::vector<tuner::Variant> cpu_variants() const override { return {}; }
  std::vector<tuner::Probe> probes() const override { return whole_.probes(); }
  tuner::Probe workload() const override { return whole_.workload(); }

  std::vector<tuner::Variant> shader_variants(gl::Context& context) const override {
    std::vector<tuner::Variant> variants = whole_.shader_variants(context);
    for (tuner::Variant& variant : variants) {
      const std::string reason = objection(variant);
      if (reason.empty()) continue;
      variant = tuner::unsupported(variant.name, variant.storage, reason);
      variant.concerns_problem = false;
    }
    return variants;
  }

 private:
  std::string objection(const tuner::Variant& variant) const {
    if (!conv::has_schedule(variant.name))
      return "it relies on the library at run time, so it cannot be exported";
    const bool compute = variant.storage == Storage::buffer;
    if (!dialect_ || compute == (*dialect_ == Dialect::glsl430)) return "";
    return compute ? "its dialect is 430" : "its dialects are 330 and es300";
  }

  conv::Problem whole_;
  std::optional<Dialect> dialect_;
};

std::string_view version_line(Dialect dialect) {
  constexpr std::array<std::string_view, 3> lines = {"#version 330 core", "#version 300 es",
                                                     "#version 430 core"};
  return lines[static_cast<std::size_t>(dialect)];
}

}  // namespace

Dialect parse_dialect(std::string_view text) { return parse_name<Dialect>("dialect", dialect_names, text); }

std::string_view to_string(Dialect dialect) { return dialect_names[static_cast<std::size_t>(dialect)]; }

std::string ExportedShaders::text() const {
  std::string all;
  for (const std::string& pass : passes) all += (all.empty() ? "" : "\n") + pass;
  return all;
}

ExportedShaders export_shaders(const Device& device, const Kernel& kernel, const ConvOptions& options,
                               const ExportOptions& target, const PlanOptions& plan) {
  if (kernel.depth() > 1)
    fail<InvalidArgument>("an exported shader filters one plane, but the kernel is {}",
                          to_string(kernel.size()));
  if (target.input.channels < 1 || target.input.channels > tuner::most_shader_channels) {
    fail<InvalidArgument>("a shader takes 1 to {} channels, not {}", tuner::most_shader_channels,
                          target.input.channels);
  }
  if (!std::isfinite(options.border.value))
    fail<InvalidArgument>("an exported border value has to be finite");
  if (conv::make_spec(kernel, options, target.input, target.input.type).reweights())
    fail<InvalidArgument>("an exported shader cannot make up for missing pixels; it lets them spread");
  const PixelType output = target.output.value_or(target.input.type);
  gl::Context& context = device.state().context_for_shaders();
  const Exportable problem({kernel, options, target.input, output, target.size}, target.dialect);
  const tuner::Plan chosen = tuner::make_plan(device.state(), &context, problem, plan);

  ExportedShaders exported{
      chosen.variant,
      target.dialect.value_or(chosen.storage == Storage::buffer ? Dialect::glsl430 : Dialect::glsl330),
      {}};
  const conv::Spec spec = conv::make_spec(kernel, options, target.input, output);
  const conv::Schedule schedule = conv::schedule_of(chosen.variant, spec, context.caps());
  for (std::size_t i = 0; i < schedule.size(); ++i) {
    const std::string code = conv::standalone_code(context, schedule[i]);
    exported.passes.push_back(fmt::format(
        "{}\n{}{}\n{}{}", version_line(exported.dialect),
        i == 0 ? conv::schedule_comment(schedule, chosen.variant, exported.dialect) : "",
        conv::pass_comment(schedule, i, code, context.caps()),
        exported.dialect == Dialect::es300 ? "precision highp float;\nprecision highp int;\n\n" : "", code));
  }
  return exported;
}

}  // namespace glconv
