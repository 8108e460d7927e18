#pragma once

#include <bit>
#include <memory>
#include <optional>
#include <span>

#include "glconv/io.hpp"
#include "io/bytes.hpp"
#include "io/file.hpp"
#include "io/samples.hpp"

// What every file format implements. Errors give the cause alone; the caller names the file.
namespace glconv::io {

using Kind = Metadata::Kind;
using Marks = Metadata::Marks;
using Notes = std::vector<std::string>;

/// How a result's values relate to those that were read.
enum class Values : std::uint8_t { unchanged, within_range, changed };

/// How a file stores values that are read in a wider form. Unchanged values are written so again.
struct Storage {
  const SampleType* type = nullptr;
  /// Where values are not whole bytes.
  int bits = 0;
};

/// One image of a file: a page of a stack, or a plane of a video frame.
struct Page {
  Size size;
  Format format;
  Metadata metadata = {};
  /// How many pages the file has; 0 if that is unknown.
  std::int64_t count = 1;
  /// As EXIF numbers it.
  int orientation = 1;
  /// The value of white, where the file has unsigned integers: 1023 for 10 bits. Else 0.
  int full_scale = 0;
  /// How many pages make one video frame.
  int planes = 1;
  /// From one video frame to the next; 0 if that is unknown.
  double frame_seconds = 0;
  /// In a video plane other than luma, the value that stands for no colour, or for opaque.
  std::optional<int> neutral = {};
  /// How a TIFF input was stored, which its result follows. Values with white at zero are inverted on
  /// reading.
  bool was_uncompressed = false;
  bool planar = false;
  bool inverted = false;
  /// For a computed page, the type that it was computed from.
  std::optional<PixelType> source_type = {};
  Values values = Values::changed;
  /// What was done to it, for formats that keep a record.
  std::string history = {};
  Storage storage = {};
  /// How many axes its array has, where that is not evident: 1 for a row, 3 with one channel. Else 0.
  int rank = 0;
  /// False for one that only accompanies another, and that page numbers skip.
  bool numbered = true;
  /// Whether its channels are no longer those that the metadata describes.
  bool has_new_channels = false;
  /// False if nobody knows where it shows the input's pixels.
  bool is_placed = true;
  /// Its channels could as well be the columns of a volume, since its array has no named axes.
  bool may_be_volume = false;
  /// Whether Reader::read_mask() tells its missing pixels or, for an uncertainty, those of its picture.
  bool has_mask = false;
  /// If the file's pages are no longer the input's one for one: how many planes its volume gained.
  std::optional<int> added_planes = {};

  Meaning& meaning() { return metadata.meaning; }
  const Meaning& meaning() const { return metadata.meaning; }
  void remark(std::string line) { metadata.remarks.push_back(std::move(line)); }
  /// Reports something that exists only in the input, as in "the appended video".
  void lose(std::string what);
};

/// The loss of a page that was taken out of its file.
constexpr std::string_view other_pages = "its other pages";

/// What a decoder gives beyond the numbered pages, as they are displayed.
struct Wanted {
  bool masks = false;
  /// They can be listed, but not read.
  bool previews = false;
  /// A palette's indices, in place of its colours.
  bool indices = false;
  /// Planes that lie along no named axis count as a volume.
  bool volumes = false;
  /// An array whose axes are not named gets those that its shape suggests.
  bool guessed_axes = false;
  /// These two are as in ReadOptions. A picture's mask is then no page.
  bool missing_as_nan = false;
  std::string axes = {};
};

class Decoder {
 public:
  virtual ~Decoder() = default;
  /// Called before the first page.
  virtual void want(const Wanted& /*wanted*/) {}
  /// Fits the metadata of the latest page to a file without the other series and, if `alone`, without the
  /// other pages of its own.
  virtual void take_out(Page& /*page*/, bool /*alone*/) {}
  /// Nothing after the last. Rows that were not read are skipped.
  virtual std::optional<Page> next_page() = 0;
  /// Makes the page of this number, which exists, the next. False if it can only be reached by going there.
  virtual bool seek(int /*page*/) { return false; }
  /// What the numbered pages stand for, where that is known without opening each. Else empty.
  virtual std::vector<Meaning> meanings() const { return {}; }
  /// `rows` has the page's width and format, and no gaps.
  virtual void read_rows(int first, MutableView rows) = 0;
  /// The same for a page that has a mask: one channel of u8, which is 0 where a pixel is missing.
  virtual void read_mask(int /*first*/, MutableView /*rows*/) {}
};

/// For a file of one page, which the constructor describes.
class OnePageDecoder : public Decoder {
 public:
  std::optional<Page> next_page() final {
    return std::exchange(announced_, true) ? std::nullopt : std::optional(page_);
  }

 protected:
  Page page_;

 private:
  bool announced_ = false;
};

/// For a format that is decoded in one go.
std::unique_ptr<Decoder> decoded(Image image, Metadata metadata = {});

/// Rows of a stream that can only be decoded from its start.
class RowCursor {
 public:
  template <class Restart, class ReadRow>
  void read(int first, MutableView rows, Restart restart, ReadRow read_row) {
    if (first < next_) {
      restart();
      next_ = 0;
    }
    for (; next_ < first + rows.height(); ++next_) read_row(next_, rows.row(std::max(next_ - first, 0)));
  }

