// PNG through libspng which, unlike stb_image, verifies checksums and decodes row by row.
#include <spng.h>

#include "io/png/plain_rows.hpp"
#include "io/png/png.hpp"

namespace glconv::io::png {
namespace {

constexpr auto big = std::endian::big;

void check(int status) {
  if (status == SPNG_IO_EOF) fail_truncated();
  if (status != SPNG_OK && status != SPNG_EOI) fail("bad PNG data: {}", spng_strerror(status));
}

class PngDecoder final : public OnePageDecoder {
 public:
  explicit PngDecoder(Input& input) : bytes_(input.all()) {
    start();
    spng_ihdr header{};
    check(spng_get_ihdr(png_.get(), &header));
    page_.size = checked_size(header.width, header.height, bytes_.size());
    pixel_chunks_ = read_chunks(bytes_, page_);
    spng_trns transparency{};
    const bool keyed = spng_get_trns(png_.get(), &transparency) == SPNG_OK;
    const bool color = (header.color_type & SPNG_COLOR_TYPE_TRUECOLOR) != 0;
    const bool alpha = keyed || (header.color_type & SPNG_COLOR_TYPE_GRAYSCALE_ALPHA) != 0;
    page_.format = {header.bit_depth == 16 ? PixelType::u16 : PixelType::u8,
                    (color ? 3 : 1) + (alpha ? 1 : 0), alpha};
    expands_ = keyed || header.bit_depth < 8 || header.color_type == SPNG_COLOR_TYPE_INDEXED;
    interlaced_ = header.interlace_method != 0;
    if (spng_iccp profile{}; spng_get_iccp(png_.get(), &profile) == SPNG_OK) {
      page_.metadata.add(Kind::icc_profile, {profile.profile, profile.profile_len});
    }
  }

  void read_rows(int first, MutableView rows) override {
    if (interlaced_) {
      if (whole_.size().empty()) decode_whole();
      return copy_pixels(as_page(whole_).region({0, first, rows.width(), rows.height()}), rows);
    }
    expands_ ? read_expanded(first, rows) : read_plain(first, rows);
  }

 private:
  void read_plain(int first, MutableView rows) {
    const auto restart = [&] { plain_.emplace(pixel_chunks_, page_.size.width, page_.format); };
    cursor_.read(first, rows, restart, [&](int y, std::byte* row) {
      plain_->read(row);
      if (y + 1 == page_.size.height) plain_->finish();
    });
    reorder_bytes(rows, big);
  }

  void read_expanded(int first, MutableView rows) {
    Image decoded = Image::uninitialized({rows.width(), 1}, decoded_format());
    const auto restart = [&] {
      start();
      check(spng_decode_image(png_.get(), nullptr, 0, layout(), SPNG_DECODE_TRNS | SPNG_DECODE_PROGRESSIVE));
    };
    cursor_.read(first, rows, restart, [&](int, std::byte* row) {
      check(spng_decode_row(png_.get(), decoded.view().data(), decoded.view().row_bytes()));
      copy_pixels(as_page(decoded), {row, decoded.size(), page_.format});
    });
  }

  void start() {
    png_.reset(spng_ctx_new(0));
    if (!png_) throw std::bad_alloc();
    constexpr std::size_t most_metadata_bytes = std::size_t{256} << 20;
    check(spng_set_chunk_limits(png_.get(), most_metadata_bytes, most_metadata_bytes));
    check(spng_set_png_buffer(png_.get(), bytes_.data(), bytes_.size()));
  }

  /// Palettes, low depths and colour keys expand only to RGBA, of which grey takes R and A.
  Format decoded_format() const { return expands_ ? Format{page_.format.type, 4, true} : page_.format; }
  int layout() const {
    return !expands_ ? SPNG_FMT_PNG : page_.format.type == PixelType::u16 ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8;
  }
  ImageView as_page(ImageView decoded) const {
    Strides strides = decoded.strides();
    if (expands_ && page_.format.color_channels() == 1) strides.channel *= 3;
    return {decoded.data(), decoded.size(), page_.format, strides};
  }

  void decode_whole() {
    whole_ = Image::uninitialized(page_.size, decoded_format());
    check(spng_decode_image(png_.get(), whole_.view().data(), bytes_of(whole_).size(), layout(),
                            SPNG_DECODE_TRNS));
  }

  std::string_view bytes_;
  std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> png_{nullptr, spng_ctx_free};
  bool expands_ = false;
  bool interlaced_ = false;
  std::vector<std::string_view> pixel_chunks_;
  std::optional<PlainRows> plain_;
  RowCursor cursor_;
  Image whole_;
};

}  // namespace

std::unique_ptr<Decoder> open(Input& input) { return open_as<PngDecoder>(input); }

}  // namespace glconv::io::png
