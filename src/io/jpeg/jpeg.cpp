// JPEG through libjpeg-turbo.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>

// It needs FILE declared, and jerror.h needs its version.
#include <jpeglib.h>

#include <jerror.h>

#include "io/formats.hpp"
#include "io/jpeg/pictures.hpp"
#include "io/jpeg/segments.hpp"

namespace glconv::io {
namespace {

using Unit = Metadata::Resolution::Unit;

[[noreturn]] void throw_error(j_common_ptr codec) {
  const int code = codec->err->msg_code;
  if (code == JWRN_JPEG_EOF) fail_truncated();
  std::array<char, JMSG_LENGTH_MAX> text{};
  codec->err->format_message(codec, text.data());
  fail("{}{}", codec->is_decompressor != 0 ? "bad or unsupported JPEG data: " : "", text.data());
}

/// libjpeg only warns of damage, and fills the rest with grey.
void throw_on_damage(j_common_ptr codec, int level) {
  constexpr std::array damage = {JWRN_JPEG_EOF, JWRN_HIT_MARKER, JWRN_HUFF_BAD_CODE, JWRN_ARITH_BAD_CODE,
                                 JWRN_MUST_RESYNC};
  if (level < 0 && std::ranges::count(damage, codec->err->msg_code) != 0) throw_error(codec);
}

template <class State>
struct Codec : State {
  jpeg_error_mgr errors{};

  Codec() : State{} {
    this->err = jpeg_std_error(&errors);
    errors.error_exit = throw_error;
    errors.emit_message = throw_on_damage;
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  ~Codec() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<State*>(this))); }
};

/// CMYK is stored as Photoshop began it, with 0 for full ink.
void invert(JSAMPLE* values, std::size_t count) {
  std::transform(values, values + count, values, [](JSAMPLE value) { return 255 - value; });
}

/// One picture.
class Picture {
 public:
  explicit Picture(std::string_view bytes) : bytes_(bytes) {
    jpeg_create_decompress(&jpeg_);
    constexpr int adobe = 14;
    for (int app = 1; app < 16; ++app) {
      if (app != adobe) jpeg_save_markers(&jpeg_, jpeg::app0 + app, UINT16_MAX);
    }
    jpeg_save_markers(&jpeg_, jpeg::comment, UINT16_MAX);
    read_header();
    // Huffman coding takes a bit for each block of 8x8.
    page_.size = checked_size(jpeg_.image_width, jpeg_.image_height, bytes_.size(),
                              jpeg_.arith_code != 0 ? best_compression : 1024);
    page_.format = {PixelType::u8, jpeg_.num_components};
    if (jpeg_.out_color_space == JCS_CMYK) page_.metadata.colors = Metadata::Colors::cmyk;
    describe();
  }

  const Page& page() const { return page_; }

  void read_rows(int first, MutableView rows) {
    const auto restart = [&] {
      jpeg_abort_decompress(&jpeg_);
      read_header();
      jpeg_start_decompress(&jpeg_);
    };
    cursor_.read(first, rows, restart, [&](int y, std::byte* bytes) {
      auto* row = reinterpret_cast<JSAMPLE*>(bytes);
      jpeg_read_scanlines(&jpeg_, &row, 1);
      if (page_.metadata.colors == Metadata::Colors::cmyk) invert(row, rows.row_bytes());
      if (y + 1 == page_.size.height) jpeg_finish_decompress(&jpeg_);
    });
  }

 private:
  void read_header() {
    jpeg_mem_src(&jpeg_, as_unsigned(bytes_), bytes_.size());
    jpeg_read_header(&jpeg_, TRUE);
  }

  void describe() {
    for (const auto* marker = jpeg_.marker_list; marker != nullptr; marker = marker->next) {
      jpeg::describe(marker->marker, as_text(marker->data, marker->data_length), page_);
    }
    const Metadata::Resolution density{1.0 * jpeg_.X_density, 1.0 * jpeg_.Y_density,
                                       static_cast<Unit>(jpeg_.density_unit)};
    if (density.x > 0 && density.y > 0 && density.unit <= Unit::centimetre &&
        (density.unit != Unit::none || density.x != density.y)) {
      page_.metadata.resolution = density;
    }
    JOCTET* profile = nullptr;
    unsigned length = 0;
    if (jpeg_read_icc_profile(&jpeg_, &profile, &length) == 0) return;
    const std::unique_ptr<JOCTET, decltype(&std::free)> owner(profile, std::free);
    page_.metadata.add(Kind::icc_profile, as_text(profile, length));
  }

  std::string_view bytes_;
  Codec<jpeg_decompress_struct> jpeg_;
  RowCursor cursor_;
  Page page_;
};

class JpegDecoder final : public Decoder {
 public:
  explicit JpegDecoder(Input& input) : pages_(jpeg::find_pages(input.all(), rest_)) {}

  std::optional<Page> next_page() override {
    if (read_ == pages_.size()) return std::nullopt;
    Page page = picture_.emplace(pages_[read_++]).page();
    page.count = std::ssize(pages_);
    page.metadata.losses.insert(page.metadata.losses.end(), rest_.metadata.losses.begin(),
                                rest_.metadata.losses.end());
    for (const std::string& remark : rest_.metadata.remarks) page.remark(remark);
    return page;
  }

