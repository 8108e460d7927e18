#pragma once

#include "core/parallel.hpp"
#include "gl/spares.hpp"
#include "glconv/pipeline.hpp"

/// What Pipeline::prepare() runs, so that later calls meet nothing new.
namespace glconv::rehearsal {

/// While it lives, the spares of other pipelines are out of reach. So this one comes to have its own.
class OwnSpares {
 public:
  explicit OwnSpares(const Device& device);
  OwnSpares(const OwnSpares&) = delete;
  OwnSpares& operator=(const OwnSpares&) = delete;
  ~OwnSpares();

 private:
  gl::Context* context_;
  gl::Spares others_;
};

/// Gives `run` blank images of each kind that calls on the device are likely to have.
void for_each_kind_of_image(const Device& device, std::span<const Layout> inputs,
                            std::span<const Layout> outputs,
                            FunctionRef<void(std::span<const Source>, std::span<const Target>)> run);

/// Calls `run` with the parameters at their bounds and in between, until the device has long had nothing to
/// compile, validate or allocate. Their values are put back.
void across_parameters(Pipeline& pipeline, const Device& device, FunctionRef<void()> run);

}  // namespace glconv::rehearsal
