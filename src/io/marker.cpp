#include "io/marker.hpp"

#include <algorithm>
#include <cmath>

#include "io/missing.hpp"
#include "io/tiff/geo.hpp"

namespace glconv::io {
namespace {

bool can_stand_for_missing(double value, PixelType type) {
  if (is_integer(type))
    return value == std::round(value) && value >= lowest_value(type) && value <= highest_value(type);
  // Half floats have too few values to spare one.
  return !std::isfinite(value) ||
         (type != PixelType::f16 && std::abs(value) / 1.00001 <= highest_value(type));
}

template <class T, class Test>
std::int64_t count_values(ImageView rows, Test test) {
  const std::span values(rows.row<T>(0), rows.size().area() * rows.channels());
  std::int64_t count = 0;
  for (const T value : values) count += test(value) ? 1 : 0;
  return count;
}

std::int64_t count_nan(ImageView rows) {
  const auto is_nan = [](auto value) { return std::isnan(value); };
  switch (rows.type()) {
    case PixelType::f16:
      return count_values<std::uint16_t>(rows, [](int bits) { return (bits & 0x7FFF) > 0x7C00; });
    case PixelType::f32: return count_values<float>(rows, is_nan);
    case PixelType::f64: return count_values<double>(rows, is_nan);
    default: return 0;
  }
}

Marks::Mask mask_of(const Page& page) {
  return page.metadata.missing ? page.metadata.missing->mask : Marks::Mask::none;
}

}  // namespace

void Marker::start(Page& page, const FileFormat& format, Conversion& conversion) {
  format_ = &format;
  may_choose_ = false;
  known_.clear();
  if (page.meaning().role != Role::picture) page.metadata.missing.reset();
  if (std::optional<Marks>& marks = page.metadata.missing) {
    const Marking marking = format.holds.marking;
    const PixelType type = page.format.type;
    const bool is_tiff = marking == Marking::value_or_mask;
    // Only TIFF can mark the integers that are carried in other types.
    if (!is_tiff && (marks->value || marks->mask != Marks::Mask::none)) page.storage = {};
    const bool takes_value =
        is_tiff || (is_integer(type) && (marking == Marking::integer || !conversion.changes_pixels()));
    if (marks->value && !(takes_value && can_stand_for_missing(*marks->value, type))) marks->value.reset();
    if (marks->mask == Marks::Mask::inside && !is_tiff) page.lose("its mask");
    if (marks->mask == Marks::Mask::inside ? !is_tiff : !format.holds.resolution)
      marks->mask = Marks::Mask::none;
    may_choose_ =
        marking != Marking::none && takes_value && !marks->value && marks->mask == Marks::Mask::none;
    if (may_choose_) marks->value = spares_[type].chosen;
    may_choose_ = may_choose_ && !marks->value;
    conversion.no_data = marks->value;
    conversion.alpha_channel = alpha_channel(page);
  }
  page_ = page;
}

double Marker::choose_value() {
  const PixelType type = page_.format.type;
  if (!is_integer(type)) return NAN;
  const Spare& spare = spares_[type];
  if (spare.lowest_is_used && spare.highest_is_used) {
    fail("its valid values take both ends of {}, so none is left to mark missing ones; write a wider type",
         to_string(type));
  }
  // Among unsigned values, zero is the likelier to be meant.
  const bool takes_lowest = lowest_value(type) < 0 ? !spare.lowest_is_used : spare.highest_is_used;
  return takes_lowest ? lowest_value(type) : highest_value(type);
}

bool Marker::inspect(ImageView rows, Conversion& conversion, Encoder& encoder) {
  if (page_.meaning().role != Role::picture) return false;
  const std::int64_t missing = count_nan(rows);
  if (missing > 0 && std::exchange(may_choose_, false)) {
    conversion.no_data = spares_[page_.format.type].chosen = choose_value();
    encoder.declare_missing(*conversion.no_data);
  }
  const double value = conversion.no_data.value_or(is_integer(page_.format.type) ? 0 : NAN);
  const bool has_mask = mask_of(page_) != Marks::Mask::none;
  if (missing > 0 && missing_ == 0) {
    const bool is_marked =
        std::isnan(value) || (conversion.no_data && format_->holds.marking != Marking::none);
    stored_as_ = has_mask            ? "left out by the mask"
                 : std::isnan(value) ? "stored as NaN"
                 : is_marked         ? fmt::format("stored as the no-data value {}", value)
                             : fmt::format("stored as {}, with nothing in the {} file to say so", value,
                                           format_->title);
  }
  missing_ += missing;
  values_ += rows.size().area() * rows.channels();
  if (has_mask) missing > 0 ? record_mask(rows) : known_.resize(known_.size() + rows.size().area(), true);
  if (!conversion.no_data || std::isnan(value)) return false;
  return rows.type() != page_.format.type || !is_integer(rows.type()) || has_value_within(rows, value, value);
}

void Marker::record_mask(ImageView rows) {
  const Image converted = rows.type() == PixelType::f32 ? Image() : with_type(rows, PixelType::f32);
  const float* pixel = (rows.type() == PixelType::f32 ? rows : converted.view()).row<float>(0);
  for (std::int64_t i = 0; i < rows.size().area(); ++i, pixel += rows.channels())
    known_.push_back(
        std::none_of(pixel, pixel + rows.channels(), [](float value) { return std::isnan(value); }));
}

void Marker::note_stored(ImageView rows) {
  const PixelType type = rows.type();
  if (!may_choose_ || !is_integer(type)) return;
  Spare& spare = spares_[type];
  spare.lowest_is_used =
      spare.lowest_is_used || has_value_within(rows, lowest_value(type), lowest_value(type));
  spare.highest_is_used =
      spare.highest_is_used || has_value_within(rows, highest_value(type), highest_value(type));
}

void Marker::write_mask(Marks::Mask kind, Encoder& encoder) const {
  if (mask_of(page_) != kind) return;
  Page mask{.size = page_.size, .format = {PixelType::u8}, .was_uncompressed = page_.was_uncompressed};
  mask.meaning().role = Role::mask;
  if (kind == Marks::Mask::inside) {
    mask.storage.bits = 1;
    mask.numbered = false;
  } else {
    tiff::geo::describe_as_mask(mask, page_.format.channels);
  }
  encoder.add_page(mask);
  constexpr int most_rows = 256;
  auto known = known_.begin();
  for (int y = 0; y < mask.size.height; y += most_rows) {
    Image rows =
        Image::uninitialized({mask.size.width, std::min(most_rows, mask.size.height - y)}, mask.format);
    for (std::uint8_t& value : std::span(rows.view().row<std::uint8_t>(0), rows.size().area()))
      value = *known++ ? 255 : 0;
    encoder.write_rows(rows);
  }
}

std::string Marker::note() const {
  // Whoever writes NaN into floats has lost nothing, and knows of it.
  if (missing_ == 0 || (!page_.source_type && !is_integer(page_.format.type))) return "";
  return fmt::format("{} of {} outputs {} missing ({:.3g}%), and {}", missing_, values_,
                     missing_ == 1 ? "is" : "are",
                     100.0 * static_cast<double>(missing_) / static_cast<double>(values_), stored_as_);
}

}  // namespace glconv::io
