// Reads a file's pages and, as if they had been cropped, writes them with their metadata in the same format.
#include "io/deflate.hpp"
#include "io/formats.hpp"
#include "io/orientation.hpp"
#include "io/writer.hpp"
#include "target.hpp"

namespace {

using namespace glconv;

/// Random changes would never get past the checksums of a PNG's chunks.
std::string with_right_checksums(std::string_view bytes) {
  std::string png(bytes);
  for (std::size_t at = 8, length = 0; at + 12 <= png.size(); at += 12 + length) {
    length = io::to_unsigned(bytes.substr(at, 4), std::endian::big);
    if (length > png.size() - at - 12) break;
    png.replace(at + 8 + length, 4,
                io::to_bytes(io::crc32(bytes.substr(at + 4, 4 + length)), 4, std::endian::big));
  }
  return png;
}

void pass_through(const io::FileFormat& format, std::string_view bytes) {
  io::Input input = io::Input::in_memory(bytes);
  const auto decoder = format.open(input);
  // The file's length chooses among the ways through.
  const bool crop = bytes.size() % 2 == 0;
  const bool last_only = bytes.size() % 3 == 0;
  decoder->want({.masks = !last_only, .indices = true});
  io::Writer writer("/dev/null",
                    {.format = std::string(format.extensions.empty() ? "tif" : format.extensions[0]),
                     .keep_opaque = bytes.size() % 5 == 0});
  constexpr int most_pages = 64;
  constexpr std::int64_t most_values = 1 << 18;
  int pages = 0;
  while (auto page = decoder->next_page()) {
    if (++pages > most_pages || page->size.area() > most_values / page->format.channels ||
        (page->metadata.frame && page->metadata.frame->size().area() > most_values))
      return;
    Image image = Image::uninitialized(page->size, page->format);
    const int half = image.height() / 2;
    if (half > 0) decoder->read_rows(0, image.view().region({0, 0, image.width(), half}));
    decoder->read_rows(half, image.view().region({0, half, image.width(), image.height() - half}));
    if (last_only && pages < page->count) continue;
    if (last_only && std::exchange(page->count, 1) > 1) decoder->take_out(*page, true);
    const ImageView shown = io::upright(image, page->orientation);
    io::describe_upright(*page);
    page->metadata.described = page->size;
    page->source_type = page->format.type;
    page->values = io::Values::unchanged;
    if (crop) page->size = {std::max(page->size.width - 2, 1), std::max(page->size.height - 1, 1)};
    writer.add_page(*page);
    writer.write_rows(shown.region({0, 0, page->size.width, page->size.height}));
  }
  if (pages > 0) writer.finish();
}

}  // namespace

void fuzz(std::string_view bytes) {
  const io::FileFormat& format = io::FUZZED_FORMAT();
  if (!format.recognizes(bytes)) return;
  // As in the reader, the libraries' own exceptions count as refusals.
  io::naming("read", "fuzzed", [&] {
    pass_through(format, &format == &io::png_format() ? with_right_checksums(bytes) : bytes);
  });
}
