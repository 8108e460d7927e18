#include "io/codec.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace glconv {

std::string_view Metadata::find(Kind kind, std::string_view name) const {
  const auto found =
      std::ranges::find_if(items, [&](const Item& item) { return item.kind == kind && item.name == name; });
  return found == items.end() ? std::string_view() : found->bytes;
}

void Metadata::add(Kind kind, std::string_view bytes, std::string_view name, bool about_all_pages) {
  if (!bytes.empty()) items.push_back({kind, std::string(name), std::string(bytes), about_all_pages});
}

std::string_view to_string(Role role) {
  constexpr std::array names = {"picture", "alpha", "uncertainty",  "flags",
                                "mask",    "depth", "lookup table", "preview"};
  return names.at(static_cast<std::size_t>(role));
}

std::string_view to_string(Axis::Kind kind) {
  constexpr std::array names = {"z", "channel", "time", "other"};
  return names.at(static_cast<std::size_t>(kind));
}

namespace io {
namespace {

class DecodedImage final : public OnePageDecoder {
 public:
  DecodedImage(Image image, Metadata metadata) : image_(std::move(image)) {
    page_ = {image_.size(), image_.format(), std::move(metadata)};
  }
  void read_rows(int first, MutableView rows) override {
    copy_pixels(image_.view().region({0, first, rows.width(), rows.height()}), rows);
  }

 private:
  Image image_;
};

template <class Word, class Swap>
void swap_words(MutableView image, Swap swap) {
  Word* const words = image.row<Word>(0);
  std::transform(words, words + image.size().area() * image.channels(), words, swap);
}

}  // namespace

void Page::lose(std::string what) {
  remark(fmt::format("left out: {}", what));
  metadata.losses.push_back(std::move(what));
}

std::unique_ptr<Decoder> decoded(Image image, Metadata metadata) {
  return std::make_unique<DecodedImage>(std::move(image), std::move(metadata));
}

std::optional<ImageView> RowCollector::add(ImageView rows) {
  if (rows.height() == height_) return rows;
  if (filled_ == 0) image_ = Image::uninitialized({rows.width(), height_}, rows.format());
  copy_pixels(rows, image_.view().region({0, filled_, rows.width(), rows.height()}));
  filled_ += rows.height();
  return filled_ == height_ ? std::optional<ImageView>(image_) : std::nullopt;
}

Size checked_size(std::int64_t width, std::int64_t height, std::uint64_t file_bytes,
                  double most_pixels_per_byte) {
  constexpr std::int64_t longest_side = 1 << 24;
  if (width < 1 || height < 1) fail("it has no pixels: its size is {}x{}", width, height);
  if (static_cast<double>(width) * static_cast<double>(height) >
      most_pixels_per_byte * static_cast<double>(file_bytes)) {
    fail("its header claims {}x{} pixels, which a file of {} bytes cannot hold; it is truncated or damaged",
         width, height, file_bytes);
  }
  if (std::max(width, height) > longest_side) {
    fail("its size, {}x{}, is beyond the limit of {} a side", width, height, longest_side);
  }
  return {static_cast<int>(width), static_cast<int>(height)};
}

int checked_channels(std::int64_t channels, Size size) {
  const std::int64_t most = std::min(65535, (1 << 30) / size.width);
  if (channels < 1 || channels > most) fail("it claims {} channels, and the limit is {}", channels, most);
  return static_cast<int>(channels);
}

Size growth_of(const Page& page) {
  const Size before = page.metadata.described;
  return before.empty() ? Size{} : Size{page.size.width - before.width, page.size.height - before.height};
}

Placement placement_of(const Page& page) {
  return page.metadata.placement.value_or(Placement::centred({}, growth_of(page)));
}

int placed_edge(int edge, Placement::Line line) {
  return static_cast<int>(std::clamp<double>(std::floor(line(edge) + 0.5), -(1 << 30), 1 << 30));
}

std::optional<Rect> frame_of(const Page& page) {
  if (!page.metadata.frame) return std::nullopt;
  const Rect frame = *page.metadata.frame;
  const Placement placement = placement_of(page);
  const auto length = [](int old, Placement::Line line) {
    return std::max(placed_edge(old, {line.scale}), 1);
  };
  return Rect{placed_edge(frame.x, placement.x), placed_edge(frame.y, placement.y),
              length(frame.width, placement.x), length(frame.height, placement.y)};
}

bool has_moved(const Page& page) {
  return page.metadata.turned != 1 || growth_of(page) != Size{} || placement_of(page) != Placement() ||
         page.added_planes.value_or(0) != 0;
}

bool has_new_type(const Page& page) {
  return page.source_type.value_or(page.format.type) != page.format.type;
}

std::int64_t count_planes(std::span<const Axis> axes) {
  std::int64_t planes = 1;
  for (const Axis& axis : axes) planes *= axis.length;
  return planes;
}

std::vector<Axis> placed(std::vector<Axis> axes, std::int64_t plane) {
  for (Axis& axis : axes) {
    axis.index = plane % axis.length;
    plane /= axis.length;
  }
  return axes;
}

bool is_more_than_padding(std::string_view rest) {
  return rest.find_first_not_of({"\0\xFF \t\r\n\x1A", 7}) != std::string_view::npos;
}

Image narrowed(ImageView rows, const Storage& storage) {
  if (storage.type == nullptr || storage.type->narrow == nullptr) return {};
  Image stored = Image::uninitialized(rows.size(), rows.format().with(storage.type->carrier));
  storage.type->narrow(rows.data(), stored.view().data(), rows.size().area() * rows.channels());
  return stored;
}

void reorder_bytes(MutableView image, std::endian order) {
  if (order == std::endian::native) return;
  switch (size_of(image.type())) {
    case 2: return swap_words<std::uint16_t>(image, [](auto word) { return __builtin_bswap16(word); });
    case 4: return swap_words<std::uint32_t>(image, [](auto word) { return __builtin_bswap32(word); });
    case 8: return swap_words<std::uint64_t>(image, [](auto word) { return __builtin_bswap64(word); });
    default: return;
  }
}

void write_in_order(Output& output, ImageView rows, std::endian order) {
  if (order == std::endian::native || rows.type() == PixelType::u8) return output.write(bytes_of(rows));
  Image reordered(rows);
  reorder_bytes(reordered, order);
  output.write(bytes_of(reordered));
}

}  // namespace io
}  // namespace glconv
