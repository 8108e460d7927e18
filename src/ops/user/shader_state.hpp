#pragma once

#include <mutex>

#include "glconv/user_shader.hpp"

namespace glconv::user {

using Parameters = std::vector<ShaderParameter>;

/// A user's text, and the present values of its uniforms.
class ShaderState {
 public:
  ShaderState(std::string_view text, std::string name);

  const std::string& name() const { return name_; }
  /// Line for line as it was written, less comments and #version.
  const std::string& code() const { return code_; }
  /// The first line that calls or defines this function, or 0.
  int line_of_function(std::string_view function) const;
  bool has_loops() const { return has_loops_; }

  std::shared_ptr<const Parameters> parameters() const;
  void set(std::string_view parameter, std::vector<double> value);
  /// The same for a copy of its parameters.
  void set_in(Parameters& parameters, std::string_view parameter, std::vector<double> value) const;

 private:
  std::string name_;
  std::string code_;
  bool has_loops_ = false;
  mutable std::mutex mutex_;
  std::shared_ptr<const Parameters> parameters_;
};

}  // namespace glconv::user
