// FITS through CFITSIO. It only ever sees bytes, since it would take a name for a URL or a filter.
#include <fitsio.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "core/numbers.hpp"
#include "io/fits/fits.hpp"

namespace glconv::io::fits {
namespace {

/// Calls a CFITSIO function, with its status as the last argument.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
  int status = 0;
  function(arguments..., &status);
  if (status == 0) return;
  if (status == END_OF_FILE || status == READ_ERROR) fail_truncated();
  std::array<char, FLEN_STATUS> text{};
  fits_get_errstatus(status, text.data());
  fail("bad FITS data: {}", text.data());
}

void erase_storage_cards(Header& header) {
  constexpr std::array names = {"SIMPLE", "XTENSION", "BITPIX",   "EXTEND",  "PCOUNT",   "GCOUNT",  "BZERO",
                                "BSCALE", "BLANK",    "CHECKSUM", "DATASUM", "ZHECKSUM", "ZDATASUM"};
  for (const std::string& key : header.keys()) {
    if (key.starts_with("NAXIS") || std::ranges::count(names, key) != 0) header.erase(key);
  }
}

/// A row for each block, since an image gets huge pages and a string does not.
Image read_blocks(Input& input) {
  const auto count = static_cast<int>(ceil_div<std::uint64_t>(input.size(), block_bytes));
  Image blocks = Image::uninitialized({static_cast<int>(block_bytes), count}, {PixelType::u8});
  // Some cameras leave out the padding at the end.
  std::fill_n(blocks.view().row(count - 1), block_bytes, std::byte{});
  input.read(0, blocks.view().data(), input.size());
  return blocks;
}

class FitsDecoder final : public Decoder {
 public:
  explicit FitsDecoder(Input& input)
      : file_bytes_(input.size()),
        blocks_(read_blocks(input)),
        memory_(blocks_.view().data()),
        memory_bytes_(bytes_of(blocks_).size()) {
    fitsfile* file = nullptr;
    call(ffomem, &file, "input", READONLY, &memory_, &memory_bytes_, 0, nullptr);
    file_.reset(file);
    list_images();
    settle_roles();
  }

  std::optional<Page> next_page() override {
    const bool next_image = current_ == nullptr || ++plane_ == current_->planes;
    if (next_image) {
      if (images_read_ == images_.size()) return std::nullopt;
      current_ = &images_[images_read_++];
      plane_ = 0;
      call(ffmahd, file_.get(), current_->number, nullptr);
      find_type();
    }
    Page page{.size = current_->size,
              .format = {type_},
              .count = pages_,
              .storage = {stored_},
              .rank = current_->is_row ? 1 : 0};
    describe(page);
    return page;
  }

  void take_out(Page& page, bool alone) override {
    Metadata& metadata = page.metadata;
    const bool from_cube = alone && current_->planes > 1;
    std::erase_if(metadata.items, [&](const Metadata::Item& item) {
      return from_cube || item.name == before_item || item.name == after_item;
    });
    if (from_cube) {
      Header header = current_->header;
      describe_plane(header, page.meaning().axes);
      metadata.add(Kind::fits_header, header.cards(), cards_item);
    }
    const bool has_empty_primary = Header(units_[0]).number("NAXIS") == 0;
    if (has_empty_primary) metadata.add(Kind::fits_header, units_[0], before_item);
    std::size_t kept = has_empty_primary ? 2 : 1;
    for (std::size_t i = 1; i < units_.size() && (alone || plane_ == 0); ++i) {
      if (!refers_to(current_->header, Header(units_[i]))) continue;
      metadata.add(Kind::fits_header, units_[i], after_item);
      ++kept;
    }
    if (kept < units_.size() && (alone || plane_ == 0))
      page.remark("the file's other images and tables were left out");
  }

  void read_rows(int first, MutableView rows) override {
    constexpr std::array codes = {TBYTE, TUSHORT, TSHORT, TINT, 0, TFLOAT, TDOUBLE};
    float float_nan = NAN;
    double double_nan = NAN;
    void* blank = !has_blanks_              ? nullptr
                  : type_ == PixelType::f32 ? static_cast<void*>(&float_nan)
                                            : &double_nan;
    int met_blank = 0;
    call(ffgpv, file_.get(), codes.at(static_cast<std::size_t>(type_)),
         1 + (plane_ * current_->size.height + first) * rows.width(), rows.size().area(), blank, rows.data(),
         &met_blank);
  }

