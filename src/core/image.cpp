#include "glconv/image.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>
#include <vector>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/numbers.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/values.hpp"
#include "platform/system.hpp"

namespace glconv {
namespace {

constexpr std::align_val_t cache_line{64};

Strides packed_strides(Size size, Format format) {
  const auto pixel = static_cast<std::ptrdiff_t>(format.pixel_bytes());
  return {pixel * size.width, pixel, static_cast<std::ptrdiff_t>(size_of(format.type)), pixel * size.area()};
}

std::pair<std::uintptr_t, std::uintptr_t> memory_span(ImageView view) {
  auto first = reinterpret_cast<std::uintptr_t>(view.data());
  auto end = first + size_of(view.type());
  const Strides strides = view.strides();
  for (const std::ptrdiff_t reach :
       {strides.row * (view.height() - 1), strides.pixel * (view.width() - 1),
        strides.channel * (view.channels() - 1), strides.plane * (view.depth() - 1)}) {
    (reach < 0 ? first : end) += reach;
  }
  return {first, end};
}

template <std::size_t Bytes>
void copy_strided_row(ImageView from, MutableView to, int y) {
  for (int channel = 0; channel < from.channels(); ++channel) {
    for (int x = 0; x < from.width(); ++x) {
      std::memcpy(to.address(x, y, channel), from.address(x, y, channel), Bytes);
    }
  }
}

void copy_row(ImageView from, MutableView to, int y) {
  if (from.has_packed_rows() && to.has_packed_rows()) {
    std::memcpy(to.row(y), from.row(y), from.row_bytes());
    return;
  }
  switch (size_of(from.type())) {
    case 1: return copy_strided_row<1>(from, to, y);
    case 2: return copy_strided_row<2>(from, to, y);
    case 4: return copy_strided_row<4>(from, to, y);
    default: return copy_strided_row<8>(from, to, y);
  }
}

}  // namespace

template <class Byte>
BasicView<Byte>::BasicView(Pointer<void> data, Size size, Format format)
    : BasicView(data, size, format, packed_strides(size, format)) {}

template <class Byte>
BasicView<Byte>::BasicView(Pointer<void> data, Size size, Format format, Strides strides)
    : data_(static_cast<Byte*>(data)), size_(size), format_(format), strides_(strides) {
  check_layout(size, format);
  if (data == nullptr && !size.empty()) fail<InvalidArgument>("a view's data is a null pointer");
  if (size.depth == 1) strides_.plane = 0;
}

template <class Byte>
bool BasicView<Byte>::has_packed_rows() const {
  const Strides packed = packed_strides(size_, format_);
  return strides_.pixel == packed.pixel && (channels() == 1 || strides_.channel == packed.channel) &&
         ((reinterpret_cast<std::uintptr_t>(data_) | strides_.row | strides_.plane) & (packed.channel - 1)) ==
             0;
}

template <class Byte>
double BasicView<Byte>::at(int x, int y, int channel) const {
  return load_value(address(x, y, channel), type());
}

template <class Byte>
BasicView<Byte> BasicView<Byte>::region(Rect rect) const {
  check_inside(rect, size_);
  return {address(rect.x, rect.y) + rect.z * strides_.plane, rect.size(), format_, strides_};
}

template <class Byte>
BasicView<Byte> BasicView<Byte>::channel_range(int first, int count) const {
  if (first < 0 || count > channels() - first) {
    fail<InvalidArgument>("an image of {} channels has no {} from channel {} on", channels(), count, first);
  }
  return {address(0, 0, first), size_, {type(), count}, strides_};
}

template class BasicView<const std::byte>;
template class BasicView<std::byte>;

Image Image::uninitialized(Size size, Format format) {
  check_layout(size, format);
  const std::size_t bytes = format.pixel_bytes() * static_cast<std::size_t>(size.volume());
  Image image;
  image.pixels_.reset(static_cast<std::byte*>(::operator new(bytes, cache_line, std::nothrow)));
  if (!image.pixels_) fail("out of memory for an image of {} and {}", to_string(size), to_string(format));
  prefer_huge_pages(image.pixels_.get(), bytes);
  image.view_ = {image.pixels_.get(), size, format};
  return image;
}

Image::Image(Size size, Format format) : Image(uninitialized(size, format)) {
  std::memset(view_.data(), 0, view_.row_bytes() * size.height * size.depth);
}

Image::Image(ImageView view) : Image(uninitialized(view.size(), view.format())) { copy_pixels(view, view_); }

Image::Image(std::initializer_list<std::initializer_list<double>> rows, PixelType type)
    : Image({rows.size() == 0 ? 0 : static_cast<int>(rows.begin()->size()), static_cast<int>(rows.size())},
            Format{type}) {
  for (int y = 0; y < height(); ++y) {
    const auto& row = rows.begin()[y];
    if (std::ssize(row) != width()) fail<InvalidArgument>("an image's rows differ in length");
    for (int x = 0; x < width(); ++x) set(x, y, 0, row.begin()[x]);
  }
}

void Image::set(int x, int y, int z, int channel, double value) {
  store_value(view_.plane(z).address(x, y, channel), type(), value);
}

void Image::Free::operator()(std::byte* pixels) const { ::operator delete(pixels, cache_line); }

void Image::swap(Image& other) noexcept {
  std::swap(pixels_, other.pixels_);
  std::swap(view_, other.view_);
}

void copy_pixels(ImageView from, MutableView to) {
  if (from.size() != to.size() || from.type() != to.type() || from.channels() != to.channels()) {
    fail<InvalidArgument>("cannot copy {} of {} to {} of {}", to_string(from.size()),
                          to_string(from.format()), to_string(to.size()), to_string(to.format()));
  }
  if (from.size().empty()) return;
  if (overlap(from, to)) return copy_pixels(Image(from), to);
  const int height = from.height();
  parallel_rows(height * from.depth(), from.row_bytes(), [&](int first, int end) {
    for (int z = first / height; z * height < end; ++z) {
      const ImageView source = from.plane(z);
      const MutableView target = to.plane(z);
      for (int y = std::max(first - z * height, 0); y < std::min(end - z * height, height); ++y)
        copy_row(source, target, y);
    }
  });
}

bool overlap(ImageView a, ImageView b) {
  if (a.size().empty() || b.size().empty()) return false;
  const auto [a_first, a_end] = memory_span(a);
  const auto [b_first, b_end] = memory_span(b);
  return a_first < b_end && b_first < a_end;
}

Image noise_image(Size size, Format format, std::uint64_t seed) {
  // Runs cut from one pool at random places are as good a test as fresh draws, and far quicker to make.
  constexpr int longest_run = 509;
  Image image = Image::uninitialized(size, format);
  const std::int64_t values = size.volume() * format.channels;
  const int pool_size = static_cast<int>(std::min<std::int64_t>(values, 1 << 14));
  const std::size_t bytes = size_of(format.type);
  Random random(seed);
  std::byte* pool = image.view().data();
  for (int i = 0; i < pool_size; ++i) store_value(pool + i * bytes, format.type, 128 + 50 * random.normal());
  for (std::int64_t done = pool_size; done < values; done += longest_run) {
    std::memcpy(pool + done * bytes, pool + random.integer(0, pool_size - longest_run) * bytes,
                std::min<std::int64_t>(longest_run, values - done) * bytes);
  }
  return image;
}

}  // namespace glconv
