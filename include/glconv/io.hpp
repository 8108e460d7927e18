#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "glconv/error.hpp"
#include "glconv/image.hpp"
#include "glconv/kernel.hpp"
#include "glconv/metadata.hpp"

// Files. Link glconv::io for these. The path "-" is standard input or standard output.
namespace glconv {

struct ReadOptions {
  /// Take only this page of a stack, counting from 0.
  std::optional<int> page = {};
  /// The file is video frames with no header, of this size and ffmpeg pixel format: "1920x1080:rgb24".
  std::string raw = {};
  /// Take only the planes of this name, in either case: "SCI", or "SCI,2" where several have it.
  std::string name = {};
  /// What the axes are, from the slowest, as in "zyx", "yxc" or "tzcyx"; q is any other. It overrides what
  /// the file says, and means nothing for a file of one plane.
  std::string axes = {};
  /// Take note of what the file marks as missing, in Metadata::missing. An image that has such pixels comes
  /// as floats, with NaN in their place.
  bool missing_as_nan = false;
};

/// A file does not say what its axes are, or has no Z. ReadOptions::axes may settle that.
class UnclearAxes : public Error {
 public:
  using Error::Error;
};

/// One image of a file.
struct Plane {
  /// What ReadOptions::page calls it. TIFF's masks and previews have no number.
  std::optional<int> page;
  Size size;
  Format format;
  Meaning meaning;
};

/// In the order stored. Of a video, those of the first frame.
std::vector<Plane> list_planes(const std::filesystem::path& path, const ReadOptions& options = {});

/// Values come as they are stored, turned as the file's orientation says; only CMYK becomes RGB. The contents
/// decide the format, not the name. A stack is refused unless a page is chosen. Throws Error, naming the file
/// and the cause.
Image read_image(const std::filesystem::path& path, const ReadOptions& options = {},
                 Metadata* metadata = nullptr);

/// The planes along a file's Z axis, as one image. Where it has several volumes, such as channels or times,
/// ReadOptions::page chooses the one that holds that page.
Image read_volume(const std::filesystem::path& path, const ReadOptions& options = {},
                  Metadata* metadata = nullptr);

enum class Compression : std::uint8_t { automatic, none, deflate };
Compression parse_compression(std::string_view name);

struct WriteOptions {
  /// One of writable_formats(). If empty, the path's extension decides. With no extension either, as for a
  /// pipe, it is PNG where that holds the image exactly, and .npy otherwise.
  std::string format = {};
  /// Store this type, rounding and saturating without any scaling.
  std::optional<PixelType> type = {};
  /// Of JPEG, from 1 to 100.
  int quality = 90;
  /// Of TIFF. Automatic is deflate, unless the image comes from an uncompressed TIFF file.
  Compression compression = Compression::automatic;
  /// Keep makers' notes and other metadata that cannot be looked into, and so may hold the original picture.
  bool keep_opaque = false;
  /// Where the result of another input goes, if it is filtered in the same way. The files of an OME set stay
  /// linked only if all of them are.
  std::function<std::optional<std::filesystem::path>(const std::filesystem::path& input)> result_of = {};
};

/// As in "png".
std::vector<std::string_view> writable_formats();

/// The type that write_image() would store an image of type `wanted` in. Throws InvalidArgument if the
/// destination names no format that can be written, so it also serves as a check before long work.
PixelType storable_type(const std::filesystem::path& path, PixelType wanted,
                        const WriteOptions& options = {});

/// Returns one line for the user about each thing that the format could not hold. The file appears whole or
/// not at all: a failure leaves an existing one as it was. Refuses to replace the file that the metadata came
/// from if a page, a plane, a table or a video of that file would be lost. A volume becomes a stack along Z,
/// and is refused where the format holds only one plane.
std::vector<std::string> write_image(const std::filesystem::path& path, ImageView image,
                                     const WriteOptions& options = {}, const Metadata& metadata = {});

/// Throws, as write_image() would, if writing to `path` would replace the file that the metadata came from,
/// and lose a part of it that was not read.
void check_replacement(const std::filesystem::path& path, const Metadata& metadata);

/// For the handler of a signal that ends the process. Where a file system has no nameless files, unfinished
/// outputs are hidden files, which this removes.
void remove_unfinished_files() noexcept;

/// Matrices in .npy files, as Gemm takes them: complex numbers are two channels. A 1-D array is one row.
Image read_matrix(const std::filesystem::path& path);
void write_matrix(const std::filesystem::path& path, ImageView matrix);

/// A generator or literal as parse_kernel() takes them, or the name of a text, .npy or image file. A wrong
/// generator or literal throws InvalidArgument; a file that cannot be used throws Error.
Kernel load_kernel(std::string_view argument);

}  // namespace glconv
