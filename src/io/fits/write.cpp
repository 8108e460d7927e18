// A FITS image is cards of text and then big-endian values, so it is written as it comes, which CFITSIO can
// do only to a file that it opens by name.
#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "io/fits/fits.hpp"
#include "io/formats.hpp"

namespace glconv::io {
namespace {

using fits::Header;
using Lengths = std::vector<std::int64_t>;

const SampleType& sample_type_of(const Page& page) {
  return page.storage.type != nullptr && page.storage.type->narrow != nullptr
             ? *page.storage.type
             : SampleType::of(page.format.type);
}

/// FITS has unsigned bytes and signed words. The others are stored with their top bit flipped.
bool is_offset(const SampleType& type) { return type.code[0] == (size_of(type.carrier) == 1 ? 'i' : 'u'); }

template <class Word>
void flip_top_bit(MutableView values) {
  for (Word& word : std::span(values.row<Word>(0), values.size().area()))
    word ^= Word{1} << (8 * sizeof(Word) - 1);
}

Header storage_cards(const SampleType& type, const Lengths& lengths, bool primary) {
  Header header;
  primary ? header.set("SIMPLE", "T") : header.set_text("XTENSION", "IMAGE");
  const int bits = 8 * static_cast<int>(size_of(type.carrier));
  header.set("BITPIX", std::to_string(type.code[0] == 'f' ? -bits : bits));
  header.set("NAXIS", std::to_string(lengths.size()));
  for (std::size_t i = 0; i < lengths.size(); ++i)
    header.set(fmt::format("NAXIS{}", i + 1), std::to_string(lengths[i]));
  if (primary) header.set("EXTEND", "T");
  if (!primary) header.set("PCOUNT", "0");
  if (!primary) header.set("GCOUNT", "1");
  if (!is_offset(type)) return header;
  header.set("BSCALE", "1");
  header.set("BZERO", bits == 8 ? "-128" : std::to_string(std::uint64_t{1} << (bits - 1)));
  return header;
}

/// Whether the page begins a stack along Z from another format, which FITS holds as a cube.
bool begins_volume(const Page& page) {
  const std::vector<Axis>& axes = page.meaning().axes;
  return axes.size() == 1 && axes[0].kind == Axis::Kind::z && axes[0].index == 0 &&
         page.count >= axes[0].length && page.format.channels == 1 &&
         page.metadata.find(Kind::fits_header, fits::cards_item).empty();
}

/// BLANK is a value as it is stored.
std::string blank_for(double value, const SampleType& type) {
  return fmt::format(
      "{:.0f}", value - (is_offset(type) ? std::ldexp(0.5, 8 * static_cast<int>(size_of(type.carrier))) : 0));
}

class FitsEncoder final : public Encoder {
 public:
  explicit FitsEncoder(const Sink& sink) : sink_(sink) {}

  void add_page(const Page& page) override {
    rows_.start(page);
    if (planes_left_ == 0) start_image(page);
    if (Layout{page.size, page.format} != plane_) fail_as_no_cube();
    --planes_left_;
  }

  void declare_missing(double value) override {
    Header card;
    card.set("BLANK", blank_for(value, *type_));
    sink_.output.patch(spare_card_, card.cards());
  }

  void skip_page(const Page& page) override { write_neighbours(page); }

  void write_rows(ImageView rows) override {
    if (type_ == nullptr) return;
    if (rows.channels() == 1) return write_plane(rows);
    const std::optional<ImageView> image = rows_.add(rows);
    for (int channel = 0; image && channel < rows.channels(); ++channel)
      write_plane(image->channel_range(channel, 1));
  }

  void finish() override {
    if (planes_left_ != 0) fail_as_no_cube();
    for (const std::string& unit : after_) copy_unit(unit);
    pad();
    if (!primary_.has("NEXTEND") || primary_.number("NEXTEND") == units_ - 1) return;
    // Other cards would change the header's length.
    primary_.set("NEXTEND", std::to_string(units_ - 1));
    std::string cards = primary_.cards();
    for (std::size_t at = 0; at < cards.size(); at += fits::card_bytes) {
      if (Header::key_of(cards.substr(at, fits::card_bytes)) == "CHECKSUM")
        cards.replace(at, fits::card_bytes, fits::card_bytes, ' ');
    }
    sink_.output.patch(0, cards);
  }

 private:
  struct Layout {
    Size size;
    Format format;

    bool operator==(const Layout&) const = default;
  };

  [[noreturn]] static void fail_as_no_cube() {
    fail("the pages of the volume do not fill a cube; write .tif");
  }

  void write_neighbours(const Page& page) {
    for (const Metadata::Item& item : page.metadata.items) {
      if (item.name == fits::before_item) copy_unit(item.bytes);
      if (item.name == fits::after_item) after_.push_back(item.bytes);
    }
  }

