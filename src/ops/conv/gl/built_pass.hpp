#pragma once

#include "gl/store.hpp"
#include "ops/conv/gl/load_store.hpp"

namespace glconv::conv {

/// A pass with its program and its weights on the device.
class BuiltPass {
 public:
  /// Writes the shader. Nothing touches the driver until prepare().
  BuiltPass(const Pass& pass, LoadStore::Flags flags, const gl::Capabilities& caps);

  const shader::Source& source() const { return source_; }
  std::string driver_log() const { return program_ ? program_->log() : ""; }
  /// Its share of one dispatch's allowance, for an output of this size.
  double watchdog_load(Size output) const { return load_per_pixel_ * static_cast<double>(output.volume()); }

  /// Starts compiling, and uploads the weights.
  void prepare(gl::Context& context);
  void run(gl::Context& context, const Operands& operands);
  /// With as many workgroups as the flags ask for.
  void run_indirect(gl::Context& context, const Operands& operands);

 private:
  Surface bind(gl::Context& context, gl::Launch& launch, const Operands& operands);

  LoadStore load_store_;
  shader::Source source_;
  Size tile_;
  double load_per_pixel_;
  WeightsIn weights_in_;
  Image weights_;
  std::shared_ptr<gl::Program> program_;
  GLuint weight_block_ = 0;
  gl::Store weight_store_;
  Surface weight_texture_;
};

}  // namespace glconv::conv
