#include "bench/pipeline_workload.hpp"

#include <memory>

namespace glconv::bench {
namespace {

template <class Pixels>
Route make_route(const Pipeline& pipeline, Pixels input, Pixels output) {
  struct Job {
    Pipeline pipeline;
    Pixels input;
    Pixels output;
  };
  const auto job = std::make_shared<Job>(Job{pipeline, std::move(input), std::move(output)});
  const auto validate = [job] {
    job->pipeline.verify()(job->input, job->output);
    job->pipeline.verify(false);
    std::string variants;
    for (const StepReport& step : job->pipeline.last_run().steps) {
      variants += variants.empty() ? step.variant : "+" + step.variant;
    }
    return variants;
  };
  return {validate, [job] { job->pipeline(job->input, job->output); }};
}

std::int64_t bytes_of(const Image& image) {
  return image.size().area() * static_cast<std::int64_t>(image.format().pixel_bytes());
}

}  // namespace

Workload pipeline_workload(const Device& device, const Pipeline& pipeline, Image input) {
  Image output(pipeline.output_size(input.size()), pipeline.output_format(input.format()));
  Workload workload;
  workload.bytes = bytes_of(input) + bytes_of(output);
  workload.on_device =
      make_route(pipeline, device.upload(input), device.create(output.size(), output.format()));
  workload.host_to_host = make_route(pipeline, std::move(input), std::move(output));
  return workload;
}

}  // namespace glconv::bench
