#pragma once

#include <functional>

#include "gl/launch.hpp"
#include "shader/image_access.hpp"
#include "tune/solver.hpp"

/// Shaders whose result is `Real4 pixel(ivec2 at)`, in either storage.
namespace glconv::per_pixel {

/// The result takes binding 0.
constexpr int first_free_binding = 1;

/// A shader up to and including main(). Its user adds the inputs, and pixel(). If the prologue defines
/// AFTER_PIXELS(at), main() ends with that.
class Text {
 public:
  Text(Storage storage, PixelType arithmetic, Format result, std::string_view prologue = {});
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;

  shader::Code& code() { return code_; }
  shader::ImageAccess& access() { return access_; }
  shader::Source source() const { return {stage_, code_.text()}; }

 private:
  shader::Stage stage_;
  shader::Code code_;
  shader::ImageAccess access_;
};

/// Fills the result, which may be some rows of a larger image. `loads` is per pixel, and so is
/// `least_work`, which is what the shader is known to take in the unit of gl::watchdog_load().
void run(gl::Launch& launch, const Surface& result, double loads, double least_work = 0);

/// What the tuner needs to know of such shaders.
struct Family {
  std::string_view name;
  PixelType arithmetic = PixelType::f32;
  /// The result first, and then all that is read.
  std::vector<std::pair<Size, Format>> images;
  double loads = 1;
  std::function<std::unique_ptr<tuner::Solver>(Storage)> build;
};

/// compute/NAME and fragment/NAME.
std::vector<tuner::Variant> variants(const Family& family, const gl::Capabilities& caps);

}  // namespace glconv::per_pixel