 private:
  int next_ = INT32_MAX;
};

/// Where an encoder's results go.
struct Sink {
  Output& output;
  const WriteOptions& options;
  Notes& notes;
  /// As in Metadata::losses.
  Notes& losses;
};

class Encoder {
 public:
  virtual ~Encoder() = default;
  /// The page is one that the format's row in the table says it holds.
  virtual void add_page(const Page& page) = 0;
  /// The next rows from the top, with no gaps.
  virtual void write_rows(ImageView rows) = 0;
  /// Is shown a page that the output goes without, since its metadata may hold other parts of the file.
  virtual void skip_page(const Page& /*page*/) {}
  /// Says that this value is missing in the latest page, which had none. Only where the format holds marks.
  virtual void declare_missing(double /*value*/) {}
  virtual void finish() {}
};

/// For an encoder that needs a page whole.
class RowCollector {
 public:
  void start(const Page& page) { height_ = page.size.height, filled_ = 0; }
  /// The whole page once its last row is there, until the next call.
  std::optional<ImageView> add(ImageView rows);

 private:
  Image image_;
  int height_ = 0;
  int filled_ = 0;
};

enum class Alpha : std::uint8_t { none, straight, premultiplied, either, as_data };

/// What a format can mark missing pixels with, apart from NaN.
enum class Marking : std::uint8_t { none, integer, value_or_mask };

/// What a format can be given to write.
struct Holds {
  /// The type that stands in for `wanted`.
  PixelType (*type)(PixelType wanted) = nullptr;
  Alpha alpha = Alpha::none;
  /// Only grey and RGB, apart from alpha and CMYK.
  bool only_pictures = false;
  bool pages = false;
  /// Its pages have to be the planes of one array.
  bool one_array = false;
  Marking marking = Marking::none;
  bool video = false;
  bool cmyk = false;
  bool resolution = false;
  std::vector<Kind> metadata = {};
  /// Whether it records that white is this page's full scale, where that is less than the type's.
  bool (*depth)(const Page& page) = [](const Page&) { return false; };
};

/// One row of the table of formats.
struct FileFormat {
  /// As messages call it.
  std::string_view title;
  /// Those that it is written under, in lower case. The first is its name.
  std::vector<std::string_view> extensions = {};
  /// For XMP, in the formats that hold it.
  std::string_view media_type = {};
  /// Sees the file's first few thousand bytes.
  bool (*recognizes)(std::string_view head) = nullptr;
  std::unique_ptr<Decoder> (*open)(Input& input) = nullptr;
  std::unique_ptr<Encoder> (*create)(const Sink& sink) = nullptr;
  /// Whether the encoder calls Output::patch().
  bool patches = false;
  Holds holds = {};
  /// Whether the encoder gives each of this page's channels a type of its own, and so takes any type.
  bool (*types_channels)(const Page& page) = nullptr;
};

template <class Codec>
std::unique_ptr<Decoder> open_as(Input& input) {
  return std::make_unique<Codec>(input);
}

template <class Codec>
std::unique_ptr<Encoder> create_as(const Sink& sink) {
  return std::make_unique<Codec>(sink);
}

inline PixelType any_type(PixelType wanted) { return wanted; }
inline PixelType unsigned_type(PixelType wanted) {
  return wanted == PixelType::u8 || !is_integer(wanted) ? PixelType::u8 : PixelType::u16;
}

/// Refuses a size beyond the limits, or one that no compression could fit into a file of this length. A blank
/// one-bit PNG reaches about half of the default ratio.
Size checked_size(std::int64_t width, std::int64_t height, std::uint64_t file_bytes,
                  double most_pixels_per_byte = 16384);
/// For formats whose compression takes a blank page down to almost nothing.
constexpr double best_compression = 1 << 20;
int checked_channels(std::int64_t channels, Size size);

/// How much wider and higher the page is than the one that its metadata was read with.
Size growth_of(const Page& page);
Placement placement_of(const Page& page);
inline bool is_resized(const Page& page) { return placement_of(page).resizes(); }
/// The pixel edge nearest to where this one now lies.
int placed_edge(int edge, Placement::Line line);
/// How far the pixel that was first has moved, to the nearest pixel.
inline int shift_of(Placement::Line line) { return placed_edge(0, line); }
/// Where the page now has its frame, if it has one.
std::optional<Rect> frame_of(const Page& page);
/// Whether positions in the page's metadata no longer hold, since it was turned or changed its size.
bool has_moved(const Page& page);
bool has_new_type(const Page& page);

/// How many planes a series with these axes has.
std::int64_t count_planes(std::span<const Axis> axes);
/// Sets each axis's index to that of the series' plane of this number.
std::vector<Axis> placed(std::vector<Axis> axes, std::int64_t plane);
/// Whether anything but padding follows a file's last image.
bool is_more_than_padding(std::string_view rest);

inline bool has_gaps(ImageView rows) {
  return !rows.has_packed_rows() || rows.strides().row != static_cast<std::ptrdiff_t>(rows.row_bytes());
}
/// The bytes of an image with no gaps.
inline std::string_view bytes_of(ImageView image) {
  return as_text(image.data(), image.row_bytes() * image.height());
}
/// Between this order and the machine's, for an image with no gaps.
void reorder_bytes(MutableView image, std::endian order);
/// The values in the type that the page's file had, as an image of its carrier. Empty if they have that type.
Image narrowed(ImageView rows, const Storage& storage);
void write_in_order(Output& output, ImageView rows, std::endian order);

}  // namespace glconv::io
