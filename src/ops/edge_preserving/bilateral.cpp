#include <fmt/core.h>

#include "core/fail.hpp"
#include "glconv/kernels.hpp"
#include "ops/edge_preserving/definitions.hpp"
#include "ops/edge_preserving/spec.hpp"
#include "platform/disk_cache.hpp"

namespace glconv::edge_preserving {
namespace {

using ops::Kind;

class Problem final : public tuner::Problem {
 public:
  Problem(Spec spec, Size size) : spec_(std::make_shared<const Spec>(std::move(spec))), size_(size) {}

  std::string key() const override {
    return fmt::format("{} class {}", spec_->text(), tuner::size_class(size_));
  }
  std::vector<tuner::Variant> cpu_variants() const override {
    return edge_preserving::cpu_variants(spec_, size_);
  }
  std::vector<tuner::Variant> shader_variants(gl::Context& context) const override {
    return edge_preserving::shader_variants(context, spec_, size_);
  }
  std::vector<tuner::Probe> probes() const override {
    return neighbourhood::probes_for(spec_->around.footprint, spec_->input, spec_->output, *this);
  }
  tuner::Probe workload() const override {
    return neighbourhood::workload_for(spec_->around.footprint, size_, spec_->input, spec_->output, *this);
  }

  std::vector<reference::Answer> operator()(ImageView input, glm::ivec3 pixel) const {
    return reference::bilateral_at(input, spec_->around, spec_->sigma, spec_->arithmetic(), pixel);
  }

 private:
  SpecPtr spec_;
  Size size_;
};

class Bilateral final : public neighbourhood::Operation {
 public:
  Bilateral(Neighbourhood neighbours, reference::BilateralWidths sigma)
      : Operation(std::move(neighbours)), sigma_(sigma) {}

  ops::Interval range(std::span<const ops::Interval> inputs, std::span<const Format> formats) const override {
    ops::Interval means = Operation::range(inputs, formats);
    means.is_whole = false;
    return means;
  }
  bool runs_in_groups() const override { return false; }
  std::unique_ptr<tuner::Problem> problem(const ops::Call& call) const override {
    return make_problem({around(), sigma_, call.inputs[0].format, call.outputs[0].format.type},
                        call.outputs[0].size());
  }

 private:
  std::vector<reference::Answer> reference_at(ImageView input, PixelType output,
                                              glm::ivec3 pixel) const override {
    return reference::bilateral_at(input, around(), sigma_, sum_type(input.type(), output), pixel);
  }

  reference::BilateralWidths sigma_;
};

ops::OperationPtr bilateral(const ops::Arguments& arguments) {
  constexpr double most_sigmas = 10;
  const double sigma = arguments.number("sigma");
  const double sigma_z = arguments.optional_number("sigma_z").value_or(0);
  const double radius = arguments.optional_number("radius").value_or(std::ceil(2 * sigma));
  if (radius > most_sigmas * sigma)
    fail<InvalidArgument>("the radius may be at most {} times sigma", most_sigmas);
  const Footprint footprint(kernels::pixels_within({radius, radius, radius * sigma_z / sigma}));
  return std::make_shared<Bilateral>(
      neighbourhood::neighbourhood_for(footprint, arguments),
      reference::BilateralWidths{sigma, sigma_z > 0 ? sigma_z : 1, arguments.number("sigma_range")});
}

}  // namespace

std::string Spec::text() const {
  return fmt::format("bilateral of {} on {} to {} border {} {} octave {}", digest(around.footprint.text()),
                     to_string(input), to_string(output), static_cast<int>(around.border.mode),
                     to_string(around.missing), std::ilogb(sigma.range) / 4);
}

std::unique_ptr<tuner::Problem> make_problem(Spec spec, Size size) {
  return std::make_unique<Problem>(std::move(spec), size);
}

ops::Definitions bilateral_definitions() {
  return {{{"bilateral",
            "A Gaussian blur among pixels of like value, which keeps edges",
            {{"image"},
             {"sigma", Kind::number, "", "In pixels", 0.1, 500},
             {"sigma_range", Kind::number, "", "The differences that are smoothed, in the units stored",
              1e-30, 1e30},
             {"radius", Kind::number, "none", "Of the disc that counts; by default 2 sigma, rounded up", 0.5,
              1000},
             {"sigma_z", Kind::number, "none", "Makes it work across planes too", 0, 500},
             ops::border_parameter,
             neighbourhood::missing_parameter}},
           bilateral}};
}

}  // namespace glconv::edge_preserving
