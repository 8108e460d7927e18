#include "files/bands.hpp"

namespace glconv::files {
namespace {

template <class View>
View rows_of(View image, int first, int count) {
  return image.region({0, first, image.width(), count});
}

}  // namespace

int BandReader::longest_band() const {
  constexpr std::size_t most_bytes = std::size_t{64} << 20;
  const std::size_t row_bytes = page_->format.pixel_bytes() * page_->size.width;
  const std::size_t halo = cut_.before + cut_.after;
  // The halo is filtered twice, so it should be a small share, but not at any cost in memory.
  const std::size_t wanted = std::max(least_bytes_ / row_bytes, std::min(8 * halo, most_bytes / row_bytes));
  const std::size_t rows = std::max<std::size_t>(wanted, AxisCut::shortest_piece(static_cast<int>(halo)));
  const std::size_t height = page_->size.height;
  return static_cast<int>(height <= rows + rows / 2 ? height : rows);
}

Image BandReader::read_rows(int first, int count) {
  Image rows = Image::uninitialized({page_->size.width, count}, page_->format);
  reader_.read_rows(first, rows);
  return rows;
}

bool BandReader::start_page() {
  std::optional<io::Page> page = reader_.next_page();
  if (!page) return false;
  page_ = std::make_shared<const io::Page>(std::move(*page));
  output_size_ = effect_.size_of(*page_);
  const int height = page_->size.height;
  const std::optional<Reach> reach = effect_.reach_on(*page_);
  cut_ = {height, output_size_.height, reach ? reach->above : 0, reach ? reach->below : 0, false, height};
  if (reach) cut_.longest = longest_band();
  next_output_ = 0;
  previous_ = {};
  head_ = tail_ = {};
  if (reach && reach->wraps && cut_.longest < height) {
    const int margin = AxisCut::shortest_piece(cut_.before + cut_.after) - 1;
    head_ = read_rows(0, margin);
    tail_ = read_rows(height - margin, margin);
  }
  return true;
}

void BandReader::fill(int first, MutableView rows) {
  const int offset = first - previous_first_;
  const int known = offset < 0 ? 0 : std::clamp(previous_.height() - offset, 0, rows.height());
  if (known > 0) copy_pixels(rows_of(previous_, offset, known), rows_of(rows, 0, known));
  if (known < rows.height()) reader_.read_rows(first + known, rows_of(rows, known, rows.height() - known));
  previous_ = rows;
  previous_first_ = first;
}

// Under `wrap`, a band at one edge is joined to the rows at the other, as if the page's middle were cut out.
// Every step then finds both true edges, whatever its shape, and the false seam spoils only rows that are
// dropped.
std::optional<Band> BandReader::next() {
  if (next_output_ == output_size_.height && !start_page()) return std::nullopt;
  const AxisCut::Piece piece = cut_.piece_from(next_output_);
  next_output_ += piece.output_length;
  const bool at_top = piece.input_first == 0;
  const bool at_bottom = piece.input_first + piece.input_length == cut_.input_length;
  const int head = at_bottom && !at_top ? head_.height() : 0;
  const int tail = at_top && !at_bottom ? tail_.height() : 0;

  auto pixels = std::make_shared<Image>(
      Image::uninitialized({page_->size.width, head + piece.input_length + tail}, page_->format));
  if (head > 0) copy_pixels(head_, rows_of(pixels->view(), 0, head));
  if (tail > 0) copy_pixels(tail_, rows_of(pixels->view(), piece.input_length, tail));
  fill(piece.input_first, rows_of(pixels->view(), head, piece.input_length));
  previous_owner_ = pixels;
  return Band{page_, pixels, head + piece.kept_from, piece.output_length, piece.output_first, output_size_};
}

}  // namespace glconv::files
