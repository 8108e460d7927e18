#pragma once

#include "viewer/model/design.hpp"

namespace glconv::viewer {

/// The type that loses nothing of a result.
PixelType full_precision(PixelType input);

/// What a file's values are for, which decides how its result is saved.
enum class Content : std::uint8_t { photograph, video, measurements };
Content content_of(Format format, int pages);

/// A name in the current folder for the input's result, which no file has yet.
std::filesystem::path unused_output_name(const std::filesystem::path& input, Content content);
/// The same for a formula.
std::filesystem::path unused_formula_name(const std::filesystem::path& input);

/// The type that is `chosen`, or else full precision, except where other viewers would show that wrongly.
/// Nothing if the format cannot hold it. Throws if the name has no format.
std::optional<PixelType> type_to_save(const std::filesystem::path& output, PixelType input, Content content,
                                      std::optional<PixelType> chosen = {});

/// `shown`, unless another picture of the file needs more precision than that one does.
PixelType most_precise_picture(const std::filesystem::path& file, const ReadOptions& read, PixelType shown);

/// A run of `glconv filter`, which the window can either spell out or do itself.
struct FilterJob {
  std::filesystem::path input;
  std::filesystem::path output;
  Design design;
  std::optional<PixelType> type = {};
  ReadOptions read = {};
  PixelSize pixel_size = {};
  std::string device = "auto";

  std::string command_line() const;
  /// Writes what that command would, and returns a message that says what the file holds.
  std::string run(const FileFilter::Progress& progress = {}) const;
};

/// Throws if `output` is one of the files that the result is made from.
void spare_sources(const std::filesystem::path& output, const std::filesystem::path& original,
                   const Design& design);

}  // namespace glconv::viewer
