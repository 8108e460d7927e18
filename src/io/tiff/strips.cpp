#include "io/tiff/strips.hpp"

#include <tiff.h>

#include <algorithm>

#include "core/numbers.hpp"
#include "io/deflate.hpp"

namespace glconv::io::tiff {
namespace {

template <class Word>
void difference_rows(ImageView from, MutableView to) {
  const int channels = from.channels();
  const int count = from.width() * channels;
  for (int y = 0; y < from.height(); ++y) {
    const Word* values = from.row<Word>(y);
    Word* __restrict differences = to.row<Word>(y);
    std::copy_n(values, channels, differences);
    for (int i = channels; i < count; ++i) differences[i] = values[i] - values[i - channels];
  }
}

/// Integers are stored as differences from the pixel on their left. Floats are not, since few readers undo
/// that.
Image predicted(ImageView rows) {
  Image differences = Image::uninitialized(rows.size(), rows.format());
  const std::size_t bytes = size_of(rows.type());
  (bytes == 1   ? difference_rows<std::uint8_t>
   : bytes == 2 ? difference_rows<std::uint16_t>
                : difference_rows<std::uint32_t>)(rows, differences);
  return differences;
}

template <class Value>
void invert_first_channel(MutableView rows, int highest) {
  for (int y = 0; y < rows.height(); ++y) {
    Value* value = rows.row<Value>(y);
    for (int x = 0; x < rows.width(); ++x, value += rows.channels()) *value = highest - *value;
  }
}

/// Values follow one another from each byte's high bit down, and each row starts a byte.
template <class Value>
Image packed(ImageView rows, int bits, int shift) {
  const int count = rows.width() * rows.channels();
  Image bytes = Image::uninitialized(
      {static_cast<int>(ceil_div<std::int64_t>(std::int64_t{count} * bits, 8)), rows.height()},
      {PixelType::u8});
  for (int y = 0; y < rows.height(); ++y) {
    auto* to = bytes.view().row<std::uint8_t>(y);
    std::uint32_t window = 0;
    int held = 0;
    for (const Value value : std::span(rows.row<Value>(y), count)) {
      window = window << bits | value >> shift;
      for (held += bits; held >= 8; held -= 8) *to++ = window >> (held - 8);
    }
    if (held > 0) *to = window << (8 - held);
  }
  return bytes;
}

}  // namespace

Strips::Strips(Output& output, Size size, Format format, const Encoding& encoding, bool reserve)
    : output_(&output),
      size_(size),
      type_(format.type),
      encoding_(encoding),
      bits_(encoding.storage.bits != 0
                ? encoding.storage.bits
                : 8 * static_cast<int>(size_of(
                          encoding.storage.type != nullptr ? encoding.storage.type->carrier : format.type))),
      rows_left_(size.height) {
  const std::size_t row_bytes =
      ceil_div<std::size_t>(std::size_t{1} * size.width * format.channels * bits_, 8);
  strip_rows_ =
      static_cast<int>(std::min<std::size_t>(ceil_div(deflate_piece_bytes, row_bytes), size.height));
  if (!reserve || encoding.compressed) return;
  reserved_ = output.size();
  output.skip(row_bytes * size.height);
}

bool Strips::predicts() const {
  return encoding_.compressed && is_integer(type_) && bits_ == 8 * static_cast<int>(size_of(type_));
}

std::vector<Entry> Strips::tags(int channels) const {
  std::vector<Entry> entries;
  const auto add = [&](int tag, Type type, std::uint64_t value, int count = 1) {
    entries.push_back(Entry::numbers(tag, type, std::vector(count, value)));
  };
  const char letter =
      (encoding_.storage.type != nullptr ? *encoding_.storage.type : SampleType::of(type_)).code[0];
  add(TIFFTAG_IMAGEWIDTH, Type::u32, size_.width);
  add(TIFFTAG_IMAGELENGTH, Type::u32, size_.height);
  add(TIFFTAG_ROWSPERSTRIP, Type::u32, strip_rows_);
  add(TIFFTAG_SAMPLESPERPIXEL, Type::u16, channels);
  add(TIFFTAG_BITSPERSAMPLE, Type::u16, bits_, channels);
  add(TIFFTAG_SAMPLEFORMAT, Type::u16,
      letter == 'f'   ? SAMPLEFORMAT_IEEEFP
      : letter == 'i' ? SAMPLEFORMAT_INT
                      : SAMPLEFORMAT_UINT,
      channels);
  add(TIFFTAG_COMPRESSION, Type::u16, encoding_.compressed ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE);
  if (predicts()) add(TIFFTAG_PREDICTOR, Type::u16, PREDICTOR_HORIZONTAL);
  return entries;
}

void Strips::write_rows(ImageView rows) {
  const bool bytes = type_ == PixelType::u8;
  Image copy = has_gaps(rows) || encoding_.inverted ? Image(rows) : Image();
  if (encoding_.inverted)
    (bytes ? invert_first_channel<std::uint8_t>
           : invert_first_channel<std::uint16_t>)(copy, encoding_.expanded ? 255 : (1 << bits_) - 1);
  if (!copy.size().empty()) rows = copy;
  const Image stored = encoding_.storage.bits == 0
                           ? narrowed(rows, encoding_.storage)
                           : (bytes ? packed<std::uint8_t>
                                    : packed<std::uint16_t>)(rows, bits_, encoding_.expanded ? 8 - bits_ : 0);
  gather(stored.size().empty() ? rows : stored.view());
}

void Strips::gather(ImageView rows) {
  const auto part = [](auto image, int first, int count) {
    return image.region({0, first, image.width(), count});
  };
  for (int done = 0, count = 0; done < rows.height(); done += count, rows_left_ -= count) {
    const int offered = rows.height() - done;
    if (waiting_ == 0 && (offered >= strip_rows_ || offered == rows_left_)) {
      count = offered == rows_left_ ? offered : offered - offered % strip_rows_;
      write_strips(part(rows, done, count));
      continue;
    }
    if (partial_.size().empty()) partial_ = Image::uninitialized({rows.width(), strip_rows_}, rows.format());
    count = std::min(offered, strip_rows_ - waiting_);
    copy_pixels(part(rows, done, count), part(partial_.view(), waiting_, count));
    waiting_ += count;
    if (waiting_ == strip_rows_ || count == rows_left_)
      write_strips(part(partial_.view(), 0, std::exchange(waiting_, 0)));
  }
  if (rows_left_ == 0) partial_ = {};
}

void Strips::write_strips(ImageView rows) {
  std::vector<std::string> encoded(ceil_div(rows.height(), strip_rows_));
  const auto strip = [&](int i) {
    return rows.region(
        {0, i * strip_rows_, rows.width(), std::min(strip_rows_, rows.height() - i * strip_rows_)});
  };
  const bool as_they_are = !encoding_.compressed && encoding_.order == std::endian::native;
  if (!as_they_are) {
    parallel_for(static_cast<int>(encoded.size()), [&](int i) {
      Image values = predicts() ? predicted(strip(i)) : Image(strip(i));
      reorder_bytes(values, encoding_.order);
      encoded[i] = encoding_.compressed ? deflate(bytes_of(values)) : std::string(bytes_of(values));
    });
  }
  for (int i = 0; i < std::ssize(encoded); ++i) {
    const std::string_view bytes = as_they_are ? bytes_of(strip(i)) : encoded[i];
    offsets.push_back(reserved_.value_or(output_->size()));
    lengths.push_back(bytes.size());
    reserved_ ? output_->patch(std::exchange(*reserved_, *reserved_ + bytes.size()), bytes)
              : output_->write(bytes);
  }
}

}  // namespace glconv::io::tiff
