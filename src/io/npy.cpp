// NumPy's .npy: a magic string, a Python dictionary, then the array's bytes.
#include <fmt/format.h>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "io/axes.hpp"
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

using Shape = std::vector<std::int64_t>;

Shape parse_shape(std::string_view text) {
  constexpr std::size_t most_axes = 32;
  const auto words = split_words(text, ",");
  if (words.empty() || words.size() > most_axes) fail("the array has {} dimensions", words.size());
  Shape shape;
  for (const std::string_view word : words) {
    const auto length = parse_number<std::int64_t>(trim(word, "L"));  // Python 2 wrote 3L.
    if (!length || *length < 0) fail("bad .npy header: its shape is not whole numbers");
    if (*length == 0) fail("the array is empty");
    shape.push_back(*length);
  }
  return shape;
}

/// Each plane of the array is a page.
class NpyDecoder final : public Decoder {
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
    shape_ = parse_shape(entry(header, "shape", ")"));
    if (matrix && shape_.size() > 2) fail("the array has {} dimensions, and a matrix has two", shape_.size());
  }

  void want(const Wanted& wanted) override { wanted_ = wanted; }

  std::optional<Page> next_page() override {
    if (page_.size.empty()) describe();
    ++plane_;
    if (plane_ >= page_.count) return std::nullopt;
    page_.meaning().axes = placed(page_.meaning().axes, plane_);
    page_.metadata.place = plane_;
    return page_;
  }

  bool seek(int page) override {
    if (page_.size.empty()) describe();
    plane_ = page - 1;
    return true;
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

  AxisNames axis_names() {
    constexpr int most_colors = 4;
    if (shape_.size() < 3) return AxisNames("yx");
    if (!wanted_.axes.empty()) {
      if (wanted_.axes.size() != shape_.size())
        fail("the axes {} do not fit its array of {}", wanted_.axes, fmt::join(shape_, "x"));
      return AxisNames(wanted_.axes);
    }
    if (wanted_.guessed_axes) {
      const bool has_channels =
          shape_.back() <= most_colors || (shape_.size() == 3 && shape_[2] < std::min(shape_[0], shape_[1]));
      const std::string names = std::string(shape_.size(), 'q') + (has_channels ? "tzyxc" : "tzyx");
      return AxisNames(names.substr(names.size() - shape_.size()));
    }
    if (shape_.size() > 3)
      fail<UnclearAxes>("the array has {} dimensions; name its axes, as in tzyx or zyxc", shape_.size());
    page_.may_be_volume = shape_[2] > most_colors && !wanted_.volumes;
    return AxisNames(shape_[2] > most_colors && wanted_.volumes ? "zyx" : "yxc");
  }

  void describe() {
    const AxisNames names = axis_names();
    page_.rank = static_cast<int>(shape_.size() - names.kinds.size());
    // A 1-D array is one row.
    if (shape_.size() == 1) shape_.insert(shape_.begin(), 1);
    const std::size_t y = names.kinds.size();
    page_.size = checked_size(shape_[y + 1], shape_[y], input_.size());
    std::uint64_t room = (input_.size() - data_offset_) / size_of(samples_->carrier) / parts_;
    for (const std::int64_t length : shape_) room /= length;
    if (room == 0) fail_truncated();
    page_.format = {samples_->type,
                    checked_channels(names.ends_in_channels ? shape_.back() : parts_, page_.size)};
    if (page_.may_be_volume) {
      page_.remark(
          fmt::format("the array was taken for an image of {} channels; the axes zyx make it a volume",
                      page_.format.channels));
    }
    page_.storage.type = samples_ != &SampleType::of(samples_->type) ? samples_ : nullptr;
    for (std::size_t i = 0; i < y; ++i) page_.meaning().axes.push_back({names.kinds[i], shape_[y - 1 - i]});
    page_.count = count_planes(page_.meaning().axes);
    if (page_.count > 1 << 24) fail("it claims more than the limit of 16777216 planes");
    plane_bytes_ = page_.size.area() * page_.format.channels * size_of(samples_->carrier);
    const std::string rest = input_.read_up_to(data_offset_ + page_.count * plane_bytes_, 4096);
    if (recognizes(rest)) fail("it holds several arrays, one after another; save each to a file of its own");
    if (is_more_than_padding(rest)) page_.lose("the data after its array");
  }

  void read_stored(int first, MutableView rows) {
    if (fortran_) {
      page_.count == 1 ? read_columns(first, rows) : gather_plane(first, rows);
    } else {
      input_.read(data_offset_ + plane_ * plane_bytes_ + first * rows.row_bytes(), rows.data(),
                  bytes_of(rows).size());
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

  /// In Fortran order each plane is spread over the whole file.
  void gather_plane(int first, MutableView rows) {
    const std::vector<Axis>& axes = page_.meaning().axes;
    auto step = static_cast<std::ptrdiff_t>(size_of(rows.type()));
    const char* start = input_.all().data() + data_offset_;
    for (auto axis = axes.rbegin(); axis != axes.rend(); step *= axis++->length) start += axis->index * step;
    copy_pixels({start + first * step,
                 rows.size(),
                 rows.format(),
                 {step, step * page_.size.height, step * page_.size.area()}},
                rows);
  }

  Input& input_;
  Wanted wanted_;
  Shape shape_;
  Page page_;
  std::int64_t plane_ = -1;
  std::uint64_t plane_bytes_ = 0;
  const SampleType* samples_ = nullptr;
  std::endian order_ = std::endian::native;
  bool fortran_ = false;
  int parts_ = 1;
  std::uint64_t data_offset_ = 0;
};

/// The lengths of the axes before y and x, if the page is the first of its file.
Shape stack_of(const Page& page) {
  const std::vector<Axis>& axes = page.meaning().axes;
  if (count_planes(axes) != page.count) return page.count == 1 ? Shape() : Shape{page.count};
  Shape shape;
  for (const Axis& axis : axes) shape.insert(shape.begin(), axis.length);
  return shape;
}

std::string header_for(const Page& page, bool complex = false) {
  const Format format = page.format;
  const SampleType& type = page.storage.type != nullptr ? *page.storage.type : SampleType::of(format.type);
  const char order = size_of(type.carrier) == 1                   ? '|'
                     : std::endian::native == std::endian::little ? '<'
                                                                  : '>';
  Shape lengths = stack_of(page);
  lengths.insert(lengths.end(), {page.size.height, page.size.width});
  if ((format.channels > 1 && !complex) || page.rank == 3) lengths.push_back(format.channels);
  const std::string shape = page.rank == 1 && lengths.size() == 2 && page.size.height == 1
                                ? fmt::format("{},", page.size.width)
                                : fmt::format("{}", fmt::join(lengths, ", "));
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}", order,
                                 complex ? fmt::format("c{}", format.pixel_bytes()) : type.code, shape);
  // The data starts at a multiple of 64 bytes, after a newline.
  constexpr std::size_t preamble = magic.size() + 4;
  text.resize(round_up<std::size_t>(preamble + text.size() + 1, 64) - preamble, ' ');
  text.back() = '\n';
  return std::string(magic) + '\1' + '\0' + to_bytes(text.size(), 2, std::endian::little) + text;
}