  void read_rows(int first, MutableView rows) override { picture_->read_rows(first, rows); }

 private:
  /// Takes the reports about what is not a page.
  Page rest_;
  std::vector<std::string_view> pages_;
  std::size_t read_ = 0;
  std::optional<Picture> picture_;
};

class Destination : public jpeg_destination_mgr {
 public:
  explicit Destination(Output& output) : jpeg_destination_mgr{}, output_(output) {
    init_destination = [](j_compress_ptr jpeg) { of(jpeg).pass_on(0); };
    empty_output_buffer = [](j_compress_ptr jpeg) -> boolean {
      of(jpeg).pass_on(block_bytes);
      return TRUE;
    };
    term_destination = [](j_compress_ptr jpeg) {
      of(jpeg).pass_on(block_bytes - jpeg->dest->free_in_buffer);
    };
  }

 private:
  static constexpr std::size_t block_bytes = 1 << 16;
  static Destination& of(j_compress_ptr jpeg) { return *static_cast<Destination*>(jpeg->dest); }

  void pass_on(std::size_t count) {
    output_.write(as_text(block_.data(), count));
    next_output_byte = block_.data();
    free_in_buffer = block_bytes;
  }

  Output& output_;
  std::array<JOCTET, block_bytes> block_{};
};

class JpegEncoder final : public Encoder {
 public:
  explicit JpegEncoder(const Sink& sink) : sink_(sink), destination_(sink.output) {
    jpeg_create_compress(&jpeg_);
    jpeg_.dest = &destination_;
  }

  void add_page(const Page& page) override {
    const int channels = page.format.channels;
    jpeg_.image_width = page.size.width;
    jpeg_.image_height = page.size.height;
    jpeg_.input_components = channels;
    jpeg_.in_color_space = channels == 1 ? JCS_GRAYSCALE : channels == 3 ? JCS_RGB : JCS_CMYK;
    jpeg_set_defaults(&jpeg_);
    jpeg_set_quality(&jpeg_, sink_.options.quality, TRUE);
    // From here on, halving the chroma would be the largest loss.
    constexpr int full_chroma_quality = 90;
    if (sink_.options.quality >= full_chroma_quality)
      jpeg_.comp_info->h_samp_factor = jpeg_.comp_info->v_samp_factor = 1;
    if (page.metadata.resolution) set_density(*page.metadata.resolution);
    jpeg_start_compress(&jpeg_, TRUE);
    for (const jpeg::Segment& segment : jpeg::segments_for(page, sink_.notes)) {
      jpeg_write_marker(&jpeg_, segment.marker, as_unsigned(segment.bytes), segment.bytes.size());
    }
    const std::string_view profile = page.metadata.find(Kind::icc_profile);
    if (!profile.empty()) jpeg_write_icc_profile(&jpeg_, as_unsigned(profile), profile.size());
  }

  void write_rows(ImageView rows) override {
    std::vector<JSAMPLE> copy(rows.row_bytes());
    for (int y = 0; y < rows.height(); ++y) {
      JSAMPLE* row = copy.data();
      std::copy_n(rows.row<JSAMPLE>(y), copy.size(), row);
      if (jpeg_.in_color_space == JCS_CMYK) invert(row, copy.size());
      jpeg_write_scanlines(&jpeg_, &row, 1);
    }
  }

  void finish() override { jpeg_finish_compress(&jpeg_); }

 private:
  /// In whole numbers, so in whichever unit is nearest.
  void set_density(Metadata::Resolution given) {
    for (const Unit unit : {given.unit, given.unit == Unit::centimetre ? Unit::inch : given.unit}) {
      const double x = given.x * (unit == given.unit ? 1 : 2.54);
      const double y = given.y * (unit == given.unit ? 1 : 2.54);
      const auto fits = [](double value) {
        return value < UINT16_MAX && std::abs(std::round(value) / value - 1) < 1e-3;
      };
      if (!fits(x) || !fits(y)) continue;
      jpeg_.write_JFIF_header = TRUE;
      jpeg_.density_unit = static_cast<UINT8>(unit);
      jpeg_.X_density = std::lround(x);
      jpeg_.Y_density = std::lround(y);
      return;
    }
    sink_.notes.emplace_back("JPEG cannot hold the input's pixel size; TIFF can");
  }

  Sink sink_;
  Destination destination_;
  Codec<jpeg_compress_struct> jpeg_;
};

}  // namespace

const FileFormat& jpeg_format() {
  static const FileFormat format{
      .title = "JPEG",
      .extensions = {"jpg", "jpeg"},
      .media_type = "image/jpeg",
      .recognizes = [](std::string_view head) { return head.starts_with("\xFF\xD8"); },
      .open = open_as<JpegDecoder>,
      .create = create_as<JpegEncoder>,
      .holds = {.type = [](PixelType) { return PixelType::u8; },
                .only_pictures = true,
                .cmyk = true,
                .resolution = true,
                .metadata = {Kind::icc_profile, Kind::exif, Kind::xmp, Kind::iptc, Kind::description}}};
  return format;
}

}  // namespace glconv::io
