#pragma once

#include "gl/program.hpp"
#include "ops/conv/spec.hpp"

namespace glconv::conv::missing {

/// Finds out whether an image in a buffer holds a NaN or an Inf. It waits for the answer.
class GapScan {
 public:
  explicit GapScan(const Spec& spec);

  static double seconds(const Spec& spec, Size input, const gl::Capabilities& caps);
  const shader::Source& source() const { return source_; }
  void prepare(gl::Context& context);
  bool finds_any(gl::Context& context, const Surface& input);

 private:
  shader::Source source_;
  std::shared_ptr<gl::Program> program_;
  gl::Object answer_;
};

}  // namespace glconv::conv::missing
