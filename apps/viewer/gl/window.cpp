#include "viewer/gl/window.hpp"

#include <GLFW/glfw3.h>
#include <fmt/core.h>

#include <algorithm>

#include "glconv/error.hpp"

namespace glconv::viewer {
namespace {

std::string last_glfw_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description != nullptr ? description : "no cause given";
}

Size size_for_screen() {
  Size screen{1280, 720};
  if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &screen.width, &screen.height);
  }
  return {std::min(screen.width, std::max(1280, screen.width * 5 / 6)),
          std::min(screen.height, std::max(720, screen.height * 5 / 6))};
}

/// Drivers give the newest version that is compatible with 3.3, so compute shaders are there if they can be.
WindowHandle create_window(Size size, GLFWwindow* sharer) {
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHint(GLFW_VISIBLE, sharer == nullptr ? GLFW_TRUE : GLFW_FALSE);
  // Some drivers end the process at a reset, unless the context asks to be told. GLFW asks where it can.
  glfwWindowHint(GLFW_CONTEXT_ROBUSTNESS, GLFW_LOSE_CONTEXT_ON_RESET);
  WindowHandle window(glfwCreateWindow(size.width, size.height, "glconv", nullptr, sharer),
                      glfwDestroyWindow);
  if (!window) {
    throw Error(
        fmt::format("cannot open an OpenGL 3.3 window ({}); 'glconv filter' needs none", last_glfw_error()));
  }
  return window;
}

}  // namespace

Window::Library::Library() {
  if (glfwInit() == GLFW_FALSE) {
    throw Error(fmt::format("there is no display to open a window on ({}); 'glconv filter' needs none",
                            last_glfw_error()));
  }
}

Window::Library::~Library() { glfwTerminate(); }

Window::Window(std::optional<Size> size) : window_(create_window(size ? *size : size_for_screen(), nullptr)) {
  glfwSetWindowSizeLimits(handle(), least_size.width, least_size.height, GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwMakeContextCurrent(handle());
  glfwSwapInterval(1);
  if (gladLoadGLContext(&gl_, glfwGetProcAddress) == 0)
    throw Error("cannot load the window's OpenGL functions");
}

Size Window::size() const {
  Size size;
  glfwGetFramebufferSize(handle(), &size.width, &size.height);
  return size;
}

float Window::content_scale() const {
  float scale = 1;
  glfwGetWindowContentScale(handle(), &scale, nullptr);
  return scale;
}

void Window::set_title(const std::string& title) {
  if (title == title_) return;
  title_ = title;
  glfwSetWindowTitle(handle(), title.c_str());
}

bool Window::should_close() const { return glfwWindowShouldClose(handle()) == GLFW_TRUE; }
void Window::close() const { glfwSetWindowShouldClose(handle(), GLFW_TRUE); }
void Window::hide() const { glfwHideWindow(handle()); }

Image Window::screenshot() const {
  Image shot(size(), {PixelType::u8, 3});
  gl_.PixelStorei(GL_PACK_ALIGNMENT, 1);
  for (int y = 0; y < shot.height(); ++y) {
    gl_.ReadPixels(0, shot.height() - 1 - y, shot.width(), 1, GL_RGB, GL_UNSIGNED_BYTE, shot.view().row(y));
  }
  return shot;
}

void Window::present() const {
  glfwSwapBuffers(handle());
  gl_.Finish();
  if (gl_.GetGraphicsResetStatus != nullptr && gl_.GetGraphicsResetStatus() != GL_NO_ERROR)
    throw Error("the GPU was reset, and the window is lost");
}

void Window::wait(double most_seconds) {
  most_seconds > 0 ? glfwWaitEventsTimeout(most_seconds) : glfwPollEvents();
}

void Window::wake() { glfwPostEmptyEvent(); }

SideContext::SideContext(const Window& window) : hidden_(create_window({1, 1}, window.handle())) {}

void SideContext::enter() const { glfwMakeContextCurrent(hidden_.get()); }
void SideContext::leave() { glfwMakeContextCurrent(nullptr); }

Device current_device() { return Device::adopt_current_context(glfwGetProcAddress); }

}  // namespace glconv::viewer
