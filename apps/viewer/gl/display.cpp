#include "viewer/gl/display.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "glconv/error.hpp"
#include "viewer/resources.hpp"

namespace glconv::viewer {
namespace {

GLuint build_program(const Gl& gl, bool subtract) {
  const GLuint program = gl.CreateProgram();
  for (const auto& [stage, text] : {std::pair(GL_VERTEX_SHADER, resources::display_vert()),
                                    std::pair(GL_FRAGMENT_SHADER, resources::display_frag())}) {
    const std::string source =
        fmt::format("#version 330 core\n#define SUBTRACT {:d}\n#line 1\n{}", subtract, text);
    const char* start = source.c_str();
    const GLuint shader = gl.CreateShader(stage);
    gl.ShaderSource(shader, 1, &start, nullptr);
    gl.CompileShader(shader);
    gl.AttachShader(program, shader);
    gl.DeleteShader(shader);
  }
  gl.LinkProgram(program);
  GLint linked = GL_FALSE;
  gl.GetProgramiv(program, GL_LINK_STATUS, &linked);
  if (linked == GL_TRUE) return program;
  std::array<char, 512> log{};
  gl.GetProgramInfoLog(program, log.size(), nullptr, log.data());
  throw Error(fmt::format("the driver refused the window's shader: {}", log.data()));
}

/// One column for each channel of the texture, which says what it adds to red, green, blue and alpha.
using ChannelMatrix = std::array<std::array<float, 4>, 4>;

ChannelMatrix channel_matrix(const Drawing& drawing, std::optional<int> channel) {
  constexpr std::array<float, 4> grey = {1, 1, 1, 0};
  ChannelMatrix columns{};
  if (channel) {
    columns.at(*channel % Texture::most_channels) = grey;
    return columns;
  }
  const int colors = drawing.format.color_channels();
  for (int c = 0; c < std::min(colors, 3); ++c) columns[c][c] = 1;
  if (colors == 1) columns[0] = grey;
  if (drawing.opaque > 0) columns.at(colors)[3] = 1;
  return columns;
}

}  // namespace

Display::Display(const Gl& gl)
    : gl_(gl), plain_(build_program(gl, false)), subtracting_(build_program(gl, true)) {
  gl.GenVertexArrays(1, &no_vertices_);
  gl.GenFramebuffers(1, &framebuffer_);
}

Display::~Display() {
  gl_.DeleteProgram(plain_);
  gl_.DeleteProgram(subtracting_);
  gl_.DeleteVertexArrays(1, &no_vertices_);
  gl_.DeleteFramebuffers(1, &framebuffer_);
}

void Display::show(const Frame& frame, const std::vector<Drawing>& drawings, int most_taps) {
  gl_.BindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  if (frame != frame_ || drawings.size() != drawn_.size()) start_afresh(frame);
  drawn_.resize(drawings.size());
  for (std::size_t i = 0; i < drawings.size(); ++i) {
    if (drawings[i].pane != drawn_[i].drawing.pane) fill(drawn_[i].drawing.pane.clip, frame.ground);
  }
  for (std::size_t i = 0; i < drawings.size(); ++i) {
    const double zoom = drawings[i].camera.zoom;
    const int taps = zoom >= 1 ? 1 : std::min(most_taps, static_cast<int>(std::ceil(2 / zoom)));
    if (drawings[i] == drawn_[i].drawing && taps <= drawn_[i].taps) continue;
    fill(drawings[i].pane.clip, frame.ground);
    draw(drawings[i], taps);
    drawn_[i] = {drawings[i], taps};
  }
  const int width = frame.window.width;
  const int height = frame.window.height;
  gl_.BindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
  gl_.BlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  gl_.BindFramebuffer(GL_FRAMEBUFFER, 0);
}

void Display::start_afresh(const Frame& frame) {
  if (frame.window != frame_.window) {
    kept_.emplace(gl_, frame.window, Format{PixelType::u8, 4});
    gl_.FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, kept_->name(), 0);
  }
  frame_ = frame;
  drawn_.clear();
  fill({Point(0), Point(frame.window.width, frame.window.height)}, frame.surround);
  fill(frame.canvas, frame.ground);
}

