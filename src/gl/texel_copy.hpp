#pragma once

#include <map>

#include "gl/foreign_texture.hpp"
#include "gl/program.hpp"

namespace glconv::gl {

/// Moves pixels out of callers' textures and into them with shaders, which turn, scale and rearrange them on
/// the way. One program serves all orientations, and many formats.
class TexelCopier {
 public:
  explicit TexelCopier(Context& context) : context_(context) {}

  /// False if GL's own transfers give the same.
  static bool is_needed(const TextureView& view, bool written);
  /// Whether the other side of a copy may lie there.
  bool reaches(const Surface& own, bool written) const;

  void read(const TextureView& from, const Surface& to);
  void write(const Surface& from, const TextureView& to);

 private:
  /// Whether it writes, the other side's storage and format, the target or the rounding, and the sampler's
  /// kind.
  using Key = std::tuple<bool, Storage, PixelType, int, GLenum, std::string_view>;

  Program& program(const Key& key, FunctionRef<shader::Source()> source);
  GLuint nearest_sampler();

  Context& context_;
  std::map<Key, std::shared_ptr<Program>> programs_;
  Object sampler_;
};

}  // namespace glconv::gl
