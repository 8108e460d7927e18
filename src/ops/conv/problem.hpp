#pragma once

#include "ops/conv/spec.hpp"
#include "tune/problem.hpp"

namespace glconv::conv {

/// One convolution of images of one format and about one size.
class Problem final : public tuner::Problem {
 public:
  Problem(Kernel kernel, const ConvOptions& options, Format input, PixelType output, Size size,
          bool weights_change = false, const FusedTones& fused = {});

  /// The workload is this image, which has to outlive the problem, in place of noise.
  void time_on(ImageView sample) { sample_ = sample; }

  std::string key() const override;
  std::vector<tuner::Variant> cpu_variants() const override;
  std::vector<tuner::Variant> shader_variants(gl::Context& context) const override;
  std::vector<tuner::Variant> likely_cpu_variants() const override;
  std::string cpu_class() const override;
  std::unique_ptr<tuner::Problem> specimen(std::string_view variant) const override;
  std::vector<tuner::Probe> probes() const override;
  tuner::Probe workload() const override;

 private:
  tuner::Probe probe(std::string name, Image input, double most_products) const;

  Kernel kernel_;
  ConvOptions options_;
  SpecPtr spec_;
  Size size_;
  std::optional<ImageView> sample_;
  bool is_specimen_ = false;
};

}  // namespace glconv::conv
