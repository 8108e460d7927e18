// All pages' strips come first, back to back as ImageJ expects, and the directories last, when it is known
// whether they need BigTIFF. libtiff can write neither, and compresses on one thread.
#include <algorithm>

#include "io/exif.hpp"
#include "io/formats.hpp"
#include "io/tiff/handle.hpp"
#include "io/tiff/imagej.hpp"
#include "io/tiff/strips.hpp"
#include "io/tiff/tags.hpp"

namespace glconv::io {
namespace {

using Colors = Metadata::Colors;
using tiff::Entry;
using tiff::Type;
using Entries = std::vector<Entry>;
using Numbers = std::vector<std::uint64_t>;

Entry number(int tag, std::uint64_t value) { return Entry::numbers(tag, Type::u16, {value}); }

/// Whether white goes back to being zero, as in the input.
bool inverts(const Page& page) {
  return page.inverted && !has_new_type(page) &&
         (page.storage.bits != 0 || page.full_scale == highest_value(page.format.type));
}

int photometric_of(const Page& page, const Entries& entries) {
  const Format format = page.format;
  const Colors colors = page.metadata.colors;
  if (!page.numbered && page.storage.bits == 1) return PHOTOMETRIC_MASK;
  if (colors == Colors::cmyk) return PHOTOMETRIC_SEPARATED;
  if (colors == Colors::rgb_and_more ? format.channels >= 3
                                     : colors == Colors::usual && format.color_channels() == 3)
    return PHOTOMETRIC_RGB;
  const auto table = std::ranges::find(entries, TIFFTAG_COLORMAP, &Entry::tag);
  if (table != entries.end() && (format.type == PixelType::u8 || table->count() > 3 << 8))
    return PHOTOMETRIC_PALETTE;
  return inverts(page) || (tiff::kept_tag(page, TIFFTAG_PHOTOMETRIC) && !page.has_new_channels)
             ? PHOTOMETRIC_MINISWHITE
             : PHOTOMETRIC_MINISBLACK;
}

void add_color_tags(const Page& page, Entries& entries) {
  const int photometric = photometric_of(page, entries);
  entries.push_back(number(TIFFTAG_PHOTOMETRIC, photometric));
  entries.push_back(number(TIFFTAG_PLANARCONFIG, page.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG));
  if (!page.numbered) entries.push_back(Entry::numbers(TIFFTAG_SUBFILETYPE, Type::u32, {FILETYPE_MASK}));
  const int colors = photometric == PHOTOMETRIC_SEPARATED ? 4 : photometric == PHOTOMETRIC_RGB ? 3 : 1;
  Numbers extras(page.format.channels - colors, EXTRASAMPLE_UNSPECIFIED);
  if (extras.empty()) return;
  const auto mark = [&](int channel, bool premultiplied) {
    if (channel >= colors)
      extras.at(channel - colors) = premultiplied ? EXTRASAMPLE_ASSOCALPHA : EXTRASAMPLE_UNASSALPHA;
  };
  if (page.format.alpha) mark(page.format.channels - 1, page.format.premultiplied);
  if (const std::vector<Layer>& layers = page.meaning().layers; !layers.empty() && layers[0].alpha)
    mark(*layers[0].alpha, layers[0].premultiplied);
  entries.push_back(Entry::numbers(TIFFTAG_EXTRASAMPLES, Type::u16, extras));
}

ExifTags exif_of(const Page& page, Notes& notes) {
  const std::string_view block = page.metadata.find(Kind::exif);
  if (block.empty()) return {};
  ExifTags exif = ExifTags::read(block);
  const auto is_note = [](const Entry& entry) { return entry.tag == ExifTags::maker_note_tag; };
  if (std::erase_if(exif.photo, is_note) != 0)
    notes.emplace_back("the maker's note was left out, since its offsets would break in TIFF");
  const bool described = !page.metadata.find(Kind::description).empty();
  std::erase_if(exif.main, [&](const Entry& entry) {
    return entry.tag == TIFFTAG_YCBCRPOSITIONING || (entry.tag == TIFFTAG_IMAGEDESCRIPTION && described);
  });
  return exif;
}

class TiffEncoder final : public Encoder {
 public:
  explicit TiffEncoder(const Sink& sink) : sink_(sink) {
    sink.output.write(tiff::encode_header({{.wide = true}}));
  }

  void add_page(const Page& page) override {
    checked_channels(page.format.channels, page.size);
    if (pages_.empty()) {
      order_ = tiff::order_for(page);
      splits_ = tiff::imagej::is_description(page.metadata.find(Kind::description)) &&
                tiff::imagej::splits_colors(page);
    }
    const Compression asked = sink_.options.compression;
    tiff::Encoding encoding{.storage = page.storage,
                            .expanded = page.storage.bits != 0 && 8 % page.storage.bits == 0 &&
                                        !tiff::kept_tag(page, TIFFTAG_COLORMAP),
                            .inverted = inverts(page),
                            .compressed = asked == Compression::deflate ||
                                          (asked == Compression::automatic && !page.was_uncompressed),
                            .order = order_};
    const bool apart = page.format.channels > 1 && (page.planar || splits_);
    std::vector<tiff::Strips>& planes = planes_.emplace_back();
    for (int plane = 0; plane < (apart ? page.format.channels : 1); ++plane, encoding.inverted = false)
      planes.emplace_back(sink_.output, page.size, apart ? Format{page.format.type} : page.format, encoding,
                          apart);
    pages_.push_back(page);
  }