  void start_image(const Page& page) {
    const auto item = [&](std::string_view name) { return page.metadata.find(Kind::fits_header, name); };
    Lengths lengths = {page.size.width, page.size.height};
    if (page.rank == 1 && page.size.height == 1) lengths.pop_back();
    if (page.format.channels > 1) {
      if (!item(fits::axes_item).empty()) fail("the planes of a FITS cube cannot have channels; write .tif");
      lengths.push_back(page.format.channels);
      sink_.notes.emplace_back("FITS has no channels, so they are the planes of a cube");
    }
    plane_ = {page.size, page.format};
    planes_left_ = 1;
    if (!item(fits::axes_item).empty() || begins_volume(page)) {
      for (const Axis& axis : page.meaning().axes) planes_left_ *= lengths.emplace_back(axis.length);
    }
    if (page.meaning().role == Role::picture) {
      placement_ = placement_of(page);
      has_moved_ = has_moved(page) || !page.is_placed;
    }
    write_neighbours(page);
    const bool as_stored = page.meaning().role != Role::picture && page.values == Values::unchanged &&
                           !has_moved(page) && !item(fits::stored_item).empty();
    type_ = as_stored ? nullptr : &sample_type_of(page);
    if (as_stored) return copy_unit(item(fits::stored_item));
    Header header = storage_cards(*type_, lengths, units_ == 0);
    const std::optional<Marks>& marks = page.metadata.missing;
    if (marks && marks->value) header.set("BLANK", blank_for(*marks->value, *type_));
    Header own(item(fits::cards_item));
    fits::update(own, page, sink_.notes);
    name_file(own);
    own.add_history(page.history.empty() ? "glconv: written" : "glconv: " + page.history);
    header.append(own);
    const std::size_t cards = header.cards().size();
    // Whether integers need a BLANK shows only as they come.
    const bool keeps_room = marks && !marks->value && is_integer(page.format.type);
    const std::string blocks =
        Header(header.cards() + std::string(keeps_room ? fits::card_bytes : 0, ' ')).blocks();
    start_unit(header, blocks);
    spare_card_ = sink_.output.size() - blocks.size() + cards;
  }

  void name_file(Header& header) const {
    if (header.has("FILENAME")) header.set_text("FILENAME", sink_.output.path().filename().string());
  }

  void start_unit(const Header& header, std::string_view bytes) {
    pad();
    if (units_++ == 0) primary_ = header;
    sink_.output.write(bytes);
  }

  /// Its data stays as it is, and so does its header unless that is no longer true.
  void copy_unit(std::string_view unit) {
    const Header stored(unit);
    if (units_ == 0 && !stored.has("SIMPLE")) {
      const Header empty = storage_cards(SampleType::of(PixelType::u8), {}, true);
      start_unit(empty, empty.blocks());
    }
    Header header = stored;
    if (units_ == 0) name_file(header);
    if (fits::is_distortion_table(header)) {
      fits::move_distortion_table(header, placement_);
    } else if (has_moved_ && header.has("TFIELDS") && !header.has("ZIMAGE")) {
      sink_.notes.emplace_back(
          "tables were copied as they are, so any pixel positions in them are the input's");
    }
    if (header == stored) return start_unit(header, unit);
    header.erase("CHECKSUM");
    start_unit(header, header.blocks());
    sink_.output.write(unit.substr(std::min(stored.blocks().size(), unit.size())));
  }

  void write_plane(ImageView rows) {
    Image values(rows);
    if (type_->narrow != nullptr) values = narrowed(values, {type_});
    if (is_offset(*type_)) {
      const std::size_t bytes = size_of(values.type());
      (bytes == 1   ? flip_top_bit<std::uint8_t>
       : bytes == 2 ? flip_top_bit<std::uint16_t>
       : bytes == 4 ? flip_top_bit<std::uint32_t>
                    : flip_top_bit<std::uint64_t>)(values);
    }
    reorder_bytes(values, std::endian::big);
    sink_.output.write(bytes_of(values));
  }

  void pad() {
    const std::uint64_t size = sink_.output.size();
    sink_.output.write(std::string(round_up<std::uint64_t>(size, fits::block_bytes) - size, '\0'));
  }

  Sink sink_;
  RowCollector rows_;
  /// Null while the image is one that was copied as it is stored.
  const SampleType* type_ = nullptr;
  Layout plane_;
  std::int64_t planes_left_ = 0;
  std::uint64_t spare_card_ = 0;
  int units_ = 0;
  Header primary_;
  /// Of the latest picture.
  Placement placement_;
  bool has_moved_ = false;
  std::vector<std::string> after_;
};

}  // namespace

const FileFormat& fits_format() {
  static const FileFormat format{
      .title = "FITS",
      .extensions = {"fits", "fit", "fts"},
      .recognizes = [](std::string_view head) { return head.starts_with("SIMPLE  ="); },
      .open = fits::open,
      .create = create_as<FitsEncoder>,
      .patches = true,
      .holds = {.type = [](PixelType wanted) { return wanted == PixelType::f16 ? PixelType::f32 : wanted; },
                .alpha = Alpha::as_data,
                .pages = true,
                .marking = Marking::integer,
                .metadata = {Kind::fits_header}}};
  return format;
}

}  // namespace glconv::io
