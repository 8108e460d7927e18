#pragma once

#include "glconv/kernels.hpp"

// Kernels as the texts that parse_kernel() reads.
namespace glconv::viewer {

/// A generator and the values written after it, as in "gaussian:sigma=2".
class GeneratorCall {
 public:
  /// Nothing if the text names no generator.
  static std::optional<GeneratorCall> parse(std::string_view text);

  const kernels::Generator& generator() const { return *generator_; }
  /// Empty where the parameter has its default.
  std::string value(std::string_view parameter) const;
  void set(std::string_view parameter, std::string value);
  std::string text() const;
  const std::vector<std::pair<std::string, std::string>>& given() const { return given_; }

 private:
  const kernels::Generator* generator_ = nullptr;
  std::vector<std::pair<std::string, std::string>> given_;
};

/// As in "[1 2; 3 4]", with digits that read back to the same weights.
std::string literal_of(const Kernel& kernel);
/// Cropped, or padded with zeros, around the same centre.
Kernel resized(const Kernel& kernel, Size size);

}  // namespace glconv::viewer
