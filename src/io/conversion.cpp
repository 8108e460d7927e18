#include "io/conversion.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>

#include "core/parallel.hpp"
#include "core/values.hpp"
#include "cpu/convert.hpp"

namespace glconv::io {
namespace {

using AlphaStep = Conversion::AlphaStep;
using Colors = Metadata::Colors;

double full_scale_of(const Page& page) {
  const PixelType type = page.source_type.value_or(page.format.type);
  return page.full_scale != 0 ? page.full_scale : is_integer(type) ? highest_value(type) : 1;
}

void plan_alpha(Conversion& plan, Format& format, const FileFormat& file, Notes& notes) {
  const Alpha held = file.holds.alpha;
  if (held == Alpha::none) {
    plan.alpha = AlphaStep::onto_white;
    format = {format.type, format.color_channels()};
    notes.push_back(
        fmt::format("{} cannot hold alpha, so the image was laid on white; PNG would keep it", file.title));
  } else if (held == Alpha::as_data) {
    notes.push_back(
        fmt::format("{} cannot mark alpha, so it is kept as an ordinary last channel", file.title));
  } else if (held != Alpha::either && format.premultiplied != (held == Alpha::premultiplied)) {
    plan.alpha = format.premultiplied ? AlphaStep::divide : AlphaStep::multiply;
    notes.push_back(fmt::format("colours were {} by alpha, as {} stores them",
                                format.premultiplied ? "divided" : "multiplied", file.title));
    format.premultiplied = !format.premultiplied;
  }
}

void plan_type(Conversion& plan, const Page& page, const FileFormat& file, bool asked_for, Notes& notes) {
  const PixelType source = page.source_type.value_or(page.format.type);
  const PixelType stored = plan.output.type;
  const std::string_view from = to_string(source);
  const std::string_view to = to_string(stored);
  if (!is_integer(source) && is_integer(stored)) {
    notes.push_back(fmt::format("{} values were rounded to {}, not rescaled", from, to));
  } else if (asked_for || stored == source || stored == page.format.type) {
    return;
  } else if (source == PixelType::u16 && stored == PixelType::u8) {
    plan.scale = 255 / plan.full_scale;
    notes.push_back(
        fmt::format("{} holds 8 bits, so 0-{} was scaled to 0-255; PNG or TIFF would keep the depth",
                    file.title, plan.full_scale));
  } else {
    notes.push_back(
        fmt::format("{} cannot hold {}, so values are stored as {}, not rescaled", file.title, from, to));
  }
}

/// Where the output's readers would no longer apply the calibration, the values take it in.
void plan_calibration(Conversion& plan, const Page& page, const FileFormat& file) {
  const Calibration& calibration = page.meaning().calibration;
  const bool keeps_calibration = std::ranges::count(file.holds.metadata, Kind::tiff_tag) != 0;
  if (!keeps_calibration || !calibration.only_for_unsigned || plan.output.type <= PixelType::u16 ||
      !page.metadata.gain)
    return;
  plan.scale = calibration.scale;
  plan.offset = calibration.offset * *page.metadata.gain;
}

/// A file's maximum is not kept, since results may exceed it.
void note_unused_bits(const Conversion& plan, const Page& page, Notes& notes) {
  const PixelType stored = plan.output.type;
  if (page.source_type != stored || page.full_scale == 0 || page.full_scale == highest_value(stored)) return;
  notes.push_back(
      fmt::format("values of 0-{} are stored as {} without scaling, so viewers may show them dark",
                  page.full_scale, to_string(stored)));
}

/// Channels that only become fewer are moved up within the row.
template <class T>
void change_pixels(const Conversion& plan, Format from, T* values, int width) {
  const auto full = static_cast<T>(plan.full_scale);
  const int colors = plan.output.color_channels();
  for (std::ptrdiff_t x = 0; x < width; ++x) {
    const T* in = values + x * from.channels;
    T* out = values + x * plan.output.channels;
    const T last = in[from.channels - 1];
    const T cover = last / full;
    for (int channel = 0; channel < colors; ++channel) {
      T value = in[channel];
      if (plan.cmyk_to_rgb) value = (full - value) * (1 - cover);
      if (plan.alpha == AlphaStep::divide && cover > 0) value /= cover;
      if (plan.alpha == AlphaStep::multiply) value *= cover;
      if (plan.alpha == AlphaStep::onto_white)
        value = (from.premultiplied ? value : value * cover) + full - last;
      out[channel] = value * static_cast<T>(plan.scale) + static_cast<T>(plan.offset);
    }
    if (plan.output.alpha) out[colors] = last * static_cast<T>(plan.scale * plan.alpha_scale);
  }
}

/// Returns how many values would round to outside the range. Its top is odd and its bottom even, so a tie
/// leaves it only at the top.
template <class T>
int limit_values(T* values, int count, T lowest, T highest) {
  int outside = 0;
  for (int i = 0; i < count; ++i) {
    const T value = values[i];
    outside += static_cast<int>(value < lowest - T{0.5}) | static_cast<int>(value >= highest + T{0.5});
    values[i] = value > highest ? highest : value;
  }
  return outside;
}

/// A no-data value, the values that readers would take for it, and the nearest that they would not.
template <class T>
struct NoData {
  NoData(double no_data, PixelType type) {
    const double lowest = lowest_value(type);
    const double highest = highest_value(type);
    value = static_cast<T>(std::isfinite(no_data) ? std::clamp(no_data, lowest, highest) : no_data);
    // GDAL compares floats within a few units of float32's last place.
    const double step = is_integer(type) ? 1
                        : std::isfinite(no_data)
                            ? std::max<double>(2e-6 * std::abs(value), std::numeric_limits<float>::min())
                            : 0;
    const double reach = no_data == 0 && !is_integer(type) ? step : step / 2;
    const bool is_lowest = value - step < lowest;
    const bool is_highest = value + step > highest;
    low = static_cast<T>(is_lowest ? is_integer(type) ? -INFINITY : std::min<double>(value, lowest)
                                   : value - reach);
    high = static_cast<T>(is_highest ? is_integer(type) ? INFINITY : std::max<double>(value, highest)
                                     : value + reach);
    below = static_cast<T>(std::clamp(is_lowest ? value + step : value - step, lowest, highest));
    above = static_cast<T>(std::clamp(is_highest ? value - step : value + step, lowest, highest));
  }

