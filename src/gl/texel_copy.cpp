#include "gl/texel_copy.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "gl/cost.hpp"
#include "gl/per_pixel.hpp"

namespace glconv::gl {
namespace {

using Kind = ForeignTexture::Kind;

constexpr int drawn_slot = -4;

/// Binds a texture, and puts aside those of its settings that would change what a shader sees of it.
class PlainSettings {
 public:
  PlainSettings(const GladGLContext& api, const ForeignTexture& texture)
      : api_(api), target_(texture.target), name_(texture.name) {
    api.BindTexture(target_, name_);
    set(GL_TEXTURE_BASE_LEVEL, 0);
    for (int channel = 0; channel < 4; ++channel) set(GL_TEXTURE_SWIZZLE_R + channel, GL_RED + channel);
    if (texture.is_depth && api.VERSION_4_3 != 0) set(GL_DEPTH_STENCIL_TEXTURE_MODE, GL_DEPTH_COMPONENT);
  }
  PlainSettings(const PlainSettings&) = delete;
  PlainSettings& operator=(const PlainSettings&) = delete;
  ~PlainSettings() {
    api_.BindTexture(target_, name_);
    for (const auto& [setting, value] : changed_) api_.TexParameteri(target_, setting, value);
  }

 private:
  void set(GLenum setting, GLint plain) {
    GLint value = plain;
    api_.GetTexParameteriv(target_, setting, &value);
    if (value == plain) return;
    changed_.emplace_back(setting, value);
    api_.TexParameteri(target_, setting, plain);
  }

  const GladGLContext& api_;
  GLenum target_;
  GLuint name_;
  std::vector<std::pair<GLenum, GLint>> changed_;
};

/// Pixel (x, y) of a view is the texel origin + x * across + y * down.
struct Turn {
  explicit Turn(const TextureView& view) {
    if (view.foreign->orientation == Orientation::transposed) std::swap(across, down);
    if (view.foreign->orientation == Orientation::bottom_up) {
      origin.y = view.foreign->size.height - 1;
      down.y = -1;
    }
    origin = texel(view.x, view.y);
    const glm::ivec2 last = texel(view.size.width - 1, view.size.height - 1);
    texels = {std::min(origin.x, last.x), std::min(origin.y, last.y), std::abs(last.x - origin.x) + 1,
              std::abs(last.y - origin.y) + 1};
  }

  glm::ivec2 texel(int x, int y) const { return origin + x * across + y * down; }
  void tell(Launch& launch) const {
    launch.set("origin", origin);
    launch.set("across", across);
    launch.set("down", down);
  }

