#pragma once

#include "ops/pixel/spec.hpp"
#include "tune/problem.hpp"

namespace glconv::pixel {

/// One pixel operation on images of about one size.
class Problem final : public tuner::Problem {
 public:
  Problem(Spec spec, Size size) : spec_(std::move(spec)), size_(size) {}

  std::string key() const override;
  std::vector<tuner::Variant> cpu_variants() const override;
  std::vector<tuner::Variant> shader_variants(gl::Context& context) const override;
  std::vector<tuner::Probe> probes() const override;
  tuner::Probe workload() const override;

 private:
  tuner::Probe probe(std::string name, Size size, std::int64_t most_pixels,
                     FunctionRef<Image(Size, Format, std::uint64_t seed)> draw) const;

  Spec spec_;
  Size size_;
};

/// The reference's answers for each output: all of them, or a sample of so many pixels.
std::vector<tuner::Expectation> expect(const Spec& spec, Size size, std::span<const Image> inputs,
                                       std::int64_t most_pixels = 1 << 20);

std::vector<reference::Answer> answers_at(const Spec& spec, std::span<const Image> inputs, int output,
                                          glm::ivec2 pixel);

}  // namespace glconv::pixel
