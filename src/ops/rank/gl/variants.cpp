#include "ops/rank/gl/variants.hpp"

#include "core/accuracy.hpp"
#include "ops/rank/gl/families.hpp"

namespace glconv::rank {

PixelType arithmetic_of(const Spec& spec) { return sum_type(spec.values(), spec.output); }

double Job::seconds(const gl::Work& work, Storage storage) const {
  return gl::run_seconds(
      work, {storage, size, spec->input, spec->input.with(spec->output), arithmetic_of(*spec)}, caps());
}

void declare_keys(shader::Code& code, shader::ImageAccess& access, Storage storage, const Spec& spec) {
  neighbourhood::declare_source(code, access, storage, spec.input, spec.around);
  code.define("RANK", spec.rank);
  code.append(shader::embedded("rank/keys.glsl"));
}

std::vector<tuner::Variant> shader_variants(gl::Context& context, const SpecPtr& spec, Size size) {
  if (spec->input.channels > tuner::most_shader_channels) return tuner::too_many_channels();
  const Job job{context, spec, size};
  std::vector<tuner::Variant> variants;
  const auto add = [&](const std::string& name, Storage storage, auto family, auto parameter) {
    neighbourhood::add_variant(variants, name, storage, [&] {
      neighbourhood::check_applies(job.caps(), storage, arithmetic_of(*spec), spec->around, size, spec->input,
                                   spec->output);
      return family(job, parameter);
    });
  };
  for (const int outputs : {2, 4, 8})
    add(fmt::format("compute/network:{}", outputs), Storage::buffer, piled_networks, outputs);
  add("fragment/network", Storage::texture, single_networks, Storage::texture);
  if (spec->is_extreme()) {
    add("compute/passes", Storage::buffer, in_passes, Storage::buffer);
    add("fragment/passes", Storage::texture, in_passes, Storage::texture);
  } else {
    for (const int times : {4, 16})
      add(fmt::format("compute/sorted:{}", times), Storage::buffer, from_sorted_tiles, times);
  }
  return variants;
}

}  // namespace glconv::rank
