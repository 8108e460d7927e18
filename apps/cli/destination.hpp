#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "cli/arguments.hpp"
#include "glconv/io.hpp"

namespace glconv::cli {

/// How results are stored: --out-type, --format, --quality, --compression and --keep-opaque.
class Destination {
 public:
  /// `default_type` says what happens without --out-type.
  void define(const Arguments& arguments,
              std::string_view default_type =
                  "the input's, or f32 where\nthe result can leave its range and the file can hold floats");

  const WriteOptions& options() const { return write_; }
  /// Empty unless --format was given.
  const std::string& format() const { return write_.format; }
  /// Refuses a path that names no writable format, or one that cannot hold --out-type.
  void check(const std::filesystem::path& path) const;
  /// The type to compute a result in for write(): --out-type if given; else `result` where the file can hold
  /// it; else the closest it has to `input`.
  PixelType type_for(const std::filesystem::path& path, PixelType input, PixelType result) const;
  /// Also tells the user what the format could not hold. `type` is from type_for(), if the image has another.
  void write(const std::filesystem::path& path, ImageView image, const Metadata& metadata = {},
             std::optional<PixelType> type = {}) const;

 private:
  WriteOptions write_;
};

/// The path, or "standard output" for "-".
std::string output_name(const std::filesystem::path& path);

/// Refuses --json where the image goes to standard output as well.
void check_report_has_room(bool json, const std::filesystem::path& path);

}  // namespace glconv::cli