  void write_rows(ImageView rows) override {
    std::vector<tiff::Strips>& planes = planes_.back();
    for (int i = 0; i < std::ssize(planes); ++i)
      planes[i].write_rows(planes.size() == 1 ? rows : rows.channel_range(i, 1));
  }

  // Readers ask the first page.
  void declare_missing(double value) override {
    for (Page& page : pages_) {
      std::optional<Marks>& marks = page.metadata.missing;
      if (marks && !marks->value && page.format.type == pages_.back().format.type) marks->value = value;
    }
  }

  // Only now is it known what the descriptions have to say.
  void finish() override {
    for (std::size_t i = 0; i < pages_.size(); ++i) add_directories(i);
    Output& output = sink_.output;
    output.write(std::string(output.size() % 2, '\0'));
    tiff::Header header{{order_}};
    std::string bytes = encode_directories(header);
    if (output.size() + bytes.size() > UINT32_MAX) {
      header.layout.wide = true;
      bytes = encode_directories(header);
    }
    output.write(bytes);
    output.patch(0, tiff::encode_header(header));
  }

 private:
  struct Stored {
    Entries entries;
    ExifTags exif;
    std::span<const tiff::Strips> planes;
  };

  void add_directories(std::size_t index) {
    const Page& page = pages_[index];
    const std::span<const tiff::Strips> planes = planes_[index];
    Entries entries = tiff::tags_for(pages_, index, sink_);
    const ExifTags exif = exif_of(page, sink_.notes);
    std::ranges::copy(planes[0].tags(splits_ ? 1 : page.format.channels), std::back_inserter(entries));
    if (!splits_) {
      add_color_tags(page, entries);
      directories_.push_back({std::move(entries), exif, planes});
      return;
    }
    entries.push_back(number(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK));
    std::erase_if(entries, [](const Entry& entry) { return entry.tag == TIFFTAG_ICCPROFILE; });
    for (std::size_t i = 0; i < planes.size(); ++i) {
      directories_.push_back({entries, exif, planes.subspan(i, 1)});
      std::erase_if(entries, [](const Entry& entry) {
        return entry.tag == TIFFTAG_IMAGEDESCRIPTION || entry.tag > TIFFTAG_SAMPLEFORMAT;
      });
    }
  }

  /// Also sets where the first one is.
  std::string encode_directories(tiff::Header& header) const {
    const std::uint64_t start = sink_.output.size();
    const Type offset_type = header.layout.wide ? Type::u64 : Type::u32;
    std::string bytes;
    std::vector<Entries> exif;
    for (const Stored& directory : directories_)
      exif.push_back(directory.exif.encode(header.layout, start, bytes));
    header.first_directory = start + bytes.size();
    for (std::size_t i = 0; i < directories_.size(); ++i) {
      Numbers offsets;
      Numbers lengths;
      for (const tiff::Strips& plane : directories_[i].planes) {
        offsets.insert(offsets.end(), plane.offsets.begin(), plane.offsets.end());
        lengths.insert(lengths.end(), plane.lengths.begin(), plane.lengths.end());
      }
      Entries entries = directories_[i].entries;
      entries.push_back(Entry::numbers(TIFFTAG_STRIPOFFSETS, offset_type, offsets));
      entries.push_back(Entry::numbers(TIFFTAG_STRIPBYTECOUNTS, offset_type, lengths));
      entries.insert(entries.end(), exif[i].begin(), exif[i].end());
      bytes += tiff::encode_directory(std::move(entries), header.layout, start + bytes.size(),
                                      i + 1 < directories_.size());
    }
    return bytes;
  }

  Sink sink_;
  std::endian order_ = std::endian::little;
  /// Each channel is an image of its own.
  bool splits_ = false;
  std::vector<Page> pages_;
  std::vector<std::vector<tiff::Strips>> planes_;
  std::vector<Stored> directories_;
};

}  // namespace

const FileFormat& tiff_format() {
  static const FileFormat format{.title = "TIFF",
                                 .extensions = {"tif", "tiff", "btf"},
                                 .media_type = "image/tiff",
                                 .recognizes = tiff::is_tiff,
                                 .open = tiff::open,
                                 .create = create_as<TiffEncoder>,
                                 .patches = true,
                                 .holds = {.type = any_type,
                                           .alpha = Alpha::either,
                                           .pages = true,
                                           .marking = Marking::value_or_mask,
                                           .cmyk = true,
                                           .resolution = true,
                                           .metadata = {Kind::icc_profile, Kind::exif, Kind::xmp, Kind::iptc,
                                                        Kind::description, Kind::tiff_tag},
                                           .depth = [](const Page& page) { return page.storage.bits != 0; }}};
  return format;
}

}  // namespace glconv::io
