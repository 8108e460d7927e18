// NumPy's .npy: a magic string, a Python dictionary, then the array's bytes.
#include <array>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "io/formats.hpp"
#include "io/samples.hpp"

namespace glconv {
namespace io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

bool recognizes(std::string_view head) { return head.starts_with(magic); }

/// The dictionary's value for `key`, up to any of `ends`.
std::string_view entry(std::string_view header, std::string_view key, std::string_view ends) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) fail("bad .npy header: it has no '{}'", key);
  const std::string_view value = header.substr(colon + 1);
  return trim(value.substr(0, value.find_first_of(ends)), " '\"(");
}

const SampleType& find_dtype(std::string_view code) {
  if (const SampleType* found = SampleType::find(code)) return *found;
  if (code.starts_with('c'))
    fail("it holds complex numbers; save the real and imaginary parts by themselves");
  fail("its dtype is not bool, an integer or a float of up to 64 bits");
}

/// Height, width and channels. A 1-D array is one row.
std::array<std::int64_t, 3> parse_shape(std::string_view text) {
  const auto words = split_words(text, ",");
  if (words.empty() || words.size() > 3) {
    fail("the array has {} dimensions; an image is height x width, or height x width x channels",
         words.size());
  }
  std::array<std::int64_t, 3> shape = {1, 1, 1};
  std::size_t axis = words.size() == 1 ? 1 : 0;
  for (const std::string_view word : words) {
    const auto length = parse_number<std::int64_t>(trim(word, "L"));  // Python 2 wrote 3L.
    if (!length || *length < 0) fail("bad .npy header: its shape is not whole numbers");
    if (*length == 0) fail("the array is empty");
    shape.at(axis++) = *length;
  }
  return shape;
}

class NpyDecoder final : public OnePageDecoder {
 public:
  /// In a matrix, the two parts of a complex number are channels.
  explicit NpyDecoder(Input& input, bool matrix = false) : input_(input) {
    const std::string header = read_header();
    const std::string_view descr = entry(header, "descr", ",}");
    const std::string_view code = trim(descr, "<>|=");
    if (matrix && (code == "c8" || code == "c16")) parts_ = 2;
    samples_ = &find_dtype(parts_ == 1 ? code : code == "c8" ? "f4" : "f8");
    order_ = descr.starts_with('>')   ? std::endian::big
             : descr.starts_with('<') ? std::endian::little
                                      : order_;
    fortran_ = entry(header, "fortran_order", ",}") == "True";
    const std::string_view shape = entry(header, "shape", ")");
    if (const std::size_t axes = split_words(shape, ",").size(); matrix && axes != 1 && axes != 2) {
      fail("the array has {} dimensions, and a matrix has two", axes);
    }
    const auto [height, width, layers] = parse_shape(shape);
    const std::int64_t channels = layers * parts_;
    page_.size = checked_size(width, height, input.size());
    const std::uint64_t room = (input.size() - data_offset_) / size_of(samples_->carrier) / page_.size.area();
    if (room < static_cast<std::uint64_t>(channels)) fail_truncated();
    page_.format = {samples_->type, checked_channels(channels, page_.size)};
    page_.storage.type = samples_ != &SampleType::of(samples_->type) ? samples_ : nullptr;
    page_.rank = static_cast<int>(split_words(shape, ",").size());
    const std::string rest =
        input.read_up_to(data_offset_ + page_.size.area() * channels * size_of(samples_->carrier), 4096);
    if (recognizes(rest)) fail("it holds several arrays, one after another; save each to a file of its own");
    if (is_more_than_padding(rest)) page_.lose("the data after its array");
  }

  void read_rows(int first, MutableView rows) override {
    if (samples_->convert == nullptr) return read_stored(first, rows);
    Image stored = Image::uninitialized(rows.size(), rows.format().with(samples_->carrier));
    read_stored(first, stored);
    samples_->widen(stored, rows);
  }

 private:
  std::string read_header() {
    const int version = static_cast<unsigned char>(input_.read(magic.size(), 1)[0]);
    if (version < 1 || version > 3) fail(".npy version {} is not supported", version);
    const std::size_t length_bytes = version == 1 ? 2 : 4;
    const std::size_t start = magic.size() + 2 + length_bytes;
    const std::size_t length =
        to_unsigned(input_.read(start - length_bytes, length_bytes), std::endian::little);
    data_offset_ = start + length;
    return input_.read(start, length);
  }

