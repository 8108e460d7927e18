#include "viewer/gl/display.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "glconv/error.hpp"
#include "glconv/pixel.hpp"
#include "viewer/resources.hpp"

namespace glconv::viewer {
namespace {

GLuint build_program(const Gl& gl, const std::string& constants) {
  const GLuint program = gl.CreateProgram();
  for (const auto& [stage, text] : {std::pair(GL_VERTEX_SHADER, resources::display_vert()),
                                    std::pair(GL_FRAGMENT_SHADER, resources::display_frag())}) {
    const std::string source = fmt::format("#version 330 core\n{}#line 1\n{}", constants, text);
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

/// A texture of every step-th pixel of an image, from the first on.
struct Cutout {
  std::shared_ptr<const Texture> texture;
  glm::ivec2 first{0};
  int step = 1;
  /// Whether its values run from black at 0 to white at 1 already.
  bool is_toned = false;
};

double black_of(const Tone& tone) { return tone.two_color ? 0 : tone.low; }

/// Applies the scale in doubles.
Image toned(ImageView samples, const Drawing& drawing) {
  constexpr double far_off_scale = 1e30;
  const double black = black_of(drawing.tone);
  const int channels =
      drawing.opaque > 0 && !drawing.look.channel ? drawing.format.color_channels() : samples.channels();
  Image values = convert(samples, PixelType::f64);
  for (int y = 0; y < values.height(); ++y) {
    auto* row = values.view().row<double>(y);
    for (int i = 0; i < values.width() * values.channels(); ++i) {
      if (i % values.channels() < channels && std::isfinite(row[i]))
        row[i] = std::clamp((row[i] - black) / (drawing.tone.high - black), -far_off_scale, far_off_scale);
    }
  }
  return values;
}

/// What the pane shows of an image, with one to four samples a side for each pixel of the screen.
Cutout cut_out(const Gl& gl, const Drawing& drawing, int taps) {
  const Camera& camera = drawing.camera;
  const int step = std::max(static_cast<int>(1 / (camera.zoom * (taps > 2 ? 2 : 1))), 1);
  const auto sample_at = [&](Point screen, int margin) {
    const Point point =
        camera.to_image(drawing.pane.frame, screen) - Point(drawing.origin) + 1.0 * margin * step;
    return glm::ivec2(std::clamp(point.x, 0.0, drawing.size.width - 1.0),
                      std::clamp(point.y, 0.0, drawing.size.height - 1.0)) /
           step;
  };
  const glm::ivec2 first = sample_at(drawing.pane.clip.min, -4);
  const glm::ivec2 count = sample_at(drawing.pane.clip.max, 4) - first + 1;
  const ImageView all = some_channels(
      *drawing.pixels, drawing.look.channel.value_or(0) / Texture::most_channels * Texture::most_channels);
  const Strides strides = all.strides();
  const ImageView samples(all.address(first.x * step, first.y * step), {count.x, count.y}, all.format(),
                          {strides.row * step, strides.pixel * step, strides.channel});
  // The shader divides by alpha before it applies the scale.
  if (is_beyond_floats(drawing.tone) && !drawing.format.premultiplied)
    return {std::make_shared<Texture>(gl, toned(samples, drawing)), first * step, step, true};
  return {std::make_shared<Texture>(gl, samples), first * step, step};
}

}  // namespace

Display::Display(const Gl& gl) : gl_(gl) {
  gl.GenVertexArrays(1, &no_vertices_);
  gl.GenFramebuffers(1, &framebuffer_);
}

Display::~Display() {
  for (const auto& [constants, program] : programs_) gl_.DeleteProgram(program);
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

void Display::set_colors(GLuint program, const Drawing& drawing, const Tone& tone) const {
  const Look& look = drawing.look;
  const auto at = [&](const char* name) { return gl_.GetUniformLocation(program, name); };
  const double black = black_of(tone);
  gl_.Uniform2f(at("tone"), 1 / (tone.high - black), -black / (tone.high - black));
  gl_.UniformMatrix4fv(at("channels"), 1, GL_FALSE, channel_matrix(drawing, look.channel)[0].data());
  gl_.Uniform1f(at("opaque"), drawing.opaque);
  gl_.Uniform1i(at("premultiplied"), drawing.format.premultiplied);
  gl_.Uniform3fv(at("stops"), two_color_stops.size(), two_color_stops[0].data());
  if (const auto palette = palette_of(look.map))
    gl_.Uniform3fv(at("palette"), palette->size(), palette->front().data());
}

GLuint Display::program_for(const Drawing& drawing, int taps) {
  const Look& look = drawing.look;
  const std::string constants = fmt::format(
      "#define SUBTRACT {:d}\n#define ALPHA {:d}\n#define STRETCH {}\n#define TWO_COLOR {:d}\n"
      "#define PALETTE {:d}\n#define TAPS {}\n#define GRID {:d}\n",
      drawing.subtrahend != nullptr, drawing.opaque > 0 && !look.channel, static_cast<int>(look.stretch),
      drawing.tone.two_color, palette_of(look.map).has_value(), taps <= 2 ? std::to_string(taps) : "taps",
      drawing.camera.zoom > 12);
  GLuint& program = programs_[constants];
  if (program == 0) program = build_program(gl_, constants);
  return program;
}

void Display::draw(const Drawing& drawing, int taps) {
  const Camera& camera = drawing.camera;
  const Pane& pane = drawing.pane;
  const Point origin = drawing.origin;
  const Point size(drawing.size.width, drawing.size.height);
  const auto on_screen = [&](Point image) {
    const Point point = camera.to_screen(pane.frame, image);
    return glm::ivec2(std::lround(std::clamp(point.x, pane.clip.min.x, pane.clip.max.x)),
                      std::lround(std::clamp(point.y, pane.clip.min.y, pane.clip.max.y)));
  };
  const glm::ivec2 min = on_screen(origin);
  const glm::ivec2 max = on_screen(origin + size);
  gl_.Viewport(min.x, frame_.window.height - max.y, max.x - min.x, max.y - min.y);

  if (min.x >= max.x || min.y >= max.y) return;
  const Cutout part = drawing.image ? Cutout{drawing.image} : cut_out(gl_, drawing, taps);
  if (part.step > 1 && taps <= 2) taps = 1;

  const GLuint program = program_for(drawing, taps);
  const auto at = [&](const char* name) { return gl_.GetUniformLocation(program, name); };
  const Texture& subtrahend = drawing.subtrahend != nullptr ? *drawing.subtrahend : *part.texture;
  gl_.UseProgram(program);
  gl_.ActiveTexture(GL_TEXTURE1);
  gl_.BindTexture(GL_TEXTURE_2D, subtrahend.name());
  gl_.ActiveTexture(GL_TEXTURE0);
  gl_.BindTexture(GL_TEXTURE_2D, part.texture->name());
  gl_.Uniform1i(at("subtrahend"), 1);
  gl_.Uniform2f(at("units"), part.texture->unit(), subtrahend.unit());
  gl_.Uniform2f(at("subtrahend_shift"), origin.x, origin.y);

  const Point corner =
      (camera.to_image(pane.frame, Point(0, frame_.window.height)) - origin - Point(part.first)) /
      (1.0 * part.step);
  gl_.Uniform2f(at("corner"), corner.x, corner.y);
  gl_.Uniform1f(at("zoom"), camera.zoom * part.step);
  gl_.Uniform1i(at("taps"), taps);
  gl_.Uniform1f(at("checker"), frame_.checker);
  set_colors(program, drawing, part.is_toned ? Tone() : drawing.tone);
  gl_.BindVertexArray(no_vertices_);
  gl_.DrawArrays(GL_TRIANGLES, 0, 3);
}

}  // namespace glconv::viewer
