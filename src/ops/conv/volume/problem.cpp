#include "ops/conv/volume/problem.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "ops/conv/expect.hpp"
#include "ops/conv/missing/variants.hpp"
#include "ops/conv/probes.hpp"
#include "ops/conv/specimen.hpp"
#include "ops/conv/volume/cpu/variants.hpp"
#include "ops/conv/volume/gl/variants.hpp"

namespace glconv::conv::volume {
namespace {

/// An input that gives about this much output, or less where that takes too long.
Size probe_size(const Spec& spec, Size output, double most_products) {
  constexpr int shortest_side = 3;
  const Size taps = spec.taps.size();
  const double per_pixel =
      spec.plane.input.channels *
      (spec.factors ? 8.0 * (taps.width + taps.height + taps.depth) : static_cast<double>(taps.volume()));
  while (static_cast<double>(output.volume()) * per_pixel > most_products &&
         output.volume() > std::int64_t{shortest_side} * shortest_side * shortest_side) {
    int& longest = output.depth >= std::max(output.height, output.width / 4) ? output.depth
                   : output.height >= output.width / 4                       ? output.height
                                                                             : output.width;
    longest = longest * 3 / 4;
  }
  return {output.width + std::max(-spec.plane.growth.x, 0), output.height + std::max(-spec.plane.growth.y, 0),
          output.depth + std::max(-spec.added_planes, 0)};
}

}  // namespace

Problem::Problem(Kernel kernel, const ConvOptions& options, Format input, PixelType output, Size size)
    : kernel_(std::move(kernel)),
      options_(options),
      spec_(std::make_shared<const Spec>(make_spec(kernel_, options, input, output))),
      size_(size) {}

std::string Problem::key() const {
  const conv::Spec& plane = spec_->plane;
  return fmt::format("volume conv {} separable {} on {} in {} border {} class {} {}{}",
                     to_string(kernel_.size()), spec_->factors.has_value(), to_string(plane.input),
                     to_string(plane.arithmetic), static_cast<int>(plane.border.mode),
                     tuner::size_class(size_), tuner::size_class(size_.plane()),
                     plane.reweights() ? " reweighting" : "");
}

std::vector<tuner::Variant> Problem::cpu_variants() const {
  const auto plain = [&](const SpecPtr& spec) { return volume::cpu_variants(spec, size_); };
  if (!spec_->plane.reweights()) return plain(spec_);
  std::vector<tuner::Variant> variants = missing::cpu_variants(spec_, size_, plain);
  // This one reweights as it goes, unless the signs of its factors cancel.
  if (spec_->factors && spec_->plane.weights.non_negative) {
    tuner::Variant& separable = *std::ranges::find(variants, "cpu/separable", &tuner::Variant::name);
    separable = missing::counterpart(plain(spec_), separable);
  }
  return variants;
}

std::vector<tuner::Variant> Problem::shader_variants(gl::Context& context) const {
  if (spec_->plane.reweights()) return missing::shader_variants(context, spec_, size_);
  return volume::shader_variants(context, spec_, size_);
}

tuner::Probe Problem::probe(std::string name, Image input, double most_products) const {
  tuner::Probe made{std::move(name), {}, {}};
  made.outputs.push_back(expect(input, kernel_, options_, spec_->plane.output.type, most_products, {}));
  made.inputs.push_back(std::move(input));
  return made;
}

std::vector<tuner::Variant> Problem::likely_cpu_variants() const {
  return spec_->plane.reweights() ? cpu_variants() : volume::likely_cpu_variants(spec_, size_);
}

std::string Problem::cpu_class() const { return "3-D " + cpu_class_of(spec_->plane); }

std::unique_ptr<tuner::Problem> Problem::specimen(std::string_view variant) const {
  const Specimen small(spec_->plane, variant, 3);
  auto made = std::make_unique<Problem>(small.kernel, small.options, small.input, spec_->plane.output.type,
                                        small.size);
  made->is_specimen_ = true;
  return made;
}

std::vector<tuner::Probe> Problem::probes() const {
  if (is_specimen_) return specimen_probes(size_, spec_->plane, std::bind_front(&Problem::probe, this));
  const Size taps = kernel_.size();
  const auto around = [&](Size least) {
    return Size{least.width + std::min(taps.width, 40), least.height + std::min(taps.height, 24),
                least.depth + std::min(taps.depth, 12)};
  };
  std::vector<tuner::Probe> probes;
  for (TestImage& test :
       test_images(probe_size(*spec_, around({291, 21, 7}), 5e8), probe_size(*spec_, around({21, 9, 4}), 5e7),
                   spec_->plane.input, spec_->plane.reweights()))
    probes.push_back(probe(std::move(test.name), std::move(test.image), test.most_products));
  return probes;
}

tuner::Probe Problem::workload() const {
  return probe(sample_ ? "the sample" : "noise",
               sample_ ? Image(*sample_) : noise_image(size_, spec_->plane.input), 4e6);
}

}  // namespace glconv::conv::volume
