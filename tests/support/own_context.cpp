#include "support/own_context.hpp"

#include <doctest/doctest.h>

#include <array>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include "gl/egl.hpp"

namespace glconv::test {

OwnContext::OwnContext(Profile profile) : GladGLContext{} {
  const bool es = profile == Profile::es;
  display_ = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, gl::egl_devices().front().handle, nullptr);
  REQUIRE(eglInitialize(display_, nullptr, nullptr) == EGL_TRUE);
  eglBindAPI(es ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
  const std::array attributes = {EGL_CONTEXT_MAJOR_VERSION,
                                 3,
                                 EGL_CONTEXT_MINOR_VERSION,
                                 es ? 0 : 3,
                                 es ? EGL_NONE : EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                 profile == Profile::core ? EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT
                                                          : EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT,
                                 EGL_NONE};
  context_ = eglCreateContext(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes.data());
  REQUIRE(eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_TRUE);
  REQUIRE(gladLoadGLContext(this, load) != 0);
}

OwnContext::~OwnContext() {
  // In Zink 22.3 freed buffers still point into their context, and any later allocation may look there.
  const bool must_stay =
      std::string_view(reinterpret_cast<const char*>(GetString(GL_RENDERER))).starts_with("zink");
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  if (!must_stay) eglDestroyContext(display_, context_);
}

Device::GlFunction OwnContext::load(const char* name) { return eglGetProcAddress(name); }

GLuint OwnContext::texture(GLenum target, GLenum internal, Size size, GLenum type, const void* pixels) const {
  GLuint name = 0;
  GenTextures(1, &name);
  BindTexture(target, name);
  TexImage2D(target, 0, static_cast<GLint>(internal), size.width, size.height, 0, GL_RGBA, type, pixels);
  return name;
}

Image as_rgba(ImageView image) {
  Image rgba(image.size(), {image.type(), 4});
  copy_pixels(image, rgba.view().channel_range(0, image.channels()));
  return rgba;
}

}  // namespace glconv::test
