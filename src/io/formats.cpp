#include "io/formats.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "core/names.hpp"
#include "core/text.hpp"

namespace glconv {
namespace io {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view name;
  std::string_view magic;
  std::size_t offset = 0;
  bool is_video = false;
};

constexpr std::array<Signature, 36> unreadable = {{
    {"PAM", "P7\n"},
    {"WebP", "WEBP", 8},
    {"AVI", "AVI LIST", 8, true},
    {"HEIF", "ftyphei", 4},
    {"HEIF", "ftypmif", 4},
    {"AVIF", "ftypavi", 4},
    {"MP4 or QuickTime", "ftyp", 4, true},
    {"JPEG 2000", "jP  \r\n", 4},
    {"JPEG 2000", "\xFF\x4F\xFF\x51"},
    {"JPEG XL", "JXL \r\n", 4},
    {"JPEG XL", "\xFF\x0A"},
    {"QOI", "qoif"},
    {"DDS", "DDS |"},
    {"DPX", "SDPX"},
    {"DPX", "XPDS"},
    {"Sun raster", "\x59\xA6\x6A\x95"},
    {"SGI", "\x01\xDA"},
    {"GIMP", "gimp xcf"},
    {"camera raw", "FUJIFILMCCD-RAW"},
    {"camera raw", "IIRO"},
    {"camera raw", "IIU\0"sv},
    {"PDF", "%PDF-"},
    {"MATLAB .mat", "MAT-file", 11},
    {"HDF5", "\x89HDF"},
    {"DICOM", "DICM", 128},
    {"NIfTI", "n+1\0"sv, 344},
    {"MRC", "MAP ", 208},
    {"Zeiss CZI", "ZISRAWFILE"},
    {"Nikon ND2", "\xDA\xCE\xBE\x0A"},
    {"XISF", "XISF0100"},
    {"SER video", "LUCAM-RECORDER"},
    {"Matroska", "\x1A\x45\xDF\xA3", 0, true},
    {"gzip", "\x1F\x8B\x08"},
    {"bzip2", "1AY&SY", 4},
    {"xz", "\xFD\x37zXZ"},
    {"ZIP (.npz, .xlsx, .ods)", "PK\x03\x04"},
}};

}  // namespace

std::span<const FileFormat* const> file_formats() {
  // stb_image comes last, since its test for TGA is a guess.
  static const std::array table = {&png_format(),  &jpeg_format(), &tiff_format(), &exr_format(),
                                   &fits_format(), &npy_format(),  &pnm_format(),  &pfm_format(),
                                   &y4m_format(),  &raw_format(),  &stb_format()};
  return table;
}

const FileFormat* recognize(Input& input) {
  const std::string bytes = input.read_up_to(0, 4096);
  const std::string_view head = bytes;
  for (const FileFormat* format : file_formats()) {
    if (format->recognizes != nullptr && format->recognizes(head)) return format;
  }
  for (const Signature& signature : unreadable) {
    if (head.size() > signature.offset && head.substr(signature.offset).starts_with(signature.magic)) {
      if (signature.is_video) fail("{} video has to go through ffmpeg", signature.name);
      fail("{} files are not supported; unpack it, or convert it to TIFF, .npy or Y4M", signature.name);
    }
  }
  return nullptr;
}

const FileFormat* named_format(const std::filesystem::path& path, const WriteOptions& options) {
  const std::string name =
      lower_case(trim(options.format.empty() ? path.extension().string() : options.format, "."));
  if (name.empty()) return nullptr;
  for (const FileFormat* format : file_formats()) {
    if (std::ranges::count(format->extensions, name) != 0) return format;
  }
  constexpr std::array videos = {"mp4", "m4v", "mov", "mkv", "webm", "avi"};
  if (std::ranges::count(videos, name) != 0)
    fail<InvalidArgument>("cannot write '{}': such video has to go through ffmpeg", path.string());
  fail<InvalidArgument>("cannot write '{}' in the format '{}'; use one of {}", path.string(), name,
                        fmt::join(writable_formats(), ", "));
}

}  // namespace io

std::vector<std::string_view> writable_formats() {
  std::vector<std::string_view> names;
  for (const io::FileFormat* format : io::file_formats()) {
    if (!format->extensions.empty()) names.push_back(format->extensions.front());
  }
  return names;
}

PixelType storable_type(const std::filesystem::path& path, PixelType wanted, const WriteOptions& options) {
  const io::FileFormat* format = io::named_format(path, options);
  return format == nullptr ? wanted : format->holds.type(wanted);
}

Compression parse_compression(std::string_view name) {
  constexpr std::array<std::string_view, 3> names = {"auto", "none", "deflate"};
  return parse_name<Compression>("compression", names, name);
}

}  // namespace glconv
