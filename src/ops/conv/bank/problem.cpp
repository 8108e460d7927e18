#include "ops/conv/bank/problem.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "core/fail.hpp"
#include "ops/conv/bank/cpu_variants.hpp"
#include "ops/conv/bank/shader_variants.hpp"
#include "ops/conv/expect.hpp"
#include "ops/probe_images.hpp"

namespace glconv::conv {
namespace {

class BankProblem final : public tuner::Problem {
 public:
  BankProblem(std::vector<Kernel> kernels, const ConvOptions& options, Format input, PixelType output,
              Size size)
      : kernels_(std::move(kernels)), options_(options), specs_(kernels_.size()), size_(size) {
    if (kernels_.empty()) fail<InvalidArgument>("a bank needs at least one kernel");
    if (options.shape != Shape::same) fail<InvalidArgument>("a bank's shape has to be same");
    parallel_for(static_cast<int>(kernels_.size()), [&](int i) {
      specs_[i] = std::make_shared<const Spec>(make_spec(kernels_[i], options, input, output));
    });
    specs_.front()->output_size(size);
    for (int i = 0; i < std::ssize(specs_); ++i) classes_[kernel_class(*specs_[i])].push_back(i);
  }

  std::string key() const override {
    const Spec& spec = *specs_.front();
    std::string key =
        fmt::format("bank on {} in {} border {} class {}", to_string(spec.input), to_string(spec.arithmetic),
                    static_cast<int>(spec.border.mode), tuner::size_class(size_));
    for (const auto& [name, members] : classes_) key += fmt::format(", {} {}", members.size(), name);
    return key;
  }

  std::vector<tuner::Variant> cpu_variants() const override { return cpu_bank_variants(specs_, size_); }

  std::vector<tuner::Variant> shader_variants(gl::Context& context) const override {
    if (specs_.front()->input.channels > tuner::most_shader_channels) return tuner::too_many_channels();
    return shader_bank_variants(context, specs_, size_);
  }

  std::vector<tuner::Probe> probes() const override {
    const Format format = specs_.front()->input;
    constexpr Size small{61, 43};
    std::vector<tuner::Probe> probes;
    probes.push_back(probe("noise", full_range_noise({403, 67}, format, 1), 0));
    Image uneven = flat_image(small, format, 3);
    set_pixel(uneven, 0, 0, std::min(1e9, highest_value(format.type)));
    probes.push_back(probe("a bright corner", std::move(uneven), 1));
    Image impulse(small, format);
    set_pixel(impulse, small.width / 2, small.height / 2, awkward_levels(format.type)[1]);
    probes.push_back(probe("an impulse", std::move(impulse), 2));
    if (is_integer(format.type)) return probes;
    Image non_finite = full_range_noise(small, format, 2);
    set_pixel(non_finite, 1, 0, INFINITY);
    set_pixel(non_finite, small.width - 2, small.height - 3, NAN);
    probes.push_back(probe("NaN and Inf", std::move(non_finite), 3));
    return probes;
  }

  tuner::Probe workload() const override {
    tuner::Probe made{"noise", {}, {}};
    made.inputs.push_back(noise_image(size_, specs_.front()->input));
    made.outputs = expect_bank(made.inputs[0], kernels_, options_, specs_.front()->output.type, 4e6);
    return made;
  }

 private:
  /// Weights are data, so one kernel stands for its class. Each turn takes another.
  tuner::Probe probe(std::string name, Image input, std::size_t turn) const {
    constexpr double most_products = 4e4;
    const Format output = specs_.front()->output;
    tuner::Probe made{std::move(name), {}, std::vector(kernels_.size(), tuner::Expectation({}, output))};
    for (const auto& [unused, members] : classes_) {
      const int chosen = members[turn * members.size() / 4];
      made.outputs[chosen] = expect(input, kernels_[chosen], options_, output.type, most_products);
    }
    made.inputs.push_back(std::move(input));
    return made;
  }

  std::vector<Kernel> kernels_;
  ConvOptions options_;
  std::vector<SpecPtr> specs_;
  Size size_;
  std::map<std::string, std::vector<int>> classes_;
};

}  // namespace

std::unique_ptr<tuner::Problem> make_bank_problem(std::vector<Kernel> kernels, const ConvOptions& options,
                                                  Format input, PixelType output, Size size) {
  return std::make_unique<BankProblem>(std::move(kernels), options, input, output, size);
}

std::vector<tuner::Expectation> expect_bank(ImageView input, std::span<const Kernel> kernels,
                                            const ConvOptions& options, PixelType output,
                                            double most_products) {
  std::vector<tuner::Expectation> outputs;
  outputs.reserve(kernels.size());
  for (const Kernel& kernel : kernels)
    outputs.push_back(
        expect(input, kernel, options, output, most_products / static_cast<double>(kernels.size())));
  return outputs;
}

}  // namespace glconv::conv
