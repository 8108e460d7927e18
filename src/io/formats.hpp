#pragma once

#include <algorithm>
#include <new>
#include <span>

#include "io/codec.hpp"

namespace glconv::io {

const FileFormat& png_format();
const FileFormat& jpeg_format();
const FileFormat& tiff_format();
const FileFormat& exr_format();
const FileFormat& fits_format();
const FileFormat& npy_format();
const FileFormat& pnm_format();
const FileFormat& pfm_format();
const FileFormat& y4m_format();
const FileFormat& raw_format();
const FileFormat& stb_format();

/// Frames with no header, as ReadOptions::raw describes them.
std::unique_ptr<Decoder> open_raw(Input& input, std::string_view description);
/// Throws InvalidArgument if the description is wrong.
void check_raw(std::string_view description);

std::span<const FileFormat* const> file_formats();

/// Null if the bytes are no image. Throws for a well-known format that cannot be read.
const FileFormat* recognize(Input& input);

/// Null where neither the options nor the path name a format. Throws for one that cannot be written.
const FileFormat* named_format(const std::filesystem::path& path, const WriteOptions& options);

/// Runs `action`, and puts the file's name before the cause of any failure.
template <class Action>
auto naming(std::string_view verb, const std::filesystem::path& path, Action action) {
  const auto name = [&]() -> std::string {
    return !is_pipe(path)    ? fmt::format("'{}'", path.string())
           : verb == "write" ? "standard output"
                             : "standard input";
  };
  try {
    return action();
  } catch (const std::bad_alloc&) {
    fail("cannot {} {}: out of memory", verb, name());
  } catch (const UnclearAxes& error) {
    fail<UnclearAxes>("cannot {} {}: {}", verb, name(), error.what());
  } catch (const std::exception& error) {
    // A cause may quote the file, and has to stay one line.
    std::string cause = error.what();
    std::ranges::replace(cause, '\n', ' ');
    fail("cannot {} {}: {}", verb, name(), cause);
  }
}

}  // namespace glconv::io
