#include "io/reader.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/numbers.hpp"
#include "core/parallel.hpp"
#include "io/axes.hpp"
#include "io/formats.hpp"
#include "io/orientation.hpp"
#include "io/sidecars.hpp"

namespace glconv::io {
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

void check_page(int page, std::int64_t pages) {
  if (page < 0 || page >= pages) fail("it has no page {}: there are {}, counted from 0", page, pages);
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
  if (!options_.axes.empty()) AxisNames{options_.axes};
  want({});
  naming("read", path_, [&] {
    format_ = options_.raw.empty() ? &format_of(input_) : &raw_format();
    if (format_->holds.video && !options_.axes.empty()) fail("a video's frames lie along time alone");
    if (!options_.name.empty()) find_named_pages();
    decoder_ = open();
  });
}

std::unique_ptr<Decoder> Reader::open() {
  return options_.raw.empty() ? format_->open(input_) : open_raw(input_, options_.raw);
}

void Reader::want(Wanted wanted) {
  wanted_ = std::move(wanted);
  wanted_.missing_as_nan = options_.missing_as_nan;
  wanted_.axes = options_.axes;
}

std::vector<Plane> Reader::list_pages() {
  Wanted wanted = wanted_;
  wanted.masks = wanted.previews = false;
  const std::unique_ptr<Decoder> decoder = open();
  decoder->want(wanted);
  std::vector<Plane> planes;
  while (std::optional<Page> page = decoder->next_page())
    planes.push_back({static_cast<int>(planes.size()), page->size, page->format, std::move(page->meaning())});
  return planes;
}

/// An array takes its axes as it is read.
bool Reader::renames_axes() const {
  return !format_->holds.one_array &&
         (!options_.axes.empty() || (wanted_.volumes && format_ == &tiff_format()));
}

const std::vector<Plane>& Reader::survey() {
  if (!all_pages_.empty()) return coming_pages_;
  naming("read", path_, [&] {
    if (format_->holds.video)
      fail("a volume is needed, as for a 3-D kernel or PSF, but it is a video, which has no Z axis");
    all_pages_ = list_pages();
    if (all_pages_.empty()) fail("it holds no image");
    if (renames_axes()) name_axes(all_pages_, options_.axes, wanted_.volumes);
    if (renames_axes() && wanted_.volumes && !options_.axes.empty() && all_pages_.size() == 1)
      fail("axes name a stack's pages, and it has one page, of {}; save each plane as a page",
           to_string(all_pages_[0].format));
    if (!chosen_.empty())
      check_page(chosen_.front() < 0 ? chosen_.front() : chosen_.back(), std::ssize(all_pages_));
  });
  choose(chosen_);
  return coming_pages_;
}

void Reader::choose(std::vector<int> pages) {
  chosen_ = std::move(pages);
  std::ranges::sort(chosen_);
  coming_pages_ = chosen_.empty() ? all_pages_ : std::vector<Plane>();
  for (const int page : chosen_) coming_pages_.push_back(all_pages_[page]);
}

void Reader::find_named_pages() {
  if (format_->holds.video) fail("a video's frames have no names");
  const std::string wanted = lower_case(options_.name);
  Notes names;
  Notes matches;
  std::optional<int> series;
  for (const Plane& plane : list_pages()) {
    const int number = *plane.page;
    const Meaning& meaning = plane.meaning;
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
    if (!page) check_page(chosen_.back(), pages_seen_);
    if (page->planes > 1) fail("a frame of planar video is not one page; choose it with ffmpeg");
  } while (!std::ranges::binary_search(chosen_, pages_seen_++));
  if (std::exchange(page->count, std::ssize(chosen_)) == std::ssize(chosen_)) return page;
  page->metadata.losses.emplace_back(other_pages);
  decoder_->take_out(*page, chosen_.size() == 1);
  return page;
}

std::optional<Page> Reader::next_stored_page() {
  const bool first = !std::exchange(started_, true);
  if (first && !chosen_.empty()) wanted_.masks = wanted_.previews = false;
  if (first) decoder_->want(wanted_);
  std::optional<Page> page = chosen_.empty() ? decoder_->next_page() : next_chosen_page();
  if (chosen_.empty() && page && page->numbered) ++pages_seen_;
  if (first && !page) fail("it holds no image");
  if (page && page->numbered && renames_axes())
    page->meaning().axes = all_pages_.at(page_number()).meaning.axes;
  mask_.reset();
  if (page && options_.missing_as_nan && page->count == 1 && page->metadata.place == 0 &&
      format_->holds.resolution)
    find_marks_beside(*page);
  if (page && page->metadata.missing) page->metadata.missing->type = page->format.type;
  return page;
}

void Reader::find_marks_beside(Page& page) {
  std::optional<Marks>& marks = page.metadata.missing;
  if (const std::optional<double> value = no_data_beside(path_)) {
    marks = marks.value_or(Marks());
    marks->value = value;
  }
  const std::filesystem::path mask = mask_beside(path_);
  if (mask.empty() || page.has_mask) return;
  try {
    auto reader = std::make_unique<Reader>(mask, ReadOptions{.page = 0});
    const Page first = *reader->next_page();
    if (first.size != page.size || first.format != Format{PixelType::u8}) fail("it is no mask for all bands");
    mask_ = std::move(reader);
  } catch (const Error& error) {
    return page.remark(fmt::format("its .msk file was not used to tell missing pixels: {}", error.what()));
  }
  page.has_mask = true;
  marks = marks.value_or(Marks());
  marks->mask = Marks::Mask::beside;
}

std::optional<Page> Reader::next_page() {
  if (renames_axes()) survey();
  std::optional<Page> page = naming("read", path_, [&] { return next_stored_page(); });
  unturned_ = unturned_mask_ = {};
  if (!page) return page;
  stored_ = {.size = page->size,
             .format = page->format,
             .orientation = page->orientation,
             .has_mask = page->has_mask};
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

void Reader::seek(int page) {
  naming("read", path_, [&] {
    if (!std::exchange(started_, true)) decoder_->want(wanted_);
    if (decoder_->seek(page)) pages_seen_ = page;
    if (page < pages_seen_) {
      decoder_ = open();
      decoder_->want(wanted_);
      pages_seen_ = 0;
    }
    for (; pages_seen_ < page; ++pages_seen_) decoder_->next_page();
  });
}

void Reader::read_upright(int first, MutableView rows, Image& unturned,
                          FunctionRef<void(int, MutableView)> read) const {
  naming("read", path_, [&] {
    if (stored_.orientation == 1) return read(first, rows);
    if (unturned.size().empty()) {
      unturned = Image::uninitialized(stored_.size, rows.format());
      read(0, unturned);
    }
    copy_turned(upright(unturned, stored_.orientation).region({0, first, rows.width(), rows.height()}), rows);
  });
}

void Reader::read_rows(int first, MutableView rows) {
  read_upright(first, rows, unturned_, [&](int top, MutableView part) { decoder_->read_rows(top, part); });
}

Image Reader::read_mask(int first, int count) {
  if (!stored_.has_mask) return {};
  const int width = swaps_axes(stored_.orientation) ? stored_.size.height : stored_.size.width;
  Image mask = Image::uninitialized({width, count}, {PixelType::u8});
  read_upright(first, mask, unturned_mask_, [&](int top, MutableView part) {
    mask_ ? mask_->read_rows(top, part) : decoder_->read_mask(top, part);
  });
  return mask;
}

}  // namespace glconv::io
