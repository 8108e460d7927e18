#pragma once

#include "ops/user/shader_state.hpp"
#include "tune/problem.hpp"

namespace glconv::user {

/// What a user's shader is compiled for.
struct Spec {
  std::shared_ptr<const ShaderState> shader;
  /// The functions that read its images, the first of which is `source`, and their formats.
  std::vector<std::string> names;
  std::vector<Format> inputs;
  PixelType output = PixelType::f32;
  Border border;
};

class Solver : public tuner::Solver {
 public:
  /// `outside` is the value of a constant border.
  void set(Parameters parameters, double outside) {
    parameters_ = std::move(parameters);
    outside_ = outside;
  }

 protected:
  const Parameters& parameters() const { return parameters_; }
  double outside() const { return outside_; }

 private:
  Parameters parameters_;
  double outside_ = 0;
};

/// Throws, with the user's file and line, unless the shader compiles for the lower tier.
void check_compiles(gl::Context& context, const Spec& spec);

/// It has neither a reference nor a CPU variant.
std::unique_ptr<tuner::Problem> make_problem(Spec spec, std::vector<Size> sizes);

}  // namespace glconv::user
