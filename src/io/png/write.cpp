// Writes PNG's chunks itself, since no PNG library compresses on several threads.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "core/numbers.hpp"
#include "core/parallel.hpp"
#include "io/deflate.hpp"
#include "io/formats.hpp"
#include "io/png/png.hpp"
#include "io/xml.hpp"

namespace glconv::io {
namespace {

std::string word(std::uint64_t value) { return to_bytes(value, 4, std::endian::big); }

std::string chunk(std::string_view type, std::string_view data) {
  std::string bytes = word(data.size());
  bytes.reserve(data.size() + 12);
  bytes.append(type).append(data);
  bytes += word(crc32(std::string_view(bytes).substr(4)));
  return bytes;
}

std::string header_chunk(const Page& page) {
  constexpr std::array<char, 4> color_types = {0, 4, 2, 6};
  return chunk("IHDR", word(page.size.width) + word(page.size.height) +
                           static_cast<char>(8 * size_of(page.format.type)) +
                           color_types.at(page.format.channels - 1) + std::string(3, '\0'));
}

std::string resolution_chunk(Metadata::Resolution resolution, Notes& notes) {
  using Unit = Metadata::Resolution::Unit;
  const double factor = resolution.unit == Unit::none ? 1 : resolution.unit == Unit::inch ? 1 / 0.0254 : 100;
  const auto whole = [&](double value) {
    const double rounded = std::clamp<double>(std::round(value * factor), 1, INT32_MAX);
    if (std::abs(rounded / (value * factor) - 1) > 1e-3)
      notes.emplace_back("PNG cannot hold the pixel size exactly; TIFF can");
    return word(static_cast<std::uint64_t>(rounded));
  };
  return chunk("pHYs",
               whole(resolution.x) + whole(resolution.y) + static_cast<char>(resolution.unit != Unit::none));
}

std::string metadata_chunks(const Page& page, const Sink& sink) {
  const auto text = [](std::string_view keyword, std::string value) {
    // JPEG's and TIFF's text has no stated encoding. iTXt is UTF-8, and tEXt is Latin-1.
    if (xml::is_text(value)) return chunk("iTXt", std::string(keyword).append(png::plain_text) + value);
    std::ranges::replace(value, '\0', '\n');
    return chunk("tEXt", std::string(keyword) + '\0' + value);
  };
  std::string bytes = page.metadata.resolution ? resolution_chunk(*page.metadata.resolution, sink.notes) : "";
  for (const Metadata::Item& item : page.metadata.items) {
    if (item.kind == Kind::icc_profile)
      bytes += chunk("iCCP", std::string("ICC\0\0", 5) + deflate(item.bytes));
    if (item.kind == Kind::exif) bytes += chunk("eXIf", item.bytes);
    if (item.kind == Kind::xmp) bytes += text(png::xmp_keyword, item.bytes);
    if (item.kind == Kind::description) bytes += text(png::description_keyword, item.bytes);
    if (item.kind != Kind::png_chunk) continue;
    if (const auto data = png::updated_chunk(item.name, item.bytes, page, sink))
      bytes += chunk(item.name, *data);
  }
  return bytes;
}

/// Each byte less whichever of its left, upper and upper left neighbours is nearest to left + up - corner.
void paeth_filter(const std::uint8_t* above, const std::uint8_t* row, std::size_t count, std::size_t pixel,
                  std::uint8_t* __restrict filtered) {
  for (std::size_t i = 0; i < pixel; ++i) filtered[i] = row[i] - above[i];
  const auto distance = [](int value) { return std::max<std::int16_t>(value, -value); };
  for (std::size_t i = pixel; i < count; ++i) {
    const std::uint8_t left = row[i - pixel];
    const std::uint8_t up = above[i];
    const std::uint8_t corner = above[i - pixel];
    const std::int16_t to_left = distance(up - corner);
    const std::int16_t to_up = distance(left - corner);
    const std::int16_t to_corner = distance(left + up - 2 * corner);
    const std::uint8_t other = to_up <= to_corner ? up : corner;
    filtered[i] = row[i] - (to_left <= std::min(to_up, to_corner) ? left : other);
  }
}

class PngEncoder final : public Encoder {
 public:
  explicit PngEncoder(const Sink& sink) : sink_(sink) {}

  void add_page(const Page& page) override {
    sink_.output.write(std::string(png::signature) + header_chunk(page) + metadata_chunks(page, sink_) +
                       chunk("IDAT", zlib_start));
    last_row_ = Image({page.size.width, 1}, page.format);
  }

  void write_rows(ImageView rows) override {
    if (rows.type() == PixelType::u8) return compress(rows);
    Image big_endian(rows);
    reorder_bytes(big_endian, std::endian::big);
    compress(big_endian);
  }

  void finish() override { sink_.output.write(chunk("IDAT", zlib_end(adler_.sum)) + chunk("IEND", "")); }

 private:
  std::string filtered(ImageView rows, int first, int end) const {
    constexpr char paeth = 4;
    const std::size_t length = rows.row_bytes();
    std::string bytes((length + 1) * (end - first), paeth);
    auto* line = reinterpret_cast<std::uint8_t*>(bytes.data());
    for (int y = first; y < end; ++y, line += length + 1) {
      paeth_filter(y == 0 ? last_row_.view().row<std::uint8_t>(0) : rows.row<std::uint8_t>(y - 1),
                   rows.row<std::uint8_t>(y), length, rows.format().pixel_bytes(), line + 1);
    }
    return bytes;
  }

  void compress(ImageView rows) {
    const int step = static_cast<int>(ceil_div(deflate_piece_bytes, rows.row_bytes()));
    std::vector<std::pair<std::string, Adler>> pieces(ceil_div(rows.height(), step));
    parallel_for(static_cast<int>(pieces.size()), [&](int i) {
      const std::string bytes = filtered(rows, i * step, std::min((i + 1) * step, rows.height()));
      pieces[i] = {chunk("IDAT", deflate_piece(bytes)), Adler::of(bytes)};
    });
    for (const auto& [bytes, adler] : pieces) {
      sink_.output.write(bytes);
      adler_.append(adler);
    }
    copy_pixels(rows.region({0, rows.height() - 1, rows.width(), 1}), last_row_);
  }

  Sink sink_;
  Image last_row_;
  Adler adler_;
};

}  // namespace

const FileFormat& png_format() {
  static const FileFormat format{
      .title = "PNG",
      .extensions = {"png"},
      .media_type = "image/png",
      .recognizes = [](std::string_view head) { return head.starts_with(png::signature.substr(0, 4)); },
      .open = png::open,
      .create = create_as<PngEncoder>,
      .holds = {.type = unsigned_type,
                .alpha = Alpha::straight,
                .only_pictures = true,
                .resolution = true,
                .metadata = {Kind::icc_profile, Kind::exif, Kind::xmp, Kind::description, Kind::png_chunk}}};
  return format;
}

}  // namespace glconv::io