  void mark(T* values, int count) const {
    const NoData own = *this;
    for (int i = 0; i < count; ++i) {
      const T given = values[i];
      const T moved = given < own.value ? own.below : own.above;
      const T valid = given >= own.low && given <= own.high ? moved : given;
      values[i] = std::isnan(given) ? own.value : valid;
    }
  }

  T value, low, high, below, above;
};

template <class T>
void mark_missing(const Conversion& plan, T* values, int width) {
  const NoData<T> no_data(*plan.no_data, plan.output.type);
  const int channels = plan.output.channels;
  const int alpha = plan.alpha_channel;
  if (alpha < 0) return no_data.mark(values, width * channels);
  for (int x = 0; x < width; ++x, values += channels) {
    no_data.mark(values, alpha);
    no_data.mark(values + alpha + 1, channels - alpha - 1);
  }
}

template <class T>
std::int64_t convert_rows(const Conversion& plan, ImageView from, MutableView to) {
  const auto load = cpu::converter<T>(from.type()).load;
  const auto store = cpu::converter<T>(to.type()).store;
  const int count = to.width() * to.channels();
  std::atomic<std::int64_t> clipped = 0;
  parallel_rows(from.height(), from.row_bytes(), [&](int first, int end) {
    std::vector<T> values(static_cast<std::size_t>(from.width()) * from.channels());
    for (int y = first; y < end; ++y) {
      load(from.row(y), values.data(), std::ssize(values));
      if (plan.changes_pixels()) change_pixels(plan, from.format(), values.data(), from.width());
      if (is_integer(to.type())) {
        clipped += limit_values<T>(values.data(), count, lowest_value(to.type()),
                                   plan.highest.value_or(highest_value(to.type())));
      }
      if (plan.no_data && !std::isnan(*plan.no_data)) mark_missing(plan, values.data(), to.width());
      store(values.data(), to.row(y), count, 1, 0);
    }
  });
  return clipped;
}

}  // namespace

std::optional<PixelType> asked_type(const Page& page, const WriteOptions& options) {
  return page.meaning().role == Role::picture ? options.type : std::nullopt;
}

PixelType stored_type(const Page& page, const FileFormat* format, const WriteOptions& options) {
  if (format != nullptr && format->types_channels != nullptr && format->types_channels(page))
    return page.format.type;
  const std::optional<PixelType> asked = asked_type(page, options);
  const PixelType wanted = asked.value_or(page.format.type);
  if (format == nullptr) return wanted;
  // Whoever reads a video expects the frames that went in.
  if (asked || (format->holds.type(wanted) == wanted && !format->holds.video)) {
    return format->holds.type(wanted);
  }
  return format->holds.type(page.source_type.value_or(wanted));
}

Conversion Conversion::from_cmyk(Page& page) {
  page.format.channels = 3;
  page.metadata.colors = Colors::usual;
  std::erase_if(page.metadata.items, [](const auto& item) { return item.kind == Kind::icc_profile; });
  page.metadata.remarks.emplace_back("CMYK was converted to RGB, without a colour profile");
  return {.full_scale = full_scale_of(page), .cmyk_to_rgb = true, .output = page.format};
}

Conversion Conversion::plan(Page& page, const FileFormat& format, const WriteOptions& options, Notes& notes) {
  Conversion plan{.full_scale = full_scale_of(page)};
  Format& pixels = page.format;
  if (page.metadata.colors == Colors::cmyk && pixels.channels != 4) page.metadata.colors = Colors::usual;
  const bool cmyk = page.metadata.colors == Colors::cmyk;
  if (cmyk && format.holds.only_pictures && !format.holds.cmyk) {
    plan = from_cmyk(page);
  } else if (!cmyk && format.holds.only_pictures && pixels.color_channels() != 1 &&
             pixels.color_channels() != 3) {
    if (pixels.channels > 4 || format.holds.alpha == Alpha::none) {
      fail("{} cannot hold {} channels; write .npy or .tif", format.title, pixels.channels);
    }
    notes.push_back(fmt::format("{} takes the last of {} channels for alpha; .npy would keep it as data",
                                format.title, pixels.channels));
    pixels.alpha = true;
  }
  const bool unit_alpha = pixels.alpha && pixels.premultiplied && plan.full_scale == 1;
  if (pixels.alpha) plan_alpha(plan, pixels, format, notes);
  plan.output = pixels.with(stored_type(page, &format, options));
  plan_type(plan, page, format, asked_type(page, options).has_value(), notes);
  // --scale reaches only the colours, and an alpha of 1 would leave the image all but invisible.
  if (unit_alpha && plan.alpha == AlphaStep::divide && is_integer(plan.output.type)) {
    plan.alpha_scale = highest_value(plan.output.type);
  }
  if (plan.output.type != pixels.type || plan.changes_values() || asked_type(page, options))
    page.storage = {};
  if (page.values != Values::unchanged) page.storage = {};
  if (page.metadata.gain) *page.metadata.gain *= plan.scale;
  plan_calibration(plan, page, format);
  if (!format.holds.video) {
    if (!format.holds.depth(page)) note_unused_bits(plan, page, notes);
  } else if (page.source_type == plan.output.type && page.full_scale != 0 &&
             page.full_scale < highest_value(plan.output.type)) {
    plan.highest = page.full_scale;
  }
  pixels = plan.output;
  return plan;
}

Conversion::Result Conversion::apply(ImageView rows) const {
  Result result{Image::uninitialized(rows.size(), output)};
  const bool wide =
      arithmetic_type(rows.type()) == PixelType::f64 || arithmetic_type(output.type) == PixelType::f64;
  result.clipped =
      wide ? convert_rows<double>(*this, rows, result.image) : convert_rows<float>(*this, rows, result.image);
  return result;
}

}  // namespace glconv::io