void Display::fill(const Box& box, const Rgb& color) const {
  const glm::ivec2 size = box.size();
  gl_.Enable(GL_SCISSOR_TEST);
  gl_.Scissor(static_cast<int>(box.min.x), frame_.window.height - static_cast<int>(box.max.y), size.x,
              size.y);
  gl_.ClearColor(color[0], color[1], color[2], 1);
  gl_.Clear(GL_COLOR_BUFFER_BIT);
  gl_.Disable(GL_SCISSOR_TEST);
}

void Display::set_colors(GLuint program, const Drawing& drawing) const {
  const Look& look = drawing.look;
  const auto at = [&](const char* name) { return gl_.GetUniformLocation(program, name); };
  const Tone& tone = drawing.tone;
  const double black = tone.two_color ? 0 : tone.low;
  gl_.Uniform2f(at("tone"), 1 / (tone.high - black), -black / (tone.high - black));
  gl_.UniformMatrix4fv(at("channels"), 1, GL_FALSE, channel_matrix(drawing, look.channel)[0].data());
  gl_.Uniform1f(at("opaque"), look.channel ? 0 : drawing.opaque);
  gl_.Uniform1i(at("premultiplied"), drawing.format.premultiplied);
  gl_.Uniform1i(at("gamma"), look.gamma);
  gl_.Uniform1i(at("two_color"), tone.two_color);
  gl_.Uniform3fv(at("stops"), two_color_stops.size(), two_color_stops[0].data());
}

void Display::draw(const Drawing& drawing, int taps) const {
  const Camera& camera = drawing.camera;
  const Pane& pane = drawing.pane;
  const Point origin = drawing.origin;
  const Point size(drawing.image->size().width, drawing.image->size().height);
  const auto on_screen = [&](Point image) {
    const Point point = camera.to_screen(pane.frame, image);
    return glm::ivec2(std::lround(std::clamp(point.x, pane.clip.min.x, pane.clip.max.x)),
                      std::lround(std::clamp(point.y, pane.clip.min.y, pane.clip.max.y)));
  };
  const glm::ivec2 min = on_screen(origin);
  const glm::ivec2 max = on_screen(origin + size);
  gl_.Viewport(min.x, frame_.window.height - max.y, max.x - min.x, max.y - min.y);

  const GLuint program = drawing.subtrahend != nullptr ? subtracting_ : plain_;
  const auto at = [&](const char* name) { return gl_.GetUniformLocation(program, name); };
  const Texture& subtrahend = drawing.subtrahend != nullptr ? *drawing.subtrahend : *drawing.image;
  gl_.UseProgram(program);
  gl_.ActiveTexture(GL_TEXTURE1);
  gl_.BindTexture(GL_TEXTURE_2D, subtrahend.name());
  gl_.ActiveTexture(GL_TEXTURE0);
  gl_.BindTexture(GL_TEXTURE_2D, drawing.image->name());
  gl_.Uniform1i(at("subtrahend"), 1);
  gl_.Uniform2f(at("units"), drawing.image->unit(), subtrahend.unit());
  gl_.Uniform2f(at("subtrahend_shift"), origin.x, origin.y);

  const Point corner = camera.to_image(pane.frame, Point(0, frame_.window.height)) - origin;
  gl_.Uniform2f(at("corner"), corner.x, corner.y);
  gl_.Uniform1f(at("zoom"), camera.zoom);
  gl_.Uniform1i(at("taps"), taps);
  gl_.Uniform1f(at("checker"), frame_.checker);
  set_colors(program, drawing);
  gl_.BindVertexArray(no_vertices_);
  gl_.DrawArrays(GL_TRIANGLES, 0, 3);
}

}  // namespace glconv::viewer
