#include "viewer/work/original.hpp"

#include <unistd.h>

#include <algorithm>

#include "cli/output.hpp"
#include "cli/page_option.hpp"
#include "io/conversion.hpp"
#include "viewer/model/folder.hpp"
#include "viewer/model/video_colors.hpp"
#include "viewer/work/sample.hpp"

namespace glconv::viewer {
namespace {

int first_picture(const std::vector<io::Series>& all) {
  const auto picture = std::ranges::find(all, Role::picture, &io::Series::role);
  return (picture != all.end() ? *picture : all.front()).pages.front();
}

}  // namespace

void check_memory(const Layout& needed, int copies) {
  const double bytes =
      static_cast<double>(needed.size.volume()) * needed.format.channels * copies * sizeof(float);
  if (bytes > static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE))) {
    throw Error(fmt::format("the window needs {} pixels at once, which would take about {} of memory",
                            to_string(needed.size), size_text(bytes)));
  }
}

Original::Original(std::filesystem::path file, const ReadOptions& options)
    : file_(std::move(file)),
      contents_(std::make_shared<std::vector<io::Series>>(Navigation().all_series())) {
  if (file_ == "-") cli::refuse("the window needs a file, which it can read again, and not a pipe");
  if (file_.empty()) {
    const auto chart = std::make_shared<const Image>(sample_chart());
    first_ = std::make_shared<const io::Page>(io::Page{chart->size(), chart->format()});
    kept_[0] = {chart, first_};
    return;
  }
  stack_.emplace(file_, ReadOptions{.raw = options.raw, .axes = options.axes, .missing_as_nan = true});
  options_ = {.raw = options.raw, .axes = stack_->options().axes};
  std::vector<io::Series> all = stack_->series();
  has_colors_ = is_video() && all.size() >= 3;
  if (has_colors_) all.insert(all.begin(), io::Series(all.front()))->name = "Colour";
  contents_ = std::make_shared<std::vector<io::Series>>(std::move(all));
  first_number_ = cli::page_number(file_, options).value_or(first_picture(*contents_));
  if (first_number_ < 0 || first_number_ >= count_pages()) {
    throw Error(fmt::format("'{}' has no page {}: there are {}, counted from 0", file_.string(),
                            first_number_, count_pages()));
  }
  first_ = read(first_number_).page;
}

std::optional<Slice> Original::find_kept(int page) {
  const std::lock_guard lock(kept_mutex_);
  return kept_.contains(page) ? std::optional(kept_[page]) : std::nullopt;
}

Slice Original::read(int page) {
  if (const std::optional<Slice> kept = find_kept(page)) return *kept;
  const std::lock_guard reading(stack_mutex_);
  // Another thread may have been reading it.
  if (const std::optional<Slice> kept = find_kept(page)) return *kept;
  io::Stack::Loaded loaded = stack_->read(page, [](const io::Page& found) {
    check_memory({found.size, found.format}, 2);
  });
  const std::lock_guard lock(kept_mutex_);
  return kept_[page] = {std::make_shared<const Image>(std::move(loaded.pixels)),
                        std::make_shared<const io::Page>(std::move(loaded.page))};
}

void Original::read_ahead(int page) {
  {
    const std::lock_guard lock(kept_mutex_);
    ahead_ = {ahead_[1], page};
  }
  try {
    read(page);
  } catch (const std::exception&) {
    // It is reported if that page is shown.
  }
}

Slice Original::read_shown(const Place& place) {
  const int page = contents_->at(place.series).page_at(place.indices);
  if (!is_in_color(place.series)) return read(page);
  std::array<Image, 3> planes;
  for (int i = 0; i < std::ssize(planes); ++i)
    planes[i] = io::with_type(*read(page + i).image, PixelType::f32);
  io::Page frame = *read(page).page;
  frame.format.channels = 3;
  Image rgb = Image::uninitialized(frame.size, frame.format.with(PixelType::f32));
  to_rgb(planes, frame, read(page + 1).page->meaning().subsampling, rgb);
  return {std::make_shared<const Image>(io::with_type(rgb, frame.format.type)),
          std::make_shared<const io::Page>(std::move(frame))};
}

void Original::keep_only(const std::set<int>& pages) {
  const std::lock_guard lock(kept_mutex_);
  std::erase_if(kept_, [&](const auto& kept) {
    return !pages.contains(kept.first) && std::ranges::count(ahead_, kept.first) == 0;
  });
}

}  // namespace glconv::viewer
