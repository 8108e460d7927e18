#include "io/missing.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "core/values.hpp"
#include "cpu/convert.hpp"
#include "io/conversion.hpp"

namespace glconv::io {
namespace {

struct Window {
  double low;
  double high;
};

/// The values of this type that count as the page's no-data value.
std::optional<Window> no_data_of(const Page& page) {
  if (!page.metadata.missing || !page.metadata.missing->value) return std::nullopt;
  const double value = *page.metadata.missing->value;
  const PixelType type = page.format.type;
  if (std::isnan(value)) return std::nullopt;
  if (is_integer(type)) {
    const bool fits =
        value == std::round(value) && value >= lowest_value(type) && value <= highest_value(type);
    return fits ? std::optional(Window{value, value}) : std::nullopt;
  }
  // The ends of the range are often spelt with too few digits.
  const double end = highest_value(type);
  if (std::isfinite(value) && std::abs(value) >= 0.99999 * end)
    return value < 0 ? Window{-end, -0.99999 * end} : Window{0.99999 * end, end};
  const double stored = Image({{value}}, type).at(0, 0);
  return Window{stored, stored};
}

template <class T>
bool has_within(const T* values, int count, T low, T high) {
  int found = 0;
  for (int i = 0; i < count; ++i)
    found |= static_cast<int>(values[i] >= low) & static_cast<int>(values[i] <= high);
  return found != 0;
}

template <class T>
bool has_within(ImageView rows, double low, double high) {
  for (int y = 0; y < rows.height(); ++y) {
    if (has_within(rows.row<T>(y), rows.width() * rows.channels(), static_cast<T>(low), static_cast<T>(high)))
      return true;
  }
  return false;
}

template <class T>
void mark_rows(const Page& page, ImageView rows, ImageView mask, MutableView to) {
  const auto load = cpu::converter<T>(rows.type()).load;
  const Window window = no_data_of(page).value_or(Window{1, 0});
  const auto low = static_cast<T>(window.low);
  const auto high = static_cast<T>(window.high);
  const int channels = rows.channels();
  const int alpha = alpha_channel(page);
  parallel_rows(rows.height(), to.row_bytes(), [&](int first, int end) {
    for (int y = first; y < end; ++y) {
      const std::span values(to.row<T>(y), rows.width() * channels);
      load(rows.row(y), values.data(), std::ssize(values));
      for (T& value : values) value = value >= low && value <= high ? NAN : value;
      for (int x = 0; x < mask.width(); ++x) {
        if (mask.row<std::uint8_t>(y)[x] == 0) std::ranges::fill(values.subspan(x * channels, channels), NAN);
      }
      for (int x = 0; alpha >= 0 && x < rows.width(); ++x) {
        T& value = values[x * channels + alpha];
        if (std::isnan(value)) value = static_cast<T>(rows.at(x, y, alpha));
      }
    }
  });
}

}  // namespace

bool has_marks(const Page& page) { return page.metadata.missing && (page.has_mask || no_data_of(page)); }

int alpha_channel(const Page& page) {
  const std::vector<Layer>& layers = page.meaning().layers;
  return page.format.alpha ? page.format.channels - 1 : layers.empty() ? -1 : layers[0].alpha.value_or(-1);
}

bool has_value_within(ImageView rows, double low, double high) {
  switch (rows.type()) {
    case PixelType::u8: return has_within<std::uint8_t>(rows, low, high);
    case PixelType::u16: return has_within<std::uint16_t>(rows, low, high);
    case PixelType::i16: return has_within<std::int16_t>(rows, low, high);
    case PixelType::i32: return has_within<std::int32_t>(rows, low, high);
    case PixelType::f32: return has_within<float>(rows, low, high);
    case PixelType::f64: return has_within<double>(rows, low, high);
    default: return has_within<float>(with_type(rows, PixelType::f32), low, high);
  }
}

bool has_marked_pixels(const Page& page, ImageView rows, ImageView mask) {
  if (!has_marks(page)) return false;
  const std::optional<Window> window = no_data_of(page);
  return has_value_within(mask, 0, 0) || (window && has_value_within(rows, window->low, window->high));
}

void copy_with_nan(const Page& page, ImageView rows, ImageView mask, MutableView to) {
  (to.type() == PixelType::f64 ? mark_rows<double> : mark_rows<float>)(page, rows, mask, to);
}

Image with_nan(const Page& page, ImageView rows, ImageView mask) {
  Image marked = Image::uninitialized(rows.size(), rows.format().with(arithmetic_type(rows.type())));
  copy_with_nan(page, rows, mask, marked);
  return marked;
}

}  // namespace glconv::io
