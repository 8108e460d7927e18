// PBM, PGM and PPM, with any number of images one after another.
// stb_image reads only two of the six kinds, swaps 16-bit values and hides the maximum.
#include <cstring>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "io/formats.hpp"

namespace glconv::io {
namespace {

constexpr std::string_view blanks = " \t\r\n";

bool recognizes(std::string_view bytes) {
  return bytes.size() > 2 && bytes[0] == 'P' && bytes[1] >= '1' && bytes[1] <= '6' &&
         has_any(" \t\r\n#", bytes.substr(2, 1));
}

bool is_spacing(char c) { return c == '#' || has_any(blanks, {&c, 1}); }

/// Takes one blank or one comment off the front.
void skip_spacing(std::string_view& rest) {
  rest.remove_prefix(rest[0] == '#' ? std::min(rest.size(), rest.find_first_of("\r\n")) : 1);
}

/// Takes the next number off the front, past blanks and comments.
int take_number(std::string_view& rest, std::size_t most_digits = std::string_view::npos) {
  while (!rest.empty() && is_spacing(rest[0])) skip_spacing(rest);
  if (rest.empty()) fail_truncated();
  const std::string_view ahead = rest.substr(0, most_digits);
  const std::string_view digits = ahead.substr(0, ahead.find_first_not_of("0123456789"));
  const auto number = parse_number<int>(digits);
  if (!number) fail("bad PNM data: a number is missing or too large");
  rest.remove_prefix(digits.size());
  return *number;
}

template <class Value>
void fill_with(Image& image, Value value) {
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      for (int channel = 0; channel < image.channels(); ++channel)
        image.set(x, y, channel, value(x, y, channel));
    }
  }
}

/// One image of the file.
struct Stored {
  Size size;
  Format format;
  int maximum = 1;
  bool is_plain = false;
  bool is_bitmap = false;
  std::string_view values = {};

  std::size_t row_bytes() const {
    return is_bitmap ? ceil_div(size.width, 8) : size.width * format.pixel_bytes();
  }
  int take_plain(std::string_view& rest) const {
    return is_bitmap ? 1 - take_number(rest, 1) : take_number(rest);
  }
  bool expands() const { return maximum == 1 || maximum == 3 || maximum == 15; }
};

Stored take_image(std::string_view& rest) {
  const std::size_t file_bytes = rest.size();
  const int kind = take(rest, 2)[1] - '0';
  const Size size{take_number(rest), take_number(rest)};
  checked_size(size.width, size.height, file_bytes);
  const int maximum = kind % 3 == 1 ? 1 : take_number(rest);
  if (maximum < 1 || maximum > 65535) fail("bad PNM data: its maximum value is {}", maximum);
  Stored image{size,          {maximum > 255 ? PixelType::u16 : PixelType::u8, kind % 3 == 0 ? 3 : 1},
               maximum,       kind <= 3,
               kind % 3 == 1, rest};
  if (image.is_plain) {
    for (std::int64_t left = size.area() * image.format.channels; left > 0; --left) image.take_plain(rest);
    return image;
  }
  const std::size_t bytes = image.row_bytes() * size.height;
  // One blank ends the header, unless a program on Windows made it two.
  const bool has_two = rest.starts_with("\r\n") && rest.size() >= bytes + 2 &&
                       (rest.size() == bytes + 2 || recognizes(rest.substr(bytes + 2)));
  take(rest, has_two ? 2 : 1);
  image.values = take(rest, bytes);
  return image;
}

Image decode(const Stored& stored) {
  Image image = Image::uninitialized(stored.size, stored.format);
  std::string_view values = stored.values;
  if (stored.is_plain) {
    fill_with(image, [&](int, int, int) { return stored.take_plain(values); });
  } else if (stored.is_bitmap) {
    fill_with(image,
              [&](int x, int y, int) { return ~values[y * stored.row_bytes() + x / 8] >> (7 - x % 8) & 1; });
  } else {
    std::memcpy(image.view().data(), values.data(), values.size());
    reorder_bytes(image, std::endian::big);
  }
  if (stored.expands())
    fill_with(image,
              [&](int x, int y, int channel) { return image.at(x, y, channel) * 255 / stored.maximum; });
  return image;
}

class PnmDecoder final : public Decoder {
 public:
  explicit PnmDecoder(Input& input) : rest_(input.all()) {
    do {
      images_.push_back(take_image(rest_));
      while (!rest_.empty() && is_spacing(rest_[0])) skip_spacing(rest_);
    } while (recognizes(rest_));
  }

  std::optional<Page> next_page() override {
    if (read_ == images_.size()) return std::nullopt;
    const Stored& stored = images_[read_++];
    image_ = {};
    Page page{.size = stored.size,
              .format = stored.format,
              .count = std::ssize(images_),
              .full_scale = stored.expands() ? 0 : stored.maximum};
    if (is_more_than_padding(rest_)) page.lose("the data after its last image");
    return page;
  }

  void read_rows(int first, MutableView rows) override {
    if (image_.size().empty()) image_ = decode(images_[read_ - 1]);
    copy_pixels(image_.view().region({0, first, rows.width(), rows.height()}), rows);
  }

 private:
  std::string_view rest_;
  std::vector<Stored> images_;
  std::size_t read_ = 0;
  Image image_;
};

/// A maximum below the type's holds only while no result can exceed it.
bool keeps_maximum(const Page& page) {
  return page.values != Values::changed && page.full_scale != 0 && page.source_type == page.format.type;
}

class PnmEncoder final : public Encoder {
 public:
  explicit PnmEncoder(const Sink& sink) : output_(sink.output) {}
  void add_page(const Page& page) override {
    output_.write(fmt::format("P{}\n{} {}\n{}\n", page.format.channels == 3 ? 6 : 5, page.size.width,
                              page.size.height,
                              keeps_maximum(page) ? page.full_scale : highest_value(page.format.type)));
  }
  void write_rows(ImageView rows) override { write_in_order(output_, rows, std::endian::big); }

 private:
  Output& output_;
};

}  // namespace

const FileFormat& pnm_format() {
  static const FileFormat format{
      .title = "PNM",
      .extensions = {"pnm", "pgm", "ppm"},
      .recognizes = recognizes,
      .open = open_as<PnmDecoder>,
      .create = create_as<PnmEncoder>,
      .holds = {.type = unsigned_type, .only_pictures = true, .pages = true, .depth = keeps_maximum}};
  return format;
}

}  // namespace glconv::io