class NpyEncoder final : public Encoder {
 public:
  explicit NpyEncoder(const Sink& sink) : output_(sink.output) {}
  void add_page(const Page& page) override {
    if (!first_) output_.write(header_for(first_.emplace(page)));
    const std::vector<Axis>& axes = page.meaning().axes;
    const bool is_in_order = count_planes(axes) != first_->count ||
                             std::ranges::equal(axes, placed(axes, planes_), {}, &Axis::index, &Axis::index);
    if (page.size != first_->size || page.format != first_->format ||
        page.storage.type != first_->storage.type || page.meaning().series != first_->meaning().series ||
        !is_in_order)
      fail_as_no_array();
    ++planes_;
  }
  void finish() override {
    if (first_ && planes_ != first_->count) fail_as_no_array();
  }
  void write_rows(ImageView rows) override {
    const Image stored = narrowed(rows, first_->storage);
    output_.write(bytes_of(stored.size().empty() ? rows : stored.view()));
  }

 private:
  [[noreturn]] static void fail_as_no_array() {
    fail(
        ".npy holds one array, and the input's pages are not the planes of one; write .tif, or choose a "
        "page");
  }

  Output& output_;
  std::optional<Page> first_;
  std::int64_t planes_ = 0;
};

}  // namespace

const FileFormat& npy_format() {
  static const FileFormat format{
      .title = ".npy",
      .extensions = {"npy"},
      .recognizes = recognizes,
      .open = open_as<NpyDecoder>,
      .create = create_as<NpyEncoder>,
      .holds = {.type = any_type, .alpha = Alpha::as_data, .pages = true, .one_array = true}};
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
