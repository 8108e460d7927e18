#include "screen.hpp"

#include <array>
#include <cmath>

#include "api/device_image.hpp"

namespace glconv::octave {
namespace {

/// As WindowKind numbers them.
constexpr double onscreen_kind = 1;
constexpr double texture_kind = -1;

Values screen(const char* command, Values arguments, int results = 0) {
  arguments.insert(arguments.begin(), text(command));
  return call_function("Screen", arguments, results);
}

Value nowhere() { return row(std::array{-30002.0, -30002.0, -30001.0, -30001.0}); }

void require_open(const Value& handle, double kind) {
  const char* what = kind == onscreen_kind ? "onscreen window" : "texture or offscreen window";
  const double index = handle.number(fmt::format("the {}", what));
  if (!(index >= 0 && index < INT32_MAX) || index != std::rint(index) ||
      screen("WindowKind", {number(index)}, 1).front().number("its kind") != kind)
    fail<InvalidArgument>("{} is no open {}", index, what);
}

/// Makes its context current. Screen has no call for just that.
void make_current(const Value& window) {
  screen("glPushMatrix", {window});
  screen("glPopMatrix", {window});
}

Size size_of(const Value& texture) {
  const std::vector<double> rect = screen("Rect", {texture}, 1).front().numbers("its rectangle");
  return {static_cast<int>(rect[2] - rect[0]), static_cast<int>(rect[3] - rect[1])};
}

}  // namespace

Screen::Screen(const Value& window) : window_(window.numeric("the window").as("double")) {
  require_open(window_, onscreen_kind);
  if (screen("GetOpenGLDrawMode", {}, 2).back().number("the draw mode") != 0)
    fail<InvalidArgument>("Screen's textures cannot be filtered before Screen('EndOpenGL')");
  make_current(window_);
  device_ = Device::adopt_current_context();
}

/// On another screen, GL's number for it would be taken for that of some other texture.
Value Screen::checked(const Value& texture) const {
  require_open(texture, texture_kind);
  const Value handle = texture.as("double");
  const auto display_of = [](const Value& one) {
    return screen("WindowScreenNumber", {one}, 1).front().number("its screen");
  };
  if (display_of(handle) != display_of(window_))
    fail<InvalidArgument>("the texture belongs to a window on another screen");
  return handle;
}

Screen::Texture Screen::examine(const Value& texture) const {
  make_current(window_);
  const Values found = screen("GetOpenGLTexture", {window_, texture, number(0), number(0)}, 4);
  Texture facts{
      static_cast<unsigned>(found[0].number("its name")), found[1].number("its target") == GL_TEXTURE_2D, {}};
  if (facts.name == 0)
    fail<InvalidArgument>("a procedural texture has no pixels; draw it into an offscreen window");
  // Screen maps the top left corner to a row above 0 only if it is stored from the bottom.
  const bool is_upright = found[3].number("its corner") > 0;
  if (is_upright && is_multisampled(texture, facts.name))
    fail<Unsupported>(
        "the offscreen window is multisampled; copy it to a plain one with Screen('CopyWindow')");
  const Size shown = size_of(texture);
  const Size stored = device().wrap_texture(facts.name).size();
  const bool fits_turned = stored == Size{shown.height, shown.width};
  if (is_upright) {
    if (stored == shown) facts.orientation = Orientation::bottom_up;
  } else if (stored == shown || fits_turned) {
    const bool is_turned = fits_turned && (stored != shown || is_transposed(texture));
    facts.orientation = is_turned ? Orientation::transposed : Orientation::top_down;
  }
  return facts;
}

/// Screen then gives the number of a renderbuffer, which a texture may have too.
bool Screen::is_multisampled(const Value& texture, unsigned name) const {
  const GladGLContext& api = device().state().context()->api();
  if (api.IsRenderbuffer(name) == GL_FALSE) return false;
  GLint bound = 0;
  GLint samples = 0;
  api.GetIntegerv(GL_RENDERBUFFER_BINDING, &bound);
  api.BindRenderbuffer(GL_RENDERBUFFER, name);
  api.GetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_SAMPLES, &samples);
  api.BindRenderbuffer(GL_RENDERBUFFER, bound);
  if (samples == 0) return false;
  // This binds its framebuffer, but gives no count of samples.
  screen("GetWindowInfo", {texture}, 1);
  api.GetIntegerv(GL_SAMPLES, &samples);
  make_current(window_);
  return samples > 0;
}

/// Screen describes a square matrix and a square movie frame alike. But it draws them with different texture
/// coordinates, and GL keeps the last of those.
bool Screen::is_transposed(const Value& square_texture) const {
  constexpr GLenum current_texture_coordinates = 0x0B03;
  constexpr double far_down = 1e5;
  screen("DrawTexture",
         {window_, square_texture, row(std::array{0.0, far_down, 1.0, far_down + 1}), nowhere()});
  gl::Context& context = *device().state().context();
  std::array<float, 4> last{};
  context.run([&] { context.api().GetFloatv(current_texture_coordinates, last.data()); });
  const auto [least, most] = std::minmax({std::abs(last[0]), std::abs(last[1])});
  if (!(most > 1 && most > least * far_down / 10))
    fail<Unsupported>(
        "this Screen does not show how a square texture is stored; make it with textureOrientation 1");
  return most == std::abs(last[0]);
}

/// Screen turns whatever it draws into to upright RGBA, as TransformTexture does, and will renew its mipmaps.
Screen::Texture Screen::made_upright(const Value& texture) const {
  screen("FillRect", {texture, number(0), nowhere()});
  const Texture facts = examine(texture);
  if (!facts.orientation)
    fail<Unsupported>("the texture is stored in a special way; draw it into an offscreen window first");
  return facts;
}

DeviceImage Screen::source(const Value& texture, int channels, bool alpha) const {
  const Value handle = checked(texture);
  Texture facts = examine(handle);
  if (!facts.orientation) facts = made_upright(handle);
  // 8-bit colour is always stored as RGBA. Screen knows what it was made from, until it is drawn into.
  DeviceImage whole = device().wrap_texture(facts.name, *facts.orientation, channels, alpha);
  const gl::ForeignTexture& stored = *whole.state().surface().texture().foreign;
  if (channels != 0 || facts.orientation != Orientation::transposed || stored.internal_format != GL_RGBA8)
    return whole;
  const int made_from = static_cast<int>(screen("PixelSize", {handle}, 1).front().number("its depth")) / 8;
  return device().wrap_texture(facts.name, Orientation::transposed, std::clamp(made_from, 1, 4), alpha);
}

DeviceImage Screen::target(const Value& texture) const {
  const Value handle = checked(texture);
  Texture facts = examine(handle);
  if (facts.orientation != Orientation::bottom_up || facts.may_have_mipmaps) facts = made_upright(handle);
  return device().wrap_texture(facts.name, *facts.orientation);
}

Value Screen::open_offscreen(Size size, PixelType type) const {
  if (type != PixelType::u8 && type != PixelType::f16 && type != PixelType::f32)
    fail<InvalidArgument>("the OutputClass of a texture is 'uint8', 'half' or 'single'");
  if (std::max(size.width, size.height) > device().info().limits.texture_size)
    fail<Unsupported>("the result is {}, which is beyond the device's textures", to_string(size));
  const Value rect = row(std::array{0.0, 0.0, 1.0 * size.width, 1.0 * size.height});
  return screen("OpenOffscreenWindow", {window_, number(0), rect, number(32.0 * glconv::size_of(type))}, 1)
      .front();
}

void Screen::close(const Value& texture) { screen("Close", {texture}); }

}  // namespace glconv::octave
