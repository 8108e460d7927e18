#pragma once

#include "bench/cases.hpp"
#include "glconv/pipeline.hpp"

namespace glconv::bench {

/// Applies a pipeline to an image, into outputs that are allocated beforehand. Leaves multiply_adds at zero.
Workload pipeline_workload(const Device& device, const Pipeline& pipeline, Image input);
Workload pipeline_workload(const Device& device, const Pipeline& pipeline, std::vector<Image> inputs);

}  // namespace glconv::bench
