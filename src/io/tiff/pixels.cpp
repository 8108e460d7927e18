#include "io/tiff/pixels.hpp"

#include <algorithm>
#include <array>

#include "core/values.hpp"
#include "io/tiff/tags.hpp"

namespace glconv::io::tiff {
namespace {

using Colors = Metadata::Colors;

/// Values follow one another from each byte's high bit down, and each row starts a byte.
template <class Value>
void unpack(ImageView packed, int bits, MutableView to) {
  for (int y = 0; y < to.height(); ++y) {
    const auto* bytes = packed.row<std::uint8_t>(y);
    std::uint32_t window = 0;
    int held = 0;
    for (int i = 0; i < to.width() * to.channels(); ++i) {
      for (; held < bits; held += 8) window = window << 8 | *bytes++;
      held -= bits;
      to.row<Value>(y)[i] = window >> held & ((1U << bits) - 1);
    }
  }
}

template <class Value>
void expand_palette(ImageView indices, ImageView palette, MutableView to) {
  const bool wide = indices.type() == PixelType::u16;
  for (int y = 0; y < to.height(); ++y) {
    for (int x = 0; x < to.width(); ++x) {
      const int index = wide ? indices.row<std::uint16_t>(y)[x] : indices.row<std::uint8_t>(y)[x];
      std::copy_n(reinterpret_cast<const Value*>(palette.address(index, 0)), 3,
                  reinterpret_cast<Value*>(to.address(x, y)));
    }
  }
}

template <class Value>
void relevel(MutableView rows, int highest, bool invert_first, int factor) {
  for (int y = 0; y < rows.height(); ++y) {
    Value* value = rows.row<Value>(y);
    for (int x = 0; x < rows.width(); ++x) {
      for (int channel = 0; channel < rows.channels(); ++channel, ++value) {
        *value = factor * (invert_first && channel == 0 ? highest - *value : *value);
      }
    }
  }
}

}  // namespace

Pixels::Pixels(Handle& tiff, std::uint64_t file_bytes, Reading reading, Page& page) : tiff_(tiff) {
  const int compression = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) == 0)
    fail("its TIFF compression, number {}, is not supported", compression);
  page.was_uncompressed = compression == COMPRESSION_NONE;
  size_ = page.size = checked_size(
      tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH), tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH),
      file_bytes, page.was_uncompressed && TIFFIsTiled(tiff.get()) == 0 ? 16384 : best_compression);
  if (tiff.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1)
    fail("it is a volume in one page; save it as a stack of pages");
  find_type(page);
  find_meaning(reading, page);
  find_blocks(file_bytes);
  page.planar = planes_ > 1;
}

void Pixels::find_type(Page& page) {
  bits_ = tiff_.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const int kind = tiff_.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  if (kind > SAMPLEFORMAT_VOID)
    fail("it holds complex numbers; save the real and imaginary parts by themselves");
  const char letter = kind == SAMPLEFORMAT_INT ? 'i' : kind == SAMPLEFORMAT_IEEEFP ? 'f' : 'u';
  if (bits_ % 8 == 0) type_ = SampleType::find(fmt::format("{}{}", letter, bits_ / 8));
  if (type_ == nullptr && (letter != 'u' || bits_ < 1 || bits_ > 16)) {
    fail("TIFF {} of {} bits are not supported",
         letter == 'f'   ? "floats"
         : letter == 'i' ? "signed integers"
                         : "integers",
         bits_);
  }
  stored_ = {type_ != nullptr ? type_->type
             : bits_ < 8      ? PixelType::u8
                              : PixelType::u16,
             checked_channels(tiff_.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL), size_)};
  page.format = stored_;
  page.storage = {type_ != nullptr && type_->convert != nullptr ? type_ : nullptr,
                  type_ == nullptr ? bits_ : 0};
  expands_ = type_ == nullptr && 8 % bits_ == 0;
  if (type_ == nullptr && !expands_) page.full_scale = (1 << bits_) - 1;
}

