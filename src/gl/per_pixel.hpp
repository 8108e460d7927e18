#pragma once

#include "gl/cost.hpp"
#include "gl/launch.hpp"
#include "shader/image_access.hpp"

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

gl::Work work_of(double loads);

}  // namespace glconv::per_pixel
