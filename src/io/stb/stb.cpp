// BMP, GIF, PSD, TGA, Radiance HDR and Softimage PIC, through stb_image.
#include <algorithm>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "io/formats.hpp"
#include "io/orientation.hpp"
#include "io/stb/checks.hpp"

namespace {

/// Owns what stb_image allocates on this thread, so that a decode can be left by an exception.
class Allocations {
 public:
  Allocations() = default;
  Allocations(const Allocations&) = delete;
  Allocations& operator=(const Allocations&) = delete;
  ~Allocations() {
    for (void* block : blocks) std::free(block);
    blocks.clear();
  }

  static void* resize(void* block, std::size_t bytes) {
    const auto slot =
        block == nullptr ? blocks.insert(blocks.end(), nullptr) : std::ranges::find(blocks, block);
    void* moved = std::realloc(block, std::max<std::size_t>(bytes, 1));
    if (moved != nullptr) *slot = moved;
    return moved;
  }

  static void release(void* block) {
    std::erase(blocks, block);
    std::free(block);
  }

 private:
  static inline thread_local std::vector<void*> blocks;
};

}  // namespace

#define STBI_MALLOC(bytes) Allocations::resize(nullptr, bytes)
#define STBI_REALLOC(block, bytes) Allocations::resize(block, bytes)
#define STBI_FREE(block) Allocations::release(block)
#define STBI_ASSERT(holds) ((holds) ? void() : glconv::fail("damaged image data"))
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_FAILURE_USERMSG
#define STBI_NO_STDIO
#define STBI_NO_JPEG
#define STBI_NO_PNG
#define STBI_NO_PNM
#include <stb_image.h>

namespace glconv::io {
namespace {

/// Feeds stb_image, and throws where it would read past the end and carry on with zeros.
struct Stream {
  std::string_view rest;
  /// The first read fills stb_image's own buffer. Only reads into that may come up short.
  const char* buffer = nullptr;

  static int read(void* self, char* to, int wanted) {
    auto& stream = *static_cast<Stream*>(self);
    if (stream.buffer == nullptr) stream.buffer = to;
    const std::size_t count = stream.rest.copy(to, wanted);
    if (count < static_cast<std::size_t>(wanted) && (count == 0 || to != stream.buffer)) fail_truncated();
    stream.rest.remove_prefix(count);
    return static_cast<int>(count);
  }
  static void skip(void* self, int count) {
    auto& stream = *static_cast<Stream*>(self);
    stream.rest.remove_prefix(std::min<std::size_t>(count, stream.rest.size()));
  }
  static int at_end(void* self) { return static_cast<Stream*>(self)->rest.empty() ? 1 : 0; }
};

int length_of(std::string_view bytes) {
  return static_cast<int>(std::min<std::size_t>(bytes.size(), INT_MAX));
}

using stb::is_bmp;
using stb::is_gif;
using stb::is_psd;

/// stb_image gives these an alpha channel whether or not the file has one.
bool may_gain_alpha(std::string_view bytes) { return is_gif(bytes) || is_psd(bytes) || is_bmp(bytes); }

bool recognizes(std::string_view bytes) {
  const Allocations allocations;
  int ignored = 0;
  return is_gif(bytes) || is_psd(bytes) || is_bmp(bytes) || stb::is_hdr(bytes) ||
         stbi_info_from_memory(as_unsigned(bytes), length_of(bytes), &ignored, &ignored, &ignored) != 0;
}

PixelType type_of(std::string_view bytes) {
  if (stbi_is_hdr_from_memory(as_unsigned(bytes), length_of(bytes)) != 0) return PixelType::f32;
  // stbi_is_16_bit misreads the depth of a PSD, the only one of these formats that has 16 bits.
  constexpr std::size_t psd_depth = 23;
  return is_psd(bytes) && bytes.size() > psd_depth && bytes[psd_depth] == 16 ? PixelType::u16 : PixelType::u8;
}

/// The pixels live as long as the current Allocations.
ImageView load(std::string_view bytes) {
  constexpr stbi_io_callbacks callbacks{Stream::read, Stream::skip, Stream::at_end};
  Stream stream{bytes};
  Size size;
  Format format{type_of(bytes)};
  // Where a PIC is damaged, stb_image converts a null pointer, unless it is asked for all four channels.
  const int asked = stb::is_pic(bytes) ? 4 : 0;
  const auto run = [&](auto loader) -> const void* {
    return loader(&callbacks, &stream, &size.width, &size.height, &format.channels, asked);
  };
  const void* pixels = format.type == PixelType::f32   ? run(stbi_loadf_from_callbacks)
                       : format.type == PixelType::u16 ? run(stbi_load_16_from_callbacks)
                                                       : run(stbi_load_from_callbacks);
  if (pixels == nullptr) fail("damaged or unsupported image data ({})", stbi_failure_reason());
  format.alpha = format.channels % 2 == 0;
  if (asked > format.channels)
    return ImageView(pixels, size, {format.type, asked}).channel_range(0, format.channels);
  return {pixels, size, format};
}

bool is_opaque(ImageView image) {
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      if (image.at(x, y, image.channels() - 1) != highest_value(image.type())) return false;
    }
  }
  return true;
}

std::unique_ptr<Decoder> open(Input& input) {
  const std::string_view bytes = input.all();
  const Allocations allocations;
  Size claimed;
  int channels = 0;
  if (stbi_info_from_memory(as_unsigned(bytes), length_of(bytes), &claimed.width, &claimed.height,
                            &channels) != 0) {
    // A BMP stored from the top down has a negative height.
    checked_size(claimed.width, std::abs(std::int64_t{claimed.height}), bytes.size());
  }
  const stb::Checked checked = stb::check(bytes);
  ImageView pixels =
      upright(load(checked.simplified.empty() ? bytes : checked.simplified), checked.orientation);
  if (pixels.format().alpha && (!checked.may_have_alpha || (may_gain_alpha(bytes) && is_opaque(pixels)))) {
    pixels = pixels.channel_range(0, pixels.format().color_channels());
  }
  Page page{};
  if (checked.has_layers) page.lose("its layers and further channels");
  return decoded(Image(pixels), std::move(page.metadata));
}

}  // namespace

const FileFormat& stb_format() {
  static const FileFormat format{
      .title = "BMP, GIF, PSD, TGA, HDR, PIC", .recognizes = recognizes, .open = open};
  return format;
}

}  // namespace glconv::io
