#include <fmt/core.h>

#include "bench/pipeline_workload.hpp"
#include "cli/registered.hpp"
#include "glconv/glconv.hpp"

namespace glconv::bench {
namespace {

using Append = std::function<void(Pipeline&)>;

struct Chain {
  std::string name;
  Format format;
  std::vector<Append> steps;
};

Route one_after_another(const std::vector<Workload>& steps, Route Workload::*route) {
  const auto validate = [steps, route] {
    std::string variants;
    for (const Workload& step : steps) variants += (variants.empty() ? "" : "+") + (step.*route).validate();
    return variants;
  };
  return {validate, [steps, route] {
            for (const Workload& step : steps) (step.*route).run();
          }};
}

Workload as_one(const Chain& chain, Size size, const Device& device, const PlanOptions& plan) {
  Pipeline pipeline(device, plan);
  for (const Append& append : chain.steps) append(pipeline);
  return pipeline_workload(device, pipeline.output_type(chain.format.type), noise_image(size, chain.format));
}

/// Each step in a pipeline of its own, between the types that it has in the chain.
Workload step_by_step(const Chain& chain, Size size, const Device& device, const PlanOptions& plan) {
  const Format between = chain.format.with(PixelType::f32);
  std::vector<Workload> steps;
  std::int64_t bytes = 0;
  for (const Append& append : chain.steps) {
    Pipeline pipeline(device, plan);
    append(pipeline);
    pipeline.output_type(&append == &chain.steps.back() ? chain.format.type : between.type);
    steps.push_back(
        pipeline_workload(device, pipeline, noise_image(size, steps.empty() ? chain.format : between)));
    bytes += steps.back().bytes;
  }
  return {one_after_another(steps, &Workload::on_device), one_after_another(steps, &Workload::host_to_host),
          bytes};
}

std::vector<Case> chain_cases() {
  const auto convolve = [](const char* kernel) -> Append {
    return [kernel](Pipeline& pipeline) { pipeline.convolve(parse_kernel(kernel)); };
  };
  const auto then = [](const Step& step) -> Append {
    return [step](Pipeline& pipeline) { pipeline.then(step); };
  };
  const Append blur = convolve("gaussian:size=9,sigma=1");
  const std::vector<Chain> chains = {
      {"filters", {PixelType::f32}, {blur, convolve("sobel"), convolve("random:size=5,seed=1")}},
      {"scaled",
       {PixelType::u8, 3},
       {then(steps::convert(PixelType::f32, 1 / 255.0)), blur, then(steps::convert(PixelType::u8, 255))}},
      {"linear", {PixelType::u8, 3}, {then(steps::decode_srgb(255)), blur, then(steps::encode_srgb(255))}}};
  std::vector<Case> cases;
  for (const Chain& chain : chains) {
    for (const Size size : {Size{512, 512}, Size{1920, 1080}, Size{3840, 2160}}) {
      for (const bool whole : {true, false}) {
        cases.push_back(
            {fmt::format("chain/{}/{}/{}", chain.name, to_string(size), whole ? "whole" : "steps"), false,
             cli::Json{{"operation", "chain"}, {"family", chain.name}}.append(
                 cli::to_json(size, chain.format)),
             [=](const Device& device, const PlanOptions& plan) {
               return (whole ? as_one : step_by_step)(chain, size, device, plan);
             }});
      }
    }
  }
  return cases;
}

const cli::Registered<Suite> suite({.place = 21, .cases = chain_cases});

}  // namespace
}  // namespace glconv::bench
