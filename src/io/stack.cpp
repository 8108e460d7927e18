#include "io/stack.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "io/axes.hpp"
#include "io/formats.hpp"

namespace glconv::io {
namespace {

/// As ReadOptions::axes spells them.
std::string axis_names(const Page& page) {
  std::string names = page.rank == 3 ? "yxc" : "yx";
  for (const Axis& axis : page.meaning().axes) names.insert(0, 1, "zctq"[static_cast<int>(axis.kind)]);
  return names;
}

/// An axis counts only the places that are in this file, as one of an OME set may have a single channel.
/// Planes that do not fill a grid lie along one axis without a name.
Series series_of(std::span<const Plane* const> planes) {
  const Meaning& first = planes.front()->meaning;
  Series series{first.name, first.role, {}, {}};
  if (first.version > 1) series.name += fmt::format(",{}", first.version);
  std::vector<std::vector<std::int64_t>> places(planes.size());
  const auto is_alike = [&](const Plane* plane) { return plane->meaning.axes.size() == first.axes.size(); };
  for (std::size_t a = 0; a < first.axes.size() && std::ranges::all_of(planes, is_alike); ++a) {
    std::set<std::int64_t> indices;
    for (std::size_t i = 0; i < planes.size(); ++i) {
      places[i].insert(places[i].begin(), planes[i]->meaning.axes[a].index);
      indices.insert(places[i].front());
    }
    if (indices.size() > 1) series.axes.emplace_back(first.axes[a]).length = std::ssize(indices);
  }
  std::map<std::vector<std::int64_t>, int> ordered;
  for (std::size_t i = 0; i < planes.size(); ++i) ordered[places[i]] = *planes[i]->page;
  if (ordered.size() == planes.size() && count_planes(series.axes) == std::ssize(planes)) {
    for (const auto& [place, page] : ordered) series.pages.push_back(page);
    return series;
  }
  series.axes = {{Axis::Kind::other, std::ssize(planes)}};
  for (const Plane* plane : planes) series.pages.push_back(*plane->page);
  return series;
}

}  // namespace

int Series::page_at(std::span<const int> place) const {
  std::int64_t number = 0;
  for (std::size_t a = axes.size(); a-- > 0;) number = number * axes[a].length + place[a];
  return pages.at(number);
}

std::vector<int> Series::place_of(int page) const {
  std::vector<int> place;
  for (const Axis& axis : placed(axes, std::ranges::find(pages, page) - pages.begin()))
    place.push_back(static_cast<int>(axis.index));
  return place;
}

Stack::Stack(std::filesystem::path path, ReadOptions options)
    : path_(std::move(path)), options_(std::move(options)) {
  const FileFormat& format = reader().format();
  is_video_ = format.holds.video;
  std::vector<Plane> planes;
  for (Meaning& meaning : reader().meanings())
    planes.push_back({static_cast<int>(planes.size()), {}, {}, std::move(meaning)});
  if (planes.empty()) planes = list_by_reading();
  pages_ = static_cast<int>(planes.size());
  if (&format == &tiff_format()) naming("read", path_, [&] { name_axes(planes, options_.axes, true); });

  std::map<int, std::vector<const Plane*>> members;
  for (const Plane& plane : planes) members[plane.meaning.series].push_back(&plane);
  for (const auto& [number, own] : members) series_.push_back(series_of(own));
  std::ranges::sort(series_, {}, [](const Series& series) { return series.pages.front(); });
}

Reader& Stack::reader() {
  if (!reader_) reader_.emplace(path_, options_).want({.guessed_axes = true});
  return *reader_;
}

std::vector<Plane> Stack::list_by_reading() {
  std::vector<Plane> planes;
  while (std::optional<Page> page = reader().next_page()) {
    const int number = static_cast<int>(planes.size());
    Meaning& meaning = page->meaning();
    const bool is_guessed = reader().format().holds.one_array && options_.axes.empty() &&
                            (!meaning.axes.empty() || page->format.channels > 4);
    if (is_guessed) options_.axes = axis_names(*page);
    if (is_video_) {
      meaning.series = number % page->planes;
      meaning.name = page->planes > 1 ? std::string(1, "YUVA"[meaning.series]) : "";
      meaning.axes = {{Axis::Kind::time, 0, number / page->planes}};
    }
    planes.push_back({number, page->size, page->format, std::move(meaning)});
  }
  return planes;
}

Stack::Loaded Stack::read(int page, FunctionRef<void(const Page&)> admit) {
  try {
    reader().seek(page);
    std::optional<Page> found = reader().next_page();
    if (!found) fail("cannot read '{}': it no longer has a page {}", path_.string(), page);
    admit(*found);
    Image pixels = read_page(reader(), *found);
    return {std::move(*found), std::move(pixels)};
  } catch (const Error&) {
    // It may have stopped anywhere.
    reader_.reset();
    throw;
  }
}

}  // namespace glconv::io
