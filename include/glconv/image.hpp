#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <type_traits>

#include "glconv/format.hpp"

namespace glconv {

/// Distances in bytes between neighbouring rows, pixels, channels and planes. Any of them may be negative.
struct Strides {
  std::ptrdiff_t row = 0;
  std::ptrdiff_t pixel = 0;
  std::ptrdiff_t channel = 0;
  std::ptrdiff_t plane = 0;

  bool operator==(const Strides&) const = default;
};

/// Pixels in host memory that someone else owns. Nothing outside a view is ever read or written. Where it
/// has several planes, addresses, rows and values are those of the first.
template <class Byte>
class BasicView {
  template <class T>
  using Pointer = std::conditional_t<std::is_const_v<Byte>, const T*, T*>;

 public:
  BasicView() = default;
  /// Interleaved channels, and rows with no gap between them, nor between planes.
  BasicView(Pointer<void> data, Size size, Format format);
  BasicView(Pointer<void> data, Size size, Format format, Strides strides);
  template <class Other, class = std::enable_if_t<std::is_convertible_v<Other*, Byte*>>>
  BasicView(const BasicView<Other>& other)
      : data_(other.data()), size_(other.size()), format_(other.format()), strides_(other.strides()) {}

  Byte* data() const { return data_; }
  Size size() const { return size_; }
  int width() const { return size_.width; }
  int height() const { return size_.height; }
  int depth() const { return size_.depth; }
  Format format() const { return format_; }
  PixelType type() const { return format_.type; }
  int channels() const { return format_.channels; }
  Strides strides() const { return strides_; }

  /// Whether each row is one run of interleaved values, aligned for their type.
  bool has_packed_rows() const;
  std::size_t row_bytes() const { return format_.pixel_bytes() * static_cast<std::size_t>(size_.width); }
  Byte* address(int x, int y, int channel = 0) const {
    return data_ + y * strides_.row + x * strides_.pixel + channel * strides_.channel;
  }
  template <class T = std::byte>
  Pointer<T> row(int y) const {
    return reinterpret_cast<Pointer<T>>(address(0, y));
  }

  /// One value, in the units stored.
  double at(int x, int y, int channel = 0) const;

  BasicView region(Rect rect) const;
  BasicView plane(int z) const {
    BasicView one = *this;
    one.data_ += z * strides_.plane;
    one.size_.depth = 1;
    one.strides_.plane = 0;
    return one;
  }
  /// Some of the channels, as an image without alpha.
  BasicView channel_range(int first, int count) const;

 private:
  Byte* data_ = nullptr;
  Size size_;
  Format format_;
  Strides strides_;
};

using ImageView = BasicView<const std::byte>;
using MutableView = BasicView<std::byte>;

/// Owns its pixels: interleaved channels, rows from the top and then planes, with no gap between them.
class Image {
 public:
  Image() = default;
  /// Filled with zeros.
  Image(Size size, Format format);
  /// A copy of the view's pixels.
  explicit Image(ImageView view);
  /// One channel, written out row by row.
  Image(std::initializer_list<std::initializer_list<double>> rows, PixelType type);
  /// For a caller that is about to write every pixel.
  static Image uninitialized(Size size, Format format);

  Image(const Image& other) : Image(other.view()) {}
  Image(Image&& other) noexcept { swap(other); }
  Image& operator=(Image other) noexcept {
    swap(other);
    return *this;
  }
  ~Image() = default;

  ImageView view() const { return view_; }
  MutableView view() { return view_; }
  operator ImageView() const { return view_; }
  operator MutableView() & { return view_; }

  Size size() const { return view_.size(); }
  int width() const { return view_.width(); }
  int height() const { return view_.height(); }
  int depth() const { return view_.depth(); }
  Format format() const { return view_.format(); }
  PixelType type() const { return view_.type(); }
  int channels() const { return view_.channels(); }
  double at(int x, int y, int channel = 0) const { return view_.at(x, y, channel); }
  /// Integer types round half to even and saturate; NaN becomes 0.
  void set(int x, int y, int channel, double value) { set(x, y, 0, channel, value); }
  void set(int x, int y, int z, int channel, double value);

 private:
  struct Free {
    void operator()(std::byte* pixels) const;
  };
  void swap(Image& other) noexcept;

  std::unique_ptr<std::byte, Free> pixels_;
  MutableView view_;
};

/// Copies between views of one size, type and channel count, whatever their strides.
void copy_pixels(ImageView from, MutableView to);

/// Whether the two views' spans of memory intersect.
bool overlap(ImageView a, ImageView b);

/// Gaussian noise of mean 128 and deviation 50. The same seed gives the same image everywhere.
Image noise_image(Size size, Format format, std::uint64_t seed = 1);

}  // namespace glconv
