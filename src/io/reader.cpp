#include "io/reader.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/numbers.hpp"
#include "core/parallel.hpp"
#include "io/conversion.hpp"
#include "io/formats.hpp"
#include "io/orientation.hpp"

namespace glconv {
namespace io {
namespace {

const FileFormat& format_of(Input& input) {
  if (input.available(0, 1) == 0) fail("it is empty");
  if (const FileFormat* format = recognize(input)) return *format;
  std::vector<std::string_view> titles;
  for (const FileFormat* known : file_formats()) {
    if (known->open != nullptr) titles.push_back(known->title);
  }
  fail("it is not an image in a known format ({})", fmt::join(titles, ", "));
}

/// In narrow columns, so that reading across a turned image's rows stays in the cache.
void copy_turned(ImageView from, MutableView to) {
  constexpr int columns = 128;
  parallel_for(ceil_div(from.width(), columns), [&](int i) {
    const Rect part{i * columns, 0, std::min(columns, from.width() - i * columns), from.height()};
    copy_pixels(from.region(part), to.region(part));
  });
}

}  // namespace

void calibrate_by_resolution(Metadata& metadata) {
  using Unit = Metadata::Resolution::Unit;
  Calibration& calibration = metadata.meaning.calibration;
  const auto& resolution = metadata.resolution;
  if (!resolution || calibration.pixel_width != 0) return;
  if (calibration.pixel_unit.empty() && resolution->unit == Unit::none) return;
  if (calibration.pixel_unit.empty()) calibration.pixel_unit = resolution->unit == Unit::inch ? "inch" : "cm";
  calibration.pixel_width = 1 / resolution->x;
  calibration.pixel_height = 1 / resolution->y;
}

Reader::Reader(std::filesystem::path path, ReadOptions options)
    : path_(std::move(path)),
      options_(std::move(options)),
      input_(naming("read", path_, [&] { return Input(path_); })) {
  if (!options_.raw.empty()) check_raw(options_.raw);
  if (options_.page && !options_.name.empty())
    fail<InvalidArgument>("a page is chosen by number or by name, not both");
  if (options_.page) chosen_ = {*options_.page};
  naming("read", path_, [&] {
    format_ = options_.raw.empty() ? &format_of(input_) : &raw_format();
    if (!options_.name.empty()) find_named_pages();
    decoder_ = open();
  });
}

std::unique_ptr<Decoder> Reader::open() {
  return options_.raw.empty() ? format_->open(input_) : open_raw(input_, options_.raw);
}

void Reader::want(Wanted wanted) {
  if (!chosen_.empty()) wanted.masks = wanted.previews = false;
  decoder_->want(wanted);
}

void Reader::find_named_pages() {
  if (format_->holds.video) fail("a video's frames have no names");
  const std::unique_ptr<Decoder> decoder = open();
  const std::string wanted = lower_case(options_.name);
  Notes names;
  Notes matches;
  std::optional<int> series;
  int number = 0;
  for (std::optional<Page> page; (page = decoder->next_page()); ++number) {
    const Meaning& meaning = page->meaning();
    const std::string versioned = fmt::format("{},{}", meaning.name, meaning.version);
    if (!meaning.name.empty() && std::ranges::count(names, meaning.name) == 0) names.push_back(meaning.name);
    if (lower_case(meaning.name) != wanted && lower_case(versioned) != wanted) continue;
    if (std::exchange(series, meaning.series) != meaning.series)
      matches.push_back(fmt::format("'{}' at page {}", versioned, number));
    chosen_.push_back(number);
  }
  if (matches.size() > 1)
    fail("several of its images are named {}: {}", options_.name, fmt::join(matches, ", "));
  if (names.empty()) fail("it has no page named {}: its pages have only numbers", options_.name);
  if (matches.empty()) fail("it has no page named {}, only {}", options_.name, fmt::join(names, ", "));
}

std::optional<Page> Reader::next_chosen_page() {
  if (pages_seen_ > 0 && pages_seen_ - 1 == chosen_.back()) return std::nullopt;
  std::optional<Page> page;
  do {
    page = decoder_->next_page();
    if (!page) fail("it has no page {}: there are {}, counted from 0", chosen_.back(), pages_seen_);
    if (page->planes > 1) fail("a frame of planar video is not one page; choose it with ffmpeg");
  } while (!std::ranges::binary_search(chosen_, pages_seen_++));
  if (std::exchange(page->count, std::ssize(chosen_)) == std::ssize(chosen_)) return page;
  page->metadata.losses.emplace_back(other_pages);
  decoder_->take_out(*page, chosen_.size() == 1);
  return page;
}

std::optional<Page> Reader::next_stored_page() {
  const bool first = !std::exchange(started_, true);
  std::optional<Page> page = chosen_.empty() ? decoder_->next_page() : next_chosen_page();
  if (chosen_.empty() && page && page->numbered) ++pages_seen_;
  if (first && !page) fail("it holds no image");
  return page;
}

std::optional<Page> Reader::next_page() {
  std::optional<Page> page = naming("read", path_, [&] { return next_stored_page(); });
  unturned_ = {};
  if (!page) return page;
  stored_ = {.size = page->size, .format = page->format, .orientation = page->orientation};
  describe_upright(*page);
  calibrate_by_resolution(page->metadata);
  page->metadata.described = page->size;
  page->metadata.source = path_;
  const PixelType type = page->format.type;
  if (page->full_scale == 0 && (type == PixelType::u8 || type == PixelType::u16)) {
    page->full_scale = static_cast<int>(highest_value(type));
  }
  return page;
}

void Reader::read_rows(int first, MutableView rows) {
  naming("read", path_, [&] {
    if (stored_.orientation == 1) return decoder_->read_rows(first, rows);
    if (unturned_.size().empty()) {
      unturned_ = Image::uninitialized(stored_.size, stored_.format);
      decoder_->read_rows(0, unturned_);
    }
    copy_turned(upright(unturned_, stored_.orientation).region({0, first, rows.width(), rows.height()}),
                rows);
  });
}

}  // namespace io

std::vector<Plane> list_planes(const std::filesystem::path& path, const ReadOptions& options) {
  io::Reader reader(path, options);
  reader.want({.masks = true, .previews = true});
  std::vector<Plane> planes;
  while (const std::optional<io::Page> page = reader.next_page()) {
    planes.push_back({page->numbered ? std::optional(reader.page_number()) : std::nullopt, page->size,
                      page->format, page->meaning()});
    if (page->count == 0 && std::ssize(planes) == page->planes) break;
  }
  return planes;
}

Image read_image(const std::filesystem::path& path, const ReadOptions& options, Metadata* metadata) {
  io::Reader reader(path, options);
  io::Page page = *reader.next_page();
  Image image = io::naming("read", path, [&] {
    if (page.count > 1) {
      fail("it has {} pages, and one image is needed here; take one out first", page.count);
    }
    if (page.count == 0) fail("it is a video, and one image is needed here");
    return Image::uninitialized(page.size, page.format);
  });
  reader.read_rows(0, image);
  if (page.metadata.colors == Metadata::Colors::cmyk) {
    const io::Conversion conversion = io::Conversion::from_cmyk(page);
    image = conversion.apply(image).image;
  }
  if (page.full_scale != 0) page.metadata.white = page.full_scale;
  if (metadata != nullptr) *metadata = std::move(page.metadata);
  return image;
}

}  // namespace glconv
