#include "cli/destination.hpp"

#include <fmt/format.h>

#include "cli/output.hpp"

namespace glconv::cli {

void Destination::define(const Arguments& arguments, std::string_view default_type) {
  arguments.option(
      {"--out-type", "TYPE", fmt::format("u8, u16, i16, i32, f16, f32 or f64 (default: {})", default_type)},
      write_.type, parse_pixel_type);
  arguments.option({"--format", "FORMAT",
                    fmt::format("{} (default: by the extension)", fmt::join(writable_formats(), ", "))},
                   write_.format);
  arguments.option({"--quality", "Q", "Of JPEG, from 1 to 100 (default: 90)"},
                   [this](const std::string& text) {
                     write_.quality = to_integer(text);
                     if (write_.quality < 1 || write_.quality > 100) refuse("{} is not from 1 to 100", text);
                   });
  arguments.option(
      {"--compression", "KIND", "Of TIFF: none or deflate (default: none if the input is such a TIFF)"},
      write_.compression, parse_compression);
  arguments.flag("--keep-opaque", "Keep makers' notes and encoded metadata, which may show the original",
                 write_.keep_opaque);
}

void Destination::check(const std::filesystem::path& path) const {
  const PixelType stored = storable_type(path, write_.type.value_or(PixelType::u8), write_);
  if (write_.type && stored != *write_.type) {
    refuse("{} cannot hold {} values; write a .npy file, or use --out-type {}", output_name(path),
           to_string(*write_.type), to_string(stored));
  }
}

PixelType Destination::type_for(const std::filesystem::path& path, PixelType input, PixelType result) const {
  if (write_.type) return *write_.type;
  if (storable_type(path, result, write_) == result) return result;
  // Where a format has only 8 bits, writing scales 16 down.
  return input == PixelType::u16 ? input : storable_type(path, input, write_);
}

void Destination::write(const std::filesystem::path& path, ImageView image, const Metadata& metadata,
                        std::optional<PixelType> type) const {
  WriteOptions options = write_;
  if (type && storable_type(path, *type, write_) == *type) options.type = type;
  for (const std::string& loss : write_image(path, image, options, metadata)) say(loss);
}

std::string output_name(const std::filesystem::path& path) {
  return path == "-" ? "standard output" : path.string();
}

void check_report_has_room(bool json, const std::filesystem::path& path) {
  if (json && path == "-") refuse("--json and the image cannot both go to standard output");
}

}  // namespace glconv::cli