void Pixels::find_meaning(Reading reading, Page& page) {
  const int photometric = tiff_.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  const bool is_unsigned = stored_.type <= PixelType::u16;
  const bool jpeg = tiff_.field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG;
  const bool interleaved = tiff_.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG;
  Colors& colors = page.metadata.colors;
  if (photometric == PHOTOMETRIC_PALETTE && is_unsigned && stored_.channels == 1) {
    expands_ = false;
    if (!reading.measures && !reading.indices) read_palette(page);
  } else if (photometric == PHOTOMETRIC_YCBCR && jpeg && interleaved) {
    tiff_.check(TIFFSetField(tiff_.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB) == 1);
  } else if (photometric == PHOTOMETRIC_SEPARATED && stored_.channels == 4) {
    colors = Colors::cmyk;
  } else if (photometric == PHOTOMETRIC_RGB) {
    find_alpha(page);
    if (page.format.color_channels() > 3) colors = Colors::rgb_and_more;
  } else if (photometric == PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_MINISWHITE ||
             photometric == PHOTOMETRIC_MASK) {
    // Floats and signed integers have no white to count down from.
    page.inverted = white_is_zero_ =
        photometric == PHOTOMETRIC_MINISWHITE && is_unsigned && !reading.measures;
    if (photometric == PHOTOMETRIC_MINISWHITE && !white_is_zero_)
      keep(Entry::numbers(TIFFTAG_PHOTOMETRIC, Type::u16, {PHOTOMETRIC_MINISWHITE}), page);
    find_alpha(page);
    if (page.format.color_channels() > 1) colors = Colors::bands;
  } else {
    constexpr std::array names = {"inverted grey", "grey", "RGB", "palette", "mask", "ink",
                                  "YCbCr",         "",     "Lab", "Lab",     "Lab"};
    fail("TIFF {} colour with {} channels of {} is not supported; convert it to RGB",
         photometric < std::ssize(names) ? names.at(photometric) : "camera or logarithmic", stored_.channels,
         to_string(stored_.type));
  }
}

void Pixels::find_alpha(Page& page) const {
  std::uint16_t count = 0;
  const std::uint16_t* extras = nullptr;
  if (TIFFGetField(tiff_.get(), TIFFTAG_EXTRASAMPLES, &count, &extras) != 1) return;
  const auto* found =
      std::find_if(extras, extras + count, [](int extra) { return extra != EXTRASAMPLE_UNSPECIFIED; });
  const int channels = stored_.channels;
  const int alpha = channels - static_cast<int>(extras + count - found);
  if (alpha == channels || alpha < 1) return;
  const bool premultiplied = *found == EXTRASAMPLE_ASSOCALPHA;
  if (count == 1 && (channels == 2 || channels == 4)) {
    page.format.alpha = true;
    page.format.premultiplied = premultiplied;
    return;
  }
  std::vector<Layer>& layers = page.meaning().layers;
  layers = {{Role::picture, 0, alpha, alpha, premultiplied}, {Role::alpha, alpha}};
  if (alpha + 1 < channels) layers.push_back({Role::picture, alpha + 1, channels - alpha - 1});
}

void Pixels::read_palette(Page& page) {
  std::array<const std::uint16_t*, 3> maps{};
  tiff_.check(TIFFGetField(tiff_.get(), TIFFTAG_COLORMAP, maps.data(), &maps[1], &maps[2]) == 1);
  const int entries = 1 << bits_;
  const auto all = [&](auto test) {
    return std::ranges::all_of(
        maps, [&](const std::uint16_t* map) { return std::all_of(map, map + entries, test); });
  };
  // Palettes have 16 bits, but most were made from 8, in one of three ways.
  const bool unscaled = all([](int value) { return value < 256; });
  const bool shallow = unscaled || all([](int value) { return value % 257 == 0 || value % 256 == 0; });
  page.format = {shallow ? PixelType::u8 : PixelType::u16, 3};
  page.full_scale = 0;
  page.storage = {};
  palette_ = Image({entries, 1}, page.format);
  for (int i = 0; i < entries; ++i) {
    for (int channel = 0; channel < 3; ++channel)
      palette_.set(i, 0, channel, maps.at(channel)[i] >> (shallow && !unscaled ? 8 : 0));
  }
}

void Pixels::find_blocks(std::uint64_t file_bytes) {
  TIFF* const tiff = tiff_.get();
  const bool tiled = TIFFIsTiled(tiff) != 0;
  for (std::uint32_t i = 0, count = tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff); i < count;
       ++i) {
    const std::uint64_t offset = TIFFGetStrileOffset(tiff, i);
    if (offset > file_bytes) fail_truncated();
    if (offset == 0 && TIFFGetStrileByteCount(tiff, i) != 0)
      fail("bad TIFF data: some of its pixels are missing");
  }
  if (tiff_.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE) planes_ = stored_.channels;
  constexpr std::uint64_t largest_strip = 16 << 20;
  strip_rows_ = static_cast<int>(
      std::clamp<std::uint32_t>(tiff_.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), 1, size_.height));
  by_row_ = !tiled && planes_ == 1 && TIFFStripSize64(tiff) > largest_strip;
  block_ = tiled ? checked_size(tiff_.field<std::uint32_t>(TIFFTAG_TILEWIDTH),
                                tiff_.field<std::uint32_t>(TIFFTAG_TILELENGTH), file_bytes, best_compression)
                 : Size{size_.width, by_row_ ? 1 : strip_rows_};
  const std::int64_t row_bytes = (std::int64_t{block_.width} * (stored_.channels / planes_) * bits_ + 7) / 8;
  if (row_bytes > 1 << 30) fail("its rows of {} bytes are beyond the limit of 1 GiB", row_bytes);
  tiff_.check(row_bytes ==
              static_cast<std::int64_t>(tiled ? TIFFTileRowSize64(tiff) : TIFFScanlineSize64(tiff)));
  packed_ = Image::uninitialized({static_cast<int>(row_bytes), block_.height}, {PixelType::u8});
}

