#include "pictures.hpp"

#include <algorithm>
#include <map>

#include "api/default_device.hpp"

namespace glconv::octave {
namespace {

MutableView by_columns(const Value& array, const Layout& layout) {
  const auto value = static_cast<std::ptrdiff_t>(size_of(layout.format.type));
  const std::ptrdiff_t channel = value * layout.size.area();
  return {mxGetData(array.array()),
          layout.size,
          layout.format,
          {.row = value,
           .pixel = value * layout.size.height,
           .channel = channel,
           .plane = channel * layout.format.channels}};
}

}  // namespace

Layout Dimensions::layout_of(Lengths lengths, PixelType type) const {
  constexpr int most_channels = 4;
  if (lengths.size() < 2 || lengths.size() > 4 || std::ranges::max(lengths) > INT32_MAX)
    fail<InvalidArgument>("an image is rows by columns, and perhaps by channels and by planes");
  if (lengths.size() == 3 && (are_volumes || lengths[2] > most_channels))
    lengths.insert(lengths.begin() + 2, 1);
  lengths.resize(4, 1);
  const auto length = [&](int dimension) { return static_cast<int>(lengths[dimension]); };
  return {{length(1), length(0), length(3)},
          {type, length(2), have_alpha && (length(2) == 2 || length(2) == 4)}};
}

MutableView Dimensions::view_of(const Value& array) const {
  if (array.count() == 0) fail<InvalidArgument>("the image is empty");
  return by_columns(array, layout_of(array.lengths(), array.type()));
}

std::pair<Value, MutableView> new_picture(const Layout& layout, bool keeps_channel_dimension) {
  // The interpreter has no class for halves.
  const Format format =
      layout.format.with(layout.format.type == PixelType::f16 ? PixelType::f32 : layout.format.type);
  Lengths lengths{layout.size.height, layout.size.width, format.channels, layout.size.depth};
  if (format.channels == 1 && !keeps_channel_dimension) lengths.erase(lengths.begin() + 2);
  const Value array = new_array(lengths, format.type);
  return {array, by_columns(array, {layout.size, format})};
}

PixelType type_named(const Value& name) {
  const std::string_view own =
      name.choice("the class", {"uint8", "uint16", "int16", "int32", "half", "single", "double"});
  return own == "half" ? PixelType::f16 : type_read_for(text(own));
}

PixelType type_read_for(const Value& name) {
  const std::string_view own =
      name.choice("the class", {"double", "single", "logical", "uint8", "uint16", "uint32", "uint64", "int8",
                                "int16", "int32", "int64"});
  return number(0).as(std::string(own)).readable().type();
}

Device device_named(const Value& name) {
  static auto* const opened = new std::map<std::string, Device>{{"auto", default_device()}};
  const std::string selector =
      name.is_text() ? name.text("Device") : fmt::format("{}", name.number("Device"));
  return opened->try_emplace(selector, selector).first->second;
}

Fields fields_of(const DeviceInfo& info) {
  return {{"index", number(info.index)},
          {"kind", text(to_string(info.kind))},
          {"description", text(to_string(info))},
          {"driver", text(info.driver)}};
}

}  // namespace glconv::octave
