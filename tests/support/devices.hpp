#pragma once

#include <functional>
#include <string>

#include "glconv/glconv.hpp"

namespace glconv::test {

/// The best GL device. Where there is none, the test fails.
const Device& gl_device();
/// Adds to GLCONV_GL_LIMITS while it lives.
class Limits {
 public:
  enum Scope : std::uint8_t { added, alone };

  explicit Limits(const std::string& limits, Scope scope = added);
  Limits(const Limits&) = delete;
  Limits& operator=(const Limits&) = delete;
  ~Limits();

 private:
  std::string before_;
};

/// The best GL device, opened with these GLCONV_GL_LIMITS.
Device capped_gl_device(const std::string& limits);

/// Runs the check with a pipeline on the CPU, and with one for each family of shaders that GL offers and that
/// takes the problem. The check may build pipelines of its own from the device and options.
void on_every_family(const std::function<void(const Device&, const PlanOptions&)>& check);

/// Checks every value against the reference, by the accuracy rule.
void check_against_reference(ImageView result, ImageView input, const Kernel& kernel,
                             const ConvOptions& options);
/// Checks one channel for equal values, NaNs included.
void check_values(ImageView result, std::initializer_list<std::initializer_list<double>> rows,
                  int channel = 0);

}  // namespace glconv::test