 private:
  struct Unit {
    int number = 0;
    Size size;
    std::int64_t planes = 1;
    std::vector<std::int64_t> lengths;
    bool is_row = false;
    Header header;
    Meaning meaning;
  };
  struct Close {
    void operator()(fitsfile* file) const {
      int status = 0;
      fits_close_file(file, &status);
    }
  };

  bool is_compressed() const {
    int status = 0;
    return fits_is_compressed_image(file_.get(), &status) != 0;
  }

  /// Nothing if the current unit is a table, or has no pixels.
  std::optional<Unit> current_image(int kind, std::uint64_t data_start) const {
    std::array<LONGLONG, 99> lengths{};
    int bits = 0;
    int axes = 0;
    if (kind == IMAGE_HDU) call(ffgiprll, file_.get(), lengths.size(), &bits, &axes, lengths.data());
    if (axes == 0 || axes > std::ssize(lengths) ||
        std::count(lengths.begin(), lengths.begin() + axes, 0) != 0)
      return {};
    Unit unit;
    unit.size = checked_size(lengths[0], axes > 1 ? lengths[1] : 1, file_bytes_, best_compression);
    for (int axis = 2; axis < axes; ++axis) {
      if (lengths.at(axis) < 0 || lengths.at(axis) > (1 << 24) / unit.planes)
        fail("it claims more than the limit of 16777216 planes");
      unit.planes *= lengths.at(axis);
      unit.lengths.push_back(lengths.at(axis));
    }
    unit.is_row = axes == 1;
    const double bytes = static_cast<double>(unit.size.area()) * unit.planes * std::abs(bits) / 8;
    if (!is_compressed() && data_start + bytes > file_bytes_) fail_truncated();
    return unit;
  }

  void list_images() {
    const std::string_view bytes = bytes_of(blocks_);
    const Header primary(bytes);
    LONGLONG end = 0;
    for (int number = 1; number == 1 || bytes.substr(end).starts_with("XTENSION"); ++number) {
      int kind = 0;
      LONGLONG start = 0;
      LONGLONG data_start = 0;
      check_tiles(bytes.substr(end));
      call(ffmahd, file_.get(), number, &kind);
      call(ffghadll, file_.get(), &start, &data_start, &end);
      if (end <= start || end > std::ssize(bytes)) fail_truncated();
      units_.push_back(bytes.substr(start, end - start));
      std::optional<Unit> unit = current_image(kind, data_start);
      if (!unit) continue;
      unit->number = number;
      unit->header = read_header();
      unit->meaning = meaning_of(unit->header, primary, unit->lengths);
      unit->meaning.series = static_cast<int>(images_.size());
      if (number == 1 && unit->meaning.name.empty()) unit->meaning.name = "PRIMARY";
      pages_ += unit->planes;
      images_.push_back(std::move(*unit));
    }
    if (images_.empty()) fail("it holds only tables, and no image");
    has_trailer_ = is_more_than_padding(bytes.substr(end));
  }

  /// Some roles show only beside the file's other images.
  void settle_roles() {
    const auto is_picture = [](const Unit& unit) { return unit.meaning.role == Role::picture; };
    // In a file of nothing but masks, one for each detector, they are what the user wants filtered.
    const Role filtered = std::ranges::any_of(images_, is_picture) ? Role::picture : images_[0].meaning.role;
    for (Unit& unit : images_) {
      if (unit.meaning.role == filtered) unit.meaning.role = Role::picture;
    }
    const bool has_plane =
        std::ranges::any_of(images_, [&](const Unit& unit) { return is_picture(unit) && !unit.is_row; });
    for (Unit& unit : images_) {
      if (is_picture(unit) && unit.is_row && has_plane) unit.meaning.role = Role::lookup_table;
    }
    for (Unit& unit : images_) {
      if (is_picture(unit)) continue;
      const auto picture = std::ranges::find_if(
          images_, [&](const Unit& other) { return is_picture(other) && other.size == unit.size; });
      unit.meaning.on_picture_grid = picture != images_.end() && !is_distortion_table(unit.header);
      unit.meaning.mosaic = unit.meaning.on_picture_grid ? picture->meaning.mosaic : Size{1, 1};
    }
  }