  void read_stored(int first, MutableView rows) {
    if (fortran_) {
      read_columns(first, rows);
    } else {
      input_.read(data_offset_ + first * rows.row_bytes(), rows.data(), bytes_of(rows).size());
    }
    reorder_bytes(rows, order_);
  }

  /// In Fortran order each channel is a plane, stored column by column.
  void read_columns(int first, MutableView rows) {
    const auto item = static_cast<std::ptrdiff_t>(size_of(rows.type())) * parts_;
    const std::ptrdiff_t run = item * rows.height();
    Image columns = Image::uninitialized(rows.size(), rows.format());
    std::byte* const data = columns.view().data();
    for (std::int64_t i = 0; i < std::int64_t{rows.width()} * rows.channels() / parts_; ++i) {
      input_.read(data_offset_ + (i * page_.size.height + first) * item, data + i * run, run);
    }
    copy_pixels({data, rows.size(), rows.format(), {item, run, parts_ == 2 ? item / 2 : run * rows.width()}},
                rows);
  }

  Input& input_;
  const SampleType* samples_ = nullptr;
  std::endian order_ = std::endian::native;
  bool fortran_ = false;
  int parts_ = 1;
  std::uint64_t data_offset_ = 0;
};

std::string header_for(const Page& page, bool complex = false) {
  const Format format = page.format;
  const SampleType& type = page.storage.type != nullptr ? *page.storage.type : SampleType::of(format.type);
  const char order = size_of(type.carrier) == 1                   ? '|'
                     : std::endian::native == std::endian::little ? '<'
                                                                  : '>';
  const bool has_channels = (format.channels > 1 && !complex) || page.rank == 3;
  const std::string shape =
      has_channels ? fmt::format("{}, {}, {}", page.size.height, page.size.width, format.channels)
      : page.rank == 1 && page.size.height == 1 ? fmt::format("{},", page.size.width)
                                                : fmt::format("{}, {}", page.size.height, page.size.width);
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}", order,
                                 complex ? fmt::format("c{}", format.pixel_bytes()) : type.code, shape);
  // The data starts at a multiple of 64 bytes, after a newline.
  constexpr std::size_t preamble = magic.size() + 4;
  text.resize(round_up<std::size_t>(preamble + text.size() + 1, 64) - preamble, ' ');
  text.back() = '\n';
  return std::string(magic) + '\1' + '\0' + static_cast<char>(text.size()) + '\0' + text;
}

class NpyEncoder final : public Encoder {
 public:
  explicit NpyEncoder(const Sink& sink) : output_(sink.output) {}
  void add_page(const Page& page) override {
    storage_ = page.storage;
    output_.write(header_for(page));
  }
  void write_rows(ImageView rows) override {
    const Image stored = narrowed(rows, storage_);
    output_.write(bytes_of(stored.size().empty() ? rows : stored.view()));
  }

 private:
  Output& output_;
  Storage storage_;
};

}  // namespace

const FileFormat& npy_format() {
  static const FileFormat format{.title = ".npy",
                                 .extensions = {"npy"},
                                 .recognizes = recognizes,
                                 .open = open_as<NpyDecoder>,
                                 .create = create_as<NpyEncoder>,
                                 .holds = {.type = any_type, .alpha = Alpha::as_data}};
  return format;
}

}  // namespace io

Image read_matrix(const std::filesystem::path& path) {
  return io::naming("read", path, [&] {
    io::Input input(path);
    if (!io::recognizes(input.read_up_to(0, io::magic.size()))) fail("it is not a .npy file");
    io::NpyDecoder decoder(input, true);
    const io::Page page = *decoder.next_page();
    Image matrix = Image::uninitialized(page.size, page.format);
    decoder.read_rows(0, matrix);
    return matrix;
  });
}

void write_matrix(const std::filesystem::path& path, ImageView matrix) {
  if (io::has_gaps(matrix)) return write_matrix(path, Image(matrix));
  io::naming("write", path, [&] {
    if (matrix.channels() > 2 || (matrix.type() != PixelType::f32 && matrix.type() != PixelType::f64))
      fail("{} is not a real or complex matrix", to_string(matrix.format()));
    io::write_file(path, {io::header_for({matrix.size(), matrix.format()}, matrix.channels() == 2),
                          io::bytes_of(matrix)});
  });
}

}  // namespace glconv