  glm::ivec2 origin{0, 0};
  glm::ivec2 across{1, 0};
  glm::ivec2 down{0, 1};
  Rect texels;
};

/// Of GLSL's samplers and vectors for it.
std::string_view prefix_for(const ForeignTexture& texture) {
  return texture.kind == Kind::signed_integer ? "i" : texture.kind == Kind::unsigned_integer ? "u" : "";
}

/// What the view calls a texel of 1.
double unit_of(const TextureView& view) {
  return is_integer(view.format.type) ? highest_value(view.format.type) : 1;
}

bool second_is_alpha(const TextureView& view) {
  return view.format.channels == 2 &&
         (view.foreign->is_luminance || (view.format.alpha && view.foreign->colors() != 2));
}

shader::Source reading_shader(const ForeignTexture& texture, Storage storage, Format format) {
  per_pixel::Text text(storage, PixelType::f32, format);
  text.code().define_flag("RECTANGLE", texture.target == GL_TEXTURE_RECTANGLE);
  text.code().append(shader::embedded("texels/read.glsl", {{"i", prefix_for(texture)}}));
  return text.source();
}

enum class Rounding : std::uint8_t { none, halves, levels, srgb_levels };

Rounding rounding_for(const TextureView& view) {
  const ForeignTexture& texture = *view.foreign;
  if (texture.kind == Kind::real)
    return texture.stored_type() == PixelType::f16 ? Rounding::halves : Rounding::none;
  return texture.is_srgb() && view.format.type != PixelType::u8 ? Rounding::srgb_levels : Rounding::levels;
}

shader::Source writing_shader(const ForeignTexture& texture, Rounding rounding, Storage storage,
                              Format format) {
  // Storage blocks need the version of compute shaders.
  shader::Code code = shader::preamble(
      storage == Storage::buffer ? shader::Stage::compute : shader::Stage::fragment, PixelType::f32);
  code.define("CHANNELS", format.channels);
  code.define_flag("HAS_HALVES", rounding == Rounding::halves);
  code.define_flag("HAS_LEVELS", rounding >= Rounding::levels);
  code.define_flag("ENCODES", rounding == Rounding::srgb_levels);
  shader::ImageAccess(code, PixelType::f32).readable({"source", 1, storage, format});
  code.append(shader::embedded("access/round_to_half.glsl") + shader::embedded("pixel/encode_srgb.glsl"));
  code.append(shader::embedded("texels/write.frag", {{"i", prefix_for(texture)}}));
  return {shader::Stage::fragment, code.text()};
}

/// GL leaves its own rounding open, so the shader hands it values that need none.
void tell_levels(Launch& launch, const ForeignTexture& texture) {
  const bool is_signed = texture.kind == Kind::signed_normalized || texture.kind == Kind::signed_integer;
  std::array<double, 4> low{};
  std::array<double, 4> high{};
  std::array<double, 4> steps{};
  for (int channel = 0; channel < 4; ++channel) {
    const double top = std::ldexp(1, std::max(texture.bits[channel], 2) - (is_signed ? 1 : 0)) - 1;
    high[channel] = texture.holds_integers() ? top : 1;
    low[channel] = !is_signed ? 0 : texture.holds_integers() ? -top - 1 : -1;
    steps[channel] = texture.holds_integers() ? 1 : top;
  }
  launch.set("low", low, PixelType::f32);
  launch.set("high", high, PixelType::f32);
  launch.set("steps", steps, PixelType::f32);
}

}  // namespace

bool TexelCopier::is_needed(const TextureView& view, bool written) {
  if (view.foreign == nullptr) return false;
  const ForeignTexture& texture = *view.foreign;
  if (texture.orientation != Orientation::top_down || texture.is_luminance ||
      texture.stored_type() != view.format.type)
    return true;
  // A shader would round large integers, and decode sRGB.
  if (texture.holds_integers() || (texture.is_srgb() && !written)) return false;
  const bool spreads =
      written && view.format.color_channels() == 1 && texture.channels() > view.format.channels;
  // Drivers need not read from three channels as from a framebuffer.
  return spreads || second_is_alpha(view) || (texture.channels() == 3 && !written);
}

bool TexelCopier::reaches(const Surface& own, bool written) const {
  if (own.storage() == Storage::texture) return own.texture().foreign == nullptr;
  return own.storage() == Storage::buffer && context_.native_storage() == Storage::buffer &&
         (!written || own.buffer().owns_padding);
}

Program& TexelCopier::program(const Key& key, FunctionRef<shader::Source()> source) {
  std::shared_ptr<Program>& known = programs_[key];
  if (!known) known = context_.programs().get(source());
  return *known;
}

/// Under it a texture is complete without mipmaps, and depths are not compared.
GLuint TexelCopier::nearest_sampler() {
  if (sampler_.name() == 0) {
    sampler_ = Object(context_, ObjectKind::sampler);
    for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
      context_.api().SamplerParameteri(sampler_.name(), filter, GL_NEAREST);
    for (const GLenum wrap : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
      context_.api().SamplerParameteri(sampler_.name(), wrap, GL_CLAMP_TO_EDGE);
  }
  return sampler_.name();
}

void TexelCopier::read(const TextureView& from, const Surface& to) {
  const ForeignTexture& texture = *from.foreign;
  const GladGLContext& api = context_.api();
  const Format format = to.format();
  Launch launch(context_, program({false, to.storage(), format.type, format.channels, texture.target,
                                   prefix_for(texture)},
                                  [&] { return reading_shader(texture, to.storage(), format); }));
  const PlainSettings plain(api, texture);
  api.BindSampler(0, nearest_sampler());
  Turn(from).tell(launch);
  launch.set("unit", std::array{unit_of(from)}, PixelType::f32);
  launch.set("second_is_alpha", second_is_alpha(from) ? 1 : 0);
  per_pixel::run(launch, to, 1);
  api.BindSampler(0, 0);
}

void TexelCopier::write(const Surface& from, const TextureView& to) {
  const ForeignTexture& texture = *to.foreign;
  if (texture.is_depth || texture.is_compressed)
    fail<InvalidArgument>("{} can only be read; write to one such as GL_R32F or GL_RGBA8",
                          texture.description());
  const GladGLContext& api = context_.api();
  const PlainSettings plain(api, texture);
  Turn turn(to);
  const Rect texels = turn.texels;
  TextureView drawn{texture.name, texels.size(), to.format, texels.x, texels.y, &texture};
  // What drivers need not draw to, they still copy to.
  const bool is_direct = texture.holds_integers() ||
                         (!texture.is_luminance && context_.try_to_attach(texture.name, texture.target));
  if (!is_direct) {
    drawn = context_.scratch(drawn_slot, Storage::texture, texels.size(), {PixelType::f32, 4}).texture();
    turn.origin -= glm::ivec2(texels.x, texels.y);
  }

  const Format format = from.format();
  const Rounding rounding = rounding_for(to);
  Launch launch(context_, program({true, from.storage(), format.type, format.channels,
                                   static_cast<GLenum>(rounding), prefix_for(texture)},
                                  [&] { return writing_shader(texture, rounding, from.storage(), format); }));
  launch.image("source", 1, from);
  const bool is_texture = from.storage() == Storage::texture;
  launch.set("corner", is_texture ? glm::ivec2(from.texture().x, from.texture().y) : glm::ivec2(0));
  turn.tell(launch);
  launch.set("per_unit", std::array{1 / unit_of(to)}, PixelType::f32);
  launch.set("second_is_alpha", second_is_alpha(to) ? 1 : 0);
  tell_levels(launch, texture);
  launch.draw(drawn, watchdog_load({.loads = 1}, PixelType::f32));
  // The next shader may write to what this one reads.
  if (!is_texture) api.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
  if (is_direct) return;
  context_.attach(drawn.texture);
  api.BindTexture(texture.target, texture.name);
  api.CopyTexSubImage2D(texture.target, 0, texels.x, texels.y, 0, 0, texels.width, texels.height);
  context_.attach(0);
  context_.check("writing to a texture");
}

}  // namespace glconv::gl
