#pragma once

#include <map>

#include "viewer/gl/texture.hpp"
#include "viewer/model/tone.hpp"
#include "viewer/model/view_state.hpp"

namespace glconv::viewer {

/// One image as it is to be drawn.
struct Drawing {
  std::shared_ptr<const Texture> image;
  /// For an image that has no texture.
  std::shared_ptr<const Image> pixels;
  Size size;
  /// Taken from the image first, if there is one.
  std::shared_ptr<const Texture> subtrahend;
  /// Where the image's first pixel lies in the original.
  glm::ivec2 origin{0};
  /// Of the whole image, of which the texture holds at most four channels.
  Format format;
  Tone tone;
  /// The alpha that means opaque, or 0 to ignore alpha.
  double opaque = 0;
  Look look;
  Camera camera;
  Pane pane;

  bool operator==(const Drawing&) const = default;
};

/// Draws images into the window, all with one shader. It keeps what it drew, and draws again only what
/// changed.
class Display {
 public:
  explicit Display(const Gl& gl);
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;
  ~Display();

  struct Frame {
    Size window;
    Box canvas;
    /// The colours of the canvas and of the rest of the window.
    Rgb ground;
    Rgb surround;
    /// The side of the squares behind alpha.
    float checker = 8;

    bool operator==(const Frame&) const = default;
  };
  /// Paints the whole window. An image that is shrunk gets at most `most_taps` samples a side for each pixel.
  void show(const Frame& frame, const std::vector<Drawing>& drawings, int most_taps);

 private:
  struct Drawn {
    Drawing drawing;
    int taps = 0;
  };
  void start_afresh(const Frame& frame);
  void fill(const Box& box, const Rgb& color) const;
  GLuint program_for(const Drawing& drawing, int taps);
  void draw(const Drawing& drawing, int taps);
  void set_colors(GLuint program, const Drawing& drawing, const Tone& tone) const;

  const Gl& gl_;
  /// By the constants that they were compiled with.
  std::map<std::string, GLuint> programs_;
  GLuint no_vertices_ = 0;
  GLuint framebuffer_ = 0;
  std::optional<Texture> kept_;
  Frame frame_{};
  std::vector<Drawn> drawn_;
};

}  // namespace glconv::viewer
