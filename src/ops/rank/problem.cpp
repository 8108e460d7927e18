#include "ops/rank/problem.hpp"

#include <fmt/core.h>

#include "ops/rank/cpu/variants.hpp"
#include "ops/rank/gl/variants.hpp"
#include "reference/neighbourhood.hpp"

namespace glconv::rank {
namespace {

class Problem final : public tuner::Problem {
 public:
  Problem(Spec spec, Size size, bool is_specimen = false)
      : spec_(std::make_shared<const Spec>(std::move(spec))), size_(size), is_specimen_(is_specimen) {}

  std::string key() const override {
    return fmt::format("{} class {}", spec_->text(), tuner::size_class(size_));
  }
  std::vector<tuner::Variant> cpu_variants() const override { return rank::cpu_variants(spec_, size_); }
  std::vector<tuner::Variant> shader_variants(gl::Context& context) const override {
    return rank::shader_variants(context, spec_, size_);
  }
  std::vector<tuner::Variant> likely_cpu_variants() const override {
    return rank::likely_cpu_variants(spec_, size_);
  }
  std::string cpu_class() const override { return cpu_class_of(*spec_); }
  std::unique_ptr<tuner::Problem> specimen(std::string_view variant) const override {
    return std::make_unique<Problem>(specimen_of(*spec_, variant), Size{64, 16}, true);
  }
  std::vector<tuner::Probe> probes() const override {
    return neighbourhood::probes_for(spec_->around.footprint, spec_->input, spec_->output, *this,
                                     is_specimen_);
  }
  tuner::Probe workload() const override {
    return neighbourhood::workload_for(spec_->around.footprint, size_, spec_->input, spec_->output, *this);
  }

  std::vector<reference::Answer> operator()(ImageView input, glm::ivec3 pixel) const {
    return reference::ranked_at(input, spec_->around, spec_->rank, pixel);
  }

 private:
  SpecPtr spec_;
  Size size_;
  bool is_specimen_;
};

}  // namespace

std::unique_ptr<tuner::Problem> make_problem(Spec spec, Size size) {
  return std::make_unique<Problem>(std::move(spec), size);
}

}  // namespace glconv::rank
