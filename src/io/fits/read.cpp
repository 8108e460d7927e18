// FITS through CFITSIO. It only ever sees bytes, since it would take a name for a URL or a filter.
#include <fitsio.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "core/numbers.hpp"
#include "io/fits/fits.hpp"
#include "io/memory.hpp"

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

class FitsDecoder final : public Decoder {
 public:
  explicit FitsDecoder(Input& input)
      : file_bytes_(input.size()),
        // Some cameras leave out the padding at the end.
        blocks_(input, round_up<std::uint64_t>(file_bytes_, block_bytes)),
        memory_(blocks_.data()),
        memory_bytes_(blocks_.bytes().size()) {
    fitsfile* file = nullptr;
    call(ffomem, &file, "input", READONLY, &memory_, &memory_bytes_, 0, nullptr);
    file_.reset(file);
    list_images();
    settle_roles();
  }

  void want(const Wanted& wanted) override { missing_as_nan_ = wanted.missing_as_nan; }

  std::optional<Page> next_page() override {
    const bool next_image = current_ == nullptr || ++plane_ == current_->planes;
    if (next_image) {
      if (images_read_ == images_.size()) return std::nullopt;
      current_ = &images_[images_read_++];
      plane_ = 0;
      call(ffmahd, file_.get(), current_->number, nullptr);
      values_ = find_values(*current_);
    }
    Page page{.size = current_->size,
              .format = {values_.type},
              .count = pages_,
              .storage = {values_.stored},
              .rank = current_->is_row ? 1 : 0};
    describe(page);
    if (missing_as_nan_ && page.meaning().role == Role::picture) page.metadata.missing = {values_.blank};
    page.has_mask = missing_as_nan_ && picture_of(*current_) != nullptr;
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

  void read_rows(int first, MutableView rows) override { read_values(values_, first, rows); }

  void read_mask(int first, MutableView rows) override {
    const Unit& picture = *picture_of(*current_);
    call(ffmahd, file_.get(), picture.number, nullptr);
    const Reading own = find_values(picture);
    Image values = Image::uninitialized(rows.size(), {PixelType::f64});
    read_values({.type = PixelType::f64, .finds_blanks = own.finds_blanks || own.blank}, first, values);
    call(ffmahd, file_.get(), current_->number, nullptr);
    std::ranges::transform(std::span(values.view().row<double>(0), rows.size().area()),
                           rows.row<std::uint8_t>(0),
                           [](double value) { return std::isnan(value) ? 0 : 255; });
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

  /// How a unit's values are read.
  struct Reading {
    PixelType type = PixelType::f32;
    const SampleType* stored = nullptr;
    /// Blanks become NaN, or else stay this integer.
    bool finds_blanks = false;
    std::optional<double> blank = {};
  };

  /// Of the unit that CFITSIO is at.
  void read_values(const Reading& values, int first, MutableView rows) {
    constexpr std::array codes = {TBYTE, TUSHORT, TSHORT, TINT, 0, TFLOAT, TDOUBLE};
    float float_nan = NAN;
    double double_nan = NAN;
    void* blank = !values.finds_blanks            ? nullptr
                  : values.type == PixelType::f32 ? static_cast<void*>(&float_nan)
                                                  : &double_nan;
    int met_blank = 0;
    call(ffgpv, file_.get(), codes.at(static_cast<std::size_t>(values.type)),
         1 + (plane_ * current_->size.height + first) * rows.width(), rows.size().area(), blank, rows.data(),
         &met_blank);
    blocks_.release();
  }

  /// The picture that an uncertainty is that of: the nearest that fits, and of its version if there is one.
  const Unit* picture_of(const Unit& unit) const {
    const Unit* best = nullptr;
    const auto distance = [&](const Unit& other) {
      return std::tuple(other.meaning.version != unit.meaning.version, other.number > unit.number,
                        std::abs(other.number - unit.number));
    };
    for (const Unit& other : images_) {
      if (unit.meaning.role == Role::uncertainty && other.meaning.role == Role::picture &&
          other.size == unit.size && other.planes == unit.planes &&
          (best == nullptr || distance(other) < distance(*best)))
        best = &other;
    }
    return best;
  }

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
    const std::string_view bytes = blocks_.bytes();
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

  /// Of the unit that CFITSIO is at. Integers that are scaled become floats, and so do those that may be
  /// BLANK, unless the caller looks for missing pixels itself.
  Reading find_values(const Unit& unit) const {
    int bits = 0;
    call(ffgidt, file_.get(), &bits);
    const double zero = keyword("BZERO").value_or(0);
    const bool whole = bits > 0 && keyword("BSCALE").value_or(1) == 1;
    const bool is_unsigned = zero == std::ldexp(1.0, bits - 1);
    // Asked to look for blanks among plain floats, CFITSIO would also turn infinities into NaN.
    const Reading floats{bits == 8 || bits == 16 || bits == -32 ? PixelType::f32 : PixelType::f64, nullptr,
                         bits > 0 ? keyword("BLANK") || keyword("ZBLANK") : is_compressed()};
    if (!whole) return floats;
    const SampleType* stored =
        SampleType::find(zero == 0   ? fmt::format("{}{}", bits == 8 ? 'u' : 'i', bits / 8)
                         : bits == 8 ? std::string(zero == -128 ? "i1" : "")
                                     : fmt::format("u{}", is_unsigned ? bits / 8 : 0));
    if (stored == nullptr) return floats;
    const bool is_widened = stored->convert != nullptr;
    if (!floats.finds_blanks) return {stored->type, is_widened ? stored : nullptr};
    if (!missing_as_nan_ || is_widened || is_compressed() || unit.meaning.role != Role::picture ||
        !keyword("BLANK"))
      return floats;
    return {.type = stored->type, .blank = *keyword("BLANK") + zero};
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
    if (!current_->lengths.empty()) metadata.add(Kind::fits_header, "cube", axes_item, true);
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
  FileBytes blocks_;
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
  Reading values_;
  bool missing_as_nan_ = false;
};

}  // namespace

std::unique_ptr<Decoder> open(Input& input) { return open_as<FitsDecoder>(input); }

}  // namespace glconv::io::fits
