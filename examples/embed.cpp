// A gaze-contingent display in a program's own GLFW window, with the mouse for an eye tracker. glconv reads
// one of the program's textures and writes another, and no pixel passes through host memory.
//
//   glconv_embed_example [FRAMES]    with a number, it stops after so many frames and reports the contrast
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <vector>

#include <glad/gl.h>
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <glconv/glconv.hpp>

namespace {

constexpr int width = 640;
constexpr int height = 480;

/// A texture, and a framebuffer that is left bound to it.
GLuint make_target(const GladGLContext& gl) {
  GLuint texture = 0;
  gl.GenTextures(1, &texture);
  gl.BindTexture(GL_TEXTURE_2D, texture);
  gl.TexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  GLuint framebuffer = 0;
  gl.GenFramebuffers(1, &framebuffer);
  gl.BindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  gl.FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
  return texture;
}

void draw_stripes(const GladGLContext& gl) {
  gl.Enable(GL_SCISSOR_TEST);
  for (int x = 0; x < width; x += 8) {
    const float level = x % 16 == 0 ? 1 : 0;
    gl.Scissor(x, 0, 8, height);
    gl.ClearColor(level, level, level, 1);
    gl.Clear(GL_COLOR_BUFFER_BIT);
  }
  gl.Disable(GL_SCISSOR_TEST);
}

/// Between the middles of two stripes in the window.
int contrast_near(const GladGLContext& gl, int x, int y) {
  std::vector<GLubyte> row(16);
  gl.BindFramebuffer(GL_READ_FRAMEBUFFER, 0);
  gl.ReadPixels(x / 16 * 16, y, 16, 1, GL_RED, GL_UNSIGNED_BYTE, row.data());
  return std::abs(row[4] - row[12]);
}

void show(GLFWwindow* window, long frames) {
  GladGLContext gl{};
  gladLoadGLContext(&gl, glfwGetProcAddress);
  const GLuint scene_texture = make_target(gl);
  draw_stripes(gl);
  const GLuint shown_texture = make_target(gl);
  gl.BindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);

  const auto device = glconv::Device::adopt_current_context(glfwGetProcAddress);
  const glconv::DeviceImage scene = device.wrap_texture(scene_texture, glconv::Orientation::bottom_up);
  const glconv::DeviceImage shown = device.wrap_texture(shown_texture, glconv::Orientation::bottom_up);
  glconv::LiveGaze gaze({.radius = 40, .slope = 0.05F});
  glconv::Pipeline blur(device);
  blur.then(glconv::steps::gaze_blur(gaze)).prepare(scene, shown);

  for (long frame = 1; glfwWindowShouldClose(window) == GLFW_FALSE; ++frame) {
    double x = width / 2.0;
    double y = height / 2.0;
    if (frames == 0) glfwGetCursorPos(window, &x, &y);
    gaze.look_at(x, y);
    blur(scene, shown);

    int across = 0;
    int down = 0;
    glfwGetFramebufferSize(window, &across, &down);
    gl.BlitFramebuffer(0, 0, width, height, 0, 0, across, down, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    if (frame == frames) {
      std::cout << "contrast at the gaze " << contrast_near(gl, width / 2, height / 2) << ", far from it "
                << contrast_near(gl, 64, 64) << '\n';
      return;
    }
    glfwSwapBuffers(window);
    glfwPollEvents();
  }
}

}  // namespace

int main(int argc, char** argv) {
  glfwSetErrorCallback([](int, const char* cause) { std::cerr << cause << '\n'; });
  if (glfwInit() == GLFW_FALSE) return 1;
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_RESIZABLE, GLFW_FALSE);
  GLFWwindow* window = glfwCreateWindow(width, height, "glconv in a program's own window", nullptr, nullptr);
  if (window == nullptr) return 1;
  glfwMakeContextCurrent(window);
  int status = 0;
  try {
    show(window, argc > 1 ? std::strtol(argv[1], nullptr, 10) : 0);
  } catch (const glconv::Error& error) {
    std::cerr << error.what() << '\n';
    status = 1;
  }
  glfwTerminate();
  return status;
}
