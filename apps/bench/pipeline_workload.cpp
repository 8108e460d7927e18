#include "bench/pipeline_workload.hpp"

#include <memory>

namespace glconv::bench {
namespace {

template <class Pixels>
Route make_route(const Pipeline& pipeline, std::vector<Pixels> inputs, std::vector<Pixels> outputs) {
  struct Job {
    Pipeline pipeline;
    std::vector<Pixels> inputs;
    std::vector<Pixels> outputs;
    std::vector<Source> sources = {inputs.begin(), inputs.end()};
    std::vector<Target> targets = {outputs.begin(), outputs.end()};
  };
  const std::shared_ptr<Job> job(new Job{pipeline, std::move(inputs), std::move(outputs)});
  const auto validate = [job] {
    job->pipeline.verify().run(job->sources, job->targets);
    job->pipeline.verify(false);
    std::string variants;
    for (const StepReport& step : job->pipeline.last_run().steps) {
      variants += variants.empty() ? step.variant : "+" + step.variant;
    }
    return variants;
  };
  return {validate, [job] { job->pipeline.run(job->sources, job->targets); }};
}

}  // namespace

Workload pipeline_workload(const Device& device, const Pipeline& pipeline, std::vector<Image> inputs) {
  std::vector<Layout> layouts;
  layouts.reserve(inputs.size());
  for (const Image& input : inputs) layouts.push_back({input.size(), input.format()});
  std::vector<Image> outputs;
  for (const Layout& layout : pipeline.output_layouts(layouts))
    outputs.emplace_back(layout.size, layout.format);
  Workload workload;
  const auto uploaded = [&](const std::vector<Image>& images) {
    std::vector<DeviceImage> copies;
    for (const Image& image : images) {
      copies.push_back(device.upload(image));
      workload.bytes += image.size().volume() * static_cast<std::int64_t>(image.format().pixel_bytes());
    }
    return copies;
  };
  workload.on_device = make_route(pipeline, uploaded(inputs), uploaded(outputs));
  workload.host_to_host = make_route(pipeline, std::move(inputs), std::move(outputs));
  return workload;
}

Workload pipeline_workload(const Device& device, const Pipeline& pipeline, Image input) {
  std::vector<Image> inputs;
  inputs.push_back(std::move(input));
  return pipeline_workload(device, pipeline, std::move(inputs));
}

}  // namespace glconv::bench
