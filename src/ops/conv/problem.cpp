#include "ops/conv/problem.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "ops/conv/cpu/variants.hpp"
#include "ops/conv/expect.hpp"
#include "ops/conv/gl/variants.hpp"
#include "ops/conv/missing/variants.hpp"
#include "ops/conv/probes.hpp"
#include "ops/conv/specimen.hpp"

namespace glconv::conv {
namespace {

/// An input that gives about this much output, or fewer rows and then columns where that takes too long.
Size probe_size(const Spec& spec, Size output, double most_products) {
  constexpr double shortest_side = 9;
  const Size taps = spec.taps.size();
  const double per_lane =
      spec.terms.empty() ? static_cast<double>(taps.area()) : 8.0 * (taps.width + taps.height);
  const double pixels = most_products / (per_lane * spec.lanes());
  const double height = std::clamp<double>(pixels / output.width, shortest_side, output.height);
  const double width = std::clamp<double>(pixels / height, shortest_side, output.width);
  return {static_cast<int>(width) + std::max(-spec.growth.x, 0),
          static_cast<int>(height) + std::max(-spec.growth.y, 0)};
}

}  // namespace

Problem::Problem(Kernel kernel, const ConvOptions& options, Format input, PixelType output, Size size,
                 bool weights_change, const FusedTones& fused)
    : kernel_(std::move(kernel)), options_(options), size_(size) {
  Spec spec = make_spec(kernel_, options, input, output, fused);
  spec.output_size(size);
  spec.weights_change = weights_change;
  // Weights that change may be zero next time, and that must not call for another plan.
  spec.has_zero_taps |= weights_change;
  spec.may_fold = spec.taps.height() == 1 && !spec.reweights();
  spec_ = std::make_shared<const Spec>(std::move(spec));
}

// The output type is left out, so that what tune() finds with float output serves all of the same arithmetic.
std::string Problem::key() const {
  const Spec& spec = *spec_;
  return fmt::format("conv {} terms {} zeros {} changing {} on {} in {} {} border {} class {}{}{}",
                     to_string(spec.taps.size()), spec.terms.size(), spec.has_zero_taps, spec.weights_change,
                     to_string(spec.input), to_string(spec.arithmetic), to_string(spec.color),
                     static_cast<int>(spec.border.mode), tuner::size_class(size_),
                     spec.fused.load.curve != Curve::none ? " decoding" : "",
                     spec.reweights() ? " reweighting" : "");
}

std::vector<tuner::Variant> Problem::cpu_variants() const { return conv::cpu_variants(spec_, size_); }

std::vector<tuner::Variant> Problem::shader_variants(gl::Context& context) const {
  if (spec_->reweights()) return missing::shader_variants(context, missing::as_volume(*spec_), size_);
  return conv::shader_variants(context, spec_, size_);
}

tuner::Probe Problem::probe(std::string name, Image input, double most_products) const {
  tuner::Probe made{std::move(name), {}, {}};
  made.outputs.push_back(expect(input, kernel_, options_, spec_->output.type, most_products, spec_->fused));
  made.inputs.push_back(std::move(input));
  return made;
}

std::vector<tuner::Variant> Problem::likely_cpu_variants() const {
  return conv::likely_cpu_variants(spec_, size_);
}

std::string Problem::cpu_class() const { return cpu_class_of(*spec_); }

std::unique_ptr<tuner::Problem> Problem::specimen(std::string_view variant) const {
  const Specimen small(*spec_, variant, 1);
  auto made = std::make_unique<Problem>(small.kernel, small.options, small.input, spec_->output.type,
                                        small.size, false, spec_->fused);
  made->is_specimen_ = true;
  return made;
}

std::vector<tuner::Probe> Problem::probes() const {
  if (is_specimen_) return specimen_probes(size_, *spec_, std::bind_front(&Problem::probe, this));
  const Size taps = spec_->taps.size();
  // Wide enough that the widest workgroups also occur away from both edges.
  const Size large =
      probe_size(*spec_, {1043 + std::min(taps.width, 256), 69 + std::min(taps.height, 64)}, 5e8);
  const Size small =
      probe_size(*spec_, {21 + 2 * std::min(taps.width, 40), 13 + 2 * std::min(taps.height, 40)}, 5e7);
  std::vector<tuner::Probe> probes;
  for (TestImage& test : test_images(large, small, spec_->input, spec_->reweights()))
    probes.push_back(probe(std::move(test.name), std::move(test.image), test.most_products));
  return probes;
}

tuner::Probe Problem::workload() const {
  return probe(sample_ ? "the sample" : "noise", sample_ ? Image(*sample_) : noise_image(size_, spec_->input),
               4e6);
}

}  // namespace glconv::conv
