#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <glm/ext/vector_int2.hpp>

#include "glconv/image.hpp"
#include "glconv/kernel.hpp"

namespace glconv {

/// What lies beyond the edges of `a b c d`.
enum class BorderMode : std::uint8_t {
  replicate,   ///< a a | a b c d | d d
  constant,    ///< V V | a b c d | V V
  symmetric,   ///< b a | a b c d | d c
  reflect101,  ///< c b | a b c d | c b
  wrap,        ///< c d | a b c d | a b
};

struct Border {
  BorderMode mode = BorderMode::replicate;
  /// The value of every channel outside the image, for BorderMode::constant.
  double value = 0;

  static constexpr Border zero() { return constant(0); }
  static constexpr Border constant(double value) { return {BorderMode::constant, value}; }
};

/// Which part of the result is kept, as in conv2.
enum class Shape : std::uint8_t { same, full, valid };

enum class ColorMode : std::uint8_t {
  automatic,   ///< Without alpha: each. With alpha: weighted for a blur, else keep_alpha.
  each,        ///< Every channel by itself.
  keep_alpha,  ///< Colour is filtered, alpha passes through.
  weighted,    ///< Colour is weighted by alpha, and is 0 where filtered alpha is 0.
  luma,        ///< 0.3 R + 0.59 G + 0.11 B is filtered and copied to R, G and B; alpha passes through.
  first,       ///< The first channel is filtered and copied to the colour channels; alpha passes through.
};

/// What becomes of outputs that meet a missing pixel, which is a NaN.
enum class Missing : std::uint8_t {
  automatic,    ///< As Pipeline::missing() says, or else spread.
  spread,       ///< They are missing.
  interpolate,  ///< The known pixels are reweighted. Only a kernel without negative weights can do that.
  keep,         ///< The same, but a missing pixel stays missing. Under negative weights it spreads.
};

struct ConvOptions {
  Border border = {};
  Shape shape = Shape::same;
  ColorMode color = ColorMode::automatic;
  /// Convolve with the kernel turned by 180 degrees, as filter2 and imfilter do.
  bool correlate = false;
  /// The element (column, row) of the kernel as written that lies over the output pixel, for Shape::same.
  std::optional<glm::ivec2> anchor = {};
  /// Divide the kernel by its sum.
  bool normalize = false;
  /// The result is scale * sum + offset. Alpha is left out of this, except with ColorMode::each.
  double scale = 1;
  double offset = 0;
  Missing missing = Missing::automatic;
  /// The plane of a 3-D kernel that holds the anchor.
  std::optional<int> anchor_plane = {};
};

/// These take and give the command line's spellings.
Border parse_border(std::string_view text);
Shape parse_shape(std::string_view text);
ColorMode parse_color_mode(std::string_view text);
Missing parse_missing(std::string_view text);
std::string to_string(Border border);
std::string_view to_string(Shape shape);
std::string_view to_string(ColorMode mode);
std::string_view to_string(Missing mode);

/// One convolution on the default device. To filter many images, keep a Pipeline.
Image convolve(ImageView image, const Kernel& kernel, const ConvOptions& options = {});

/// MATLAB's conv2, with its defaults: a zero border and the full result.
Image conv2(ImageView image, const Kernel& kernel, Shape shape = Shape::full);
Image conv2(std::vector<double> column, std::vector<double> row, ImageView image, Shape shape = Shape::full);

namespace reference {

/// The plain, slow answer that every variant is checked against. The result is f64.
Image convolve(ImageView image, const Kernel& kernel, const ConvOptions& options = {});
Image conv2(ImageView image, const Kernel& kernel, Shape shape = Shape::full);

}  // namespace reference
}  // namespace glconv