void Pixels::decode_block(int left, int top, int plane) {
  TIFF* const tiff = tiff_.get();
  void* const bytes = packed_.view().data();
  if (by_row_) {
    // Compressed rows can only be reached from the start of their strip.
    if (top < next_row_ || top / strip_rows_ != next_row_ / strip_rows_) next_row_ = top - top % strip_rows_;
    for (; next_row_ <= top; ++next_row_) tiff_.check(TIFFReadScanline(tiff, bytes, next_row_, 0) == 1);
  } else if (TIFFIsTiled(tiff) != 0) {
    tiff_.check(TIFFReadTile(tiff, bytes, left, top, 0, plane) >= 0);
  } else {
    tiff_.check(TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), bytes, -1) >= 0);
  }
}

ImageView Pixels::block_samples() {
  const Format format{stored_.type, stored_.channels / planes_};
  if (type_ != nullptr && type_->convert == nullptr) return {packed_.view().data(), block_, format};
  if (unpacked_.size().empty()) unpacked_ = Image::uninitialized(block_, format);
  if (type_ != nullptr) {
    type_->widen({packed_.view().data(), block_, format.with(type_->carrier)}, unpacked_);
  } else {
    (bits_ < 8 ? unpack<std::uint8_t> : unpack<std::uint16_t>)(packed_, bits_, unpacked_);
  }
  return unpacked_;
}

bool Pixels::is_absent(int left, int top, int plane) const {
  TIFF* const tiff = tiff_.get();
  return TIFFGetStrileOffset(tiff, TIFFIsTiled(tiff) != 0 ? TIFFComputeTile(tiff, left, top, 0, plane)
                                                          : TIFFComputeStrip(tiff, top, plane)) == 0;
}

void Pixels::fill_absent(MutableView samples) const {
  std::array<std::byte, sizeof(double)> value{};
  // Beyond its bits, an index would be outside the palette.
  store_value(value.data(), samples.type(),
              type_ != nullptr ? absent_value_ : std::min(absent_value_, (1 << bits_) - 1.0));
  copy_pixels({value.data(), samples.size(), samples.format(), Strides{}}, samples);
}

void Pixels::load(int top) {
  const int rows = std::min(block_.height, size_.height - top);
  if (loaded_.size().empty())
    loaded_ = Image::uninitialized({size_.width, std::min(block_.height, size_.height)}, stored_);
  for (int plane = 0; plane < planes_; ++plane) {
    for (int left = 0; left < size_.width; left += block_.width) {
      const int columns = std::min(block_.width, size_.width - left);
      const MutableView to =
          loaded_.view().region({left, 0, columns, rows}).channel_range(plane, stored_.channels / planes_);
      if (is_absent(left, top, plane)) {
        fill_absent(to);
        continue;
      }
      decode_block(left, top, plane);
      copy_pixels(block_samples().region({0, 0, columns, rows}), to);
    }
  }
  loaded_top_ = top;
}

void Pixels::look_up(ImageView samples, MutableView rows) const {
  const bool bytes = rows.type() == PixelType::u8;
  if (!palette_.size().empty())
    return (bytes ? expand_palette<std::uint8_t> : expand_palette<std::uint16_t>)(samples, palette_, rows);
  copy_pixels(samples, rows);
  if (!expands_ && !white_is_zero_) return;
  const int highest = (1 << bits_) - 1;
  (bytes ? relevel<std::uint8_t> : relevel<std::uint16_t>)(rows, highest, white_is_zero_,
                                                           expands_ ? 255 / highest : 1);
}

/// False unless the rows are a whole strip, whose values are read as they are stored.
bool Pixels::read_strip_directly(int top, MutableView rows) {
  TIFF* const tiff = tiff_.get();
  const bool is_plain = type_ != nullptr && type_->convert == nullptr && planes_ == 1 && !white_is_zero_ &&
                        palette_.size().empty();
  if (!is_plain || by_row_ || TIFFIsTiled(tiff) != 0 || top % block_.height != 0 ||
      rows.height() != std::min(block_.height, size_.height - top) || is_absent(0, top, 0))
    return false;
  const auto bytes = static_cast<tmsize_t>(bytes_of(rows).size());
  tiff_.check(TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, 0), rows.data(), bytes) == bytes);
  return true;
}

void Pixels::read_rows(int first, MutableView rows) {
  for (int done = 0, count = 0; done < rows.height(); done += count) {
    const int within = (first + done) % block_.height;
    count = std::min(block_.height - within, rows.height() - done);
    const MutableView part = rows.region({0, done, size_.width, count});
    if (read_strip_directly(first + done, part)) continue;
    if (loaded_top_ != first + done - within) load(first + done - within);
    look_up(loaded_.view().region({0, within, size_.width, count}), part);
  }
}

}  // namespace glconv::io::tiff