  std::optional<double> keyword(const char* name) const {
    double value = 0;
    int status = 0;
    fits_read_key_dbl(file_.get(), name, &value, nullptr, &status);
    return status == 0 ? std::optional(value) : std::nullopt;
  }

  /// Integers that are scaled, or may be BLANK, become floats.
  void find_type() {
    int bits = 0;
    call(ffgidt, file_.get(), &bits);
    const double zero = keyword("BZERO").value_or(0);
    // Asked to look for blanks among plain floats, CFITSIO would also turn infinities into NaN.
    has_blanks_ = bits > 0 ? keyword("BLANK") || keyword("ZBLANK") : is_compressed();
    const bool whole = bits > 0 && !has_blanks_ && keyword("BSCALE").value_or(1) == 1;
    const bool is_unsigned = zero == std::ldexp(1.0, bits - 1);
    stored_ = !whole ? nullptr
                     : SampleType::find(bits == 8 && zero == -128   ? "i1"
                                        : bits == 32 && is_unsigned ? "u4"
                                        : bits == 64 && zero == 0   ? "i8"
                                        : bits == 64 && is_unsigned ? "u8"
                                                                    : "");
    if (whole && bits == 8 && (zero == 0 || zero == -128)) {
      type_ = zero == 0 ? PixelType::u8 : PixelType::i16;
    } else if (whole && bits == 16 && (zero == 0 || zero == 32768)) {
      type_ = zero == 0 ? PixelType::i16 : PixelType::u16;
    } else if (whole && bits == 32 && zero == 0) {
      type_ = PixelType::i32;
    } else {
      type_ = bits == 8 || bits == 16 || bits == -32 ? PixelType::f32 : PixelType::f64;
    }
  }

  Header read_header() const {
    char* text = nullptr;
    int count = 0;
    // For a compressed image, this is the header of the image inside.
    call(ffcnvthdr2str, file_.get(), 0, nullptr, 0, &text, &count);
    Header header(text);
    call(fffree, text);
    erase_storage_cards(header);
    return header;
  }

  void describe(Page& page) const {
    Metadata& metadata = page.metadata;
    page.meaning() = current_->meaning;
    page.meaning().axes = placed(current_->meaning.axes, plane_);
    metadata.add(Kind::fits_header, current_->header.cards(), cards_item);
    metadata.add(Kind::fits_header, fmt::format("{}", fmt::join(current_->lengths, " ")), axes_item, true);
    if (plane_ > 0) return;
    if (has_trailer_) page.lose("the data after its last unit");
    const std::size_t own = current_->number - 1;
    const Role role = current_->meaning.role;
    if (role != Role::picture && role != Role::uncertainty)
      metadata.add(Kind::fits_header, units_[own], stored_item);
    for (std::size_t i = images_read_ > 1 ? images_[images_read_ - 2].number : 0; i < own; ++i)
      metadata.add(Kind::fits_header, units_[i], before_item);
    for (std::size_t i = own + 1; images_read_ == images_.size() && i < units_.size(); ++i)
      metadata.add(Kind::fits_header, units_[i], after_item);
  }

  std::uint64_t file_bytes_;
  Image blocks_;
  /// CFITSIO keeps the addresses of these two.
  void* memory_ = nullptr;
  std::size_t memory_bytes_ = 0;
  std::unique_ptr<fitsfile, Close> file_;
  std::vector<Unit> images_;
  std::vector<std::string_view> units_;
  bool has_trailer_ = false;
  std::int64_t pages_ = 0;
  std::size_t images_read_ = 0;
  const Unit* current_ = nullptr;
  std::int64_t plane_ = 0;
  PixelType type_ = PixelType::f32;
  const SampleType* stored_ = nullptr;
  bool has_blanks_ = false;
};

}  // namespace

std::unique_ptr<Decoder> open(Input& input) { return open_as<FitsDecoder>(input); }

}  // namespace glconv::io::fits
