#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "core/surface.hpp"
#include "glconv/convolution.hpp"
#include "shader/source.hpp"

namespace glconv::shader {

/// An image as a shader sees it. Its size is the uniform `NAME_shape`. Pixels are Real4 in the units stored.
struct ImageBinding {
  std::string_view name;
  /// The storage buffer binding, or the texture unit.
  int binding = 0;
  Storage storage = Storage::buffer;
  Format format;
};

/// Writes the GLSL that knows storages, pixel types and borders, so that no variant has to. A quad is four
/// pixels side by side, from a column that is a multiple of four; in a buffer, it is always whole words.
/// Each buffer is one storage block, of which GL guarantees a shader eight.
class ImageAccess {
 public:
  ImageAccess(Code& code, PixelType arithmetic) : code_(code), arithmetic_(arithmetic) {}

  /// Real4 NAME_read(int x, int y). Other readable images may be the same one.
  void readable(const ImageBinding& image);
  /// That, and for buffers NAME_read_quad(int x, int y, out Real4 a, b, c, d). Unless it `may_alias`, no
  /// other image of the shader may be the same one.
  void readable_in_quads(const ImageBinding& image, bool may_alias = false);
  /// The name of `int (int index, int count)`, which gives the index that the border shows, or -1.
  std::string border_rule(BorderMode border);
  /// For a readable image: NAME_column(x) and NAME_row(y), which give the place that the border repeats
  /// there, or -1 for the uniform NAME_outside; and NAME_at(column, row), which reads such a place.
  /// Pixels that are read in this way, but not NAME_outside, go through the function `adjust`, if one is
  /// named.
  void bordered(const ImageBinding& image, BorderMode border, std::string_view adjust = {});
  /// For buffers NAME_write_quad(int x, int y, Real4 a, b, c, d), and for the fragment's target
  /// NAME_write(Real4). Both round half to even and saturate.
  void writable(const ImageBinding& image);

  /// One of the values that are packed in an array of words, as a Real.
  std::string decoded(PixelType type, std::string_view words, int index);
  /// One word of packed values, given each value's expression by its index.
  std::string encoded(PixelType type, int word, const std::function<std::string(int)>& value);

 private:
  void include_rounding(PixelType type);
  void include_once(const std::string& file);
  void readable_buffer(const ImageBinding& image, int per_block, std::string_view qualifiers);
  void readable_texture(const ImageBinding& image);
  void writable_buffer(const ImageBinding& image);
  void writable_texture(const ImageBinding& image);

  Code& code_;
  PixelType arithmetic_;
  std::set<std::string> included_;
};

}  // namespace glconv::shader
