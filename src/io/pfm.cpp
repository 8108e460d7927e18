// PFM: three lines of text, then float32 rows from the bottom up.
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "io/formats.hpp"
#include "io/orientation.hpp"

namespace glconv::io {
namespace {

bool recognizes(std::string_view bytes) {
  return (bytes.starts_with("PF") || bytes.starts_with("Pf")) && has_any(bytes.substr(2, 1), " \t\r\n");
}

template <class Number>
Number take_number(std::string_view& rest) {
  const std::size_t start = rest.find_first_not_of(" \t\r\n");
  const std::size_t end = rest.find_first_of(" \t\r\n", start);
  if (end == std::string_view::npos) fail_truncated();
  const auto number = parse_number<Number>(rest.substr(start, end - start));
  if (!number) fail("bad PFM header: a number is missing or too large");
  rest.remove_prefix(end);
  return *number;
}

constexpr int upside_down = 4;

std::unique_ptr<Decoder> open(Input& input) {
  const std::string_view bytes = input.all();
  std::string_view rest = bytes.substr(2);
  const Size size{take_number<int>(rest), take_number<int>(rest)};
  checked_size(size.width, size.height, bytes.size());
  // Only the sign of the scale has an agreed meaning.
  const std::endian order = take_number<double>(rest) < 0 ? std::endian::little : std::endian::big;
  const Format format{PixelType::f32, bytes[1] == 'F' ? 3 : 1};
  const std::size_t length = size.area() * format.pixel_bytes();
  take(rest, rest.starts_with("\r\n") && rest.size() == length + 2 ? 2 : 1);
  Image image(upright({take(rest, length).data(), size, format}, upside_down));
  reorder_bytes(image, order);
  if (recognizes(trim(rest)))
    fail("it holds several images, one after another; save each to a file of its own");
  Page page{};
  if (is_more_than_padding(rest)) page.lose("the data after its image");
  return decoded(std::move(image), std::move(page.metadata));
}

class PfmEncoder final : public Encoder {
 public:
  explicit PfmEncoder(const Sink& sink) : output_(sink.output) {}

  void add_page(const Page& page) override {
    output_.write(fmt::format("P{}\n{} {}\n-1.0\n", page.format.channels == 3 ? 'F' : 'f', page.size.width,
                              page.size.height));
    rows_.start(page);
  }
  void write_rows(ImageView rows) override {
    const std::optional<ImageView> image = rows_.add(rows);
    if (image) write_in_order(output_, Image(upright(*image, upside_down)), std::endian::little);
  }

 private:
  Output& output_;
  RowCollector rows_;
};

}  // namespace

const FileFormat& pfm_format() {
  static const FileFormat format{
      .title = "PFM",
      .extensions = {"pfm"},
      .recognizes = recognizes,
      .open = open,
      .create = create_as<PfmEncoder>,
      .holds = {.type = [](PixelType) { return PixelType::f32; }, .only_pictures = true}};
  return format;
}

}  // namespace glconv::io
