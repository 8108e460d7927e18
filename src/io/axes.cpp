#include "io/axes.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "io/fits/fits.hpp"

namespace glconv::io {
namespace {

std::string described(std::span<const Axis> axes) {
  Notes words;
  for (const Axis& axis : axes) {
    const std::string_view name = axis.kind == Axis::Kind::other ? "an unnamed axis" : to_string(axis.kind);
    words.insert(words.begin(), fmt::format("{} of {}", name, axis.length));
  }
  return fmt::format("{}", fmt::join(words, ", "));
}

void rename(std::vector<Axis>& axes, const AxisNames& names) {
  // Most formats leave out the axes of one plane, and so may the user.
  const bool names_all = names.kinds.size() == axes.size();
  const auto is_named = [&](const Axis& axis) { return names_all || axis.length > 1; };
  if (std::ranges::count_if(axes, is_named) != std::ssize(names.kinds)) {
    fail("{} axes are named before y and x, but its planes lie along {}", names.kinds.size(),
         described(axes));
  }
  auto kind = names.kinds.begin();
  for (Axis& axis : axes) {
    if (!is_named(axis)) continue;
    if (axis.kind != *kind && axis.kind != Axis::Kind::other) axis = {*kind, axis.length, axis.index};
    axis.kind = *kind++;
  }
}

}  // namespace

AxisNames::AxisNames(std::string_view text) {
  const std::string letters = lower_case(text);
  ends_in_channels = letters.ends_with("yxc") || letters.ends_with("yxs");
  constexpr std::string_view known = "zctq";
  const std::size_t end = letters.find_first_not_of(known);
  if (end == letters.npos || letters.substr(end, 2) != "yx" ||
      letters.size() != end + (ends_in_channels ? 3 : 2)) {
    fail<InvalidArgument>(
        "'{}' are no axes; they are any of t, z, c and q, and then yx or yxc, as in zyx, yxc or tzcyx", text);
  }
  for (std::size_t i = end; i-- > 0;) {
    if (letters[i] != 'q' && letters.find(letters[i]) != i)
      fail<InvalidArgument>("the axes '{}' have {} twice", text, letters[i]);
    kinds.push_back(static_cast<Axis::Kind>(known.find(letters[i])));
  }
}

void name_axes(std::span<Plane> planes, std::string_view names, bool infers_z) {
  std::map<int, std::vector<Plane*>> all_series;
  for (Plane& plane : planes) all_series[plane.meaning.series].push_back(&plane);
  for (const auto& series : all_series) {
    const std::int64_t count = std::ssize(series.second);
    for (std::int64_t i = 0; count > 1 && i < count; ++i) {
      std::vector<Axis>& axes = series.second[i]->meaning.axes;
      if (axes.empty()) axes = {{Axis::Kind::other, count, i}};
      if (!names.empty()) {
        rename(axes, AxisNames(names));
      } else if (infers_z && axes.size() == 1 && axes[0].kind == Axis::Kind::other) {
        axes[0].kind = Axis::Kind::z;
      }
    }
  }
}

const Axis* z_axis(const Meaning& meaning) {
  const auto found = std::ranges::find_if(
      meaning.axes, [](const Axis& axis) { return axis.kind == Axis::Kind::z && axis.length > 1; });
  return found == meaning.axes.end() ? nullptr : &*found;
}

std::vector<Volume> volumes_in(std::span<const Plane> planes) {
  std::vector<Volume> volumes;
  std::map<std::vector<std::int64_t>, std::size_t> places;
  for (int i = 0; i < std::ssize(planes); ++i) {
    const Meaning& meaning = planes[i].meaning;
    const Axis* const z = z_axis(meaning);
    if (z == nullptr) {
      volumes.push_back({{i}});
      continue;
    }
    std::vector<std::int64_t> key = {meaning.series};
    for (const Axis& axis : meaning.axes) key.push_back(&axis == z ? axis.length : axis.index);
    const auto place = places.try_emplace(std::move(key), volumes.size()).first;
    if (place->second == volumes.size()) volumes.emplace_back();
    volumes[place->second].planes.push_back(i);
  }
  const auto z_of = [&](int plane) { return z_axis(planes[plane].meaning)->index; };
  for (Volume& volume : volumes) {
    const Plane& first = planes[volume.planes.front()];
    const Axis* const z = z_axis(first.meaning);
    if (z == nullptr) continue;
    std::ranges::sort(volume.planes, {}, z_of);
    if (std::ssize(volume.planes) != z->length ||
        std::ranges::adjacent_find(volume.planes, {}, z_of) != volume.planes.end())
      fail("a volume of {} planes is needed whole, but {} of them are here or chosen", z->length,
           volume.planes.size());
    for (const int plane : volume.planes) {
      if (planes[plane].size != first.size || planes[plane].format != first.format)
        fail("the planes of its volume differ in their size or type");
    }
  }
  return volumes;
}

void fail_without_z(const Plane& plane) {
  const Meaning& meaning = plane.meaning;
  const std::string picture = meaning.name.empty() ? "it" : fmt::format("its picture {}", meaning.name);
  fail<UnclearAxes>("a volume is needed, as for a 3-D kernel or PSF, but {} has no Z axis: {}", picture,
                    count_planes(meaning.axes) > 1
                        ? fmt::format("its planes lie along {}", described(meaning.axes))
                        : fmt::format("it is 2-D, {} of {}", to_string(plane.size), to_string(plane.format)));
}

void forget_stack(Page& page) {
  if (std::erase_if(page.metadata.items, [](const Metadata::Item& item) {
        return item.about_all_pages || item.kind == Kind::fits_header;
      }) != 0)
    page.lose("what describes its file as a whole");
}

std::size_t begin_volume(Page& page) {
  Meaning& meaning = page.meaning();
  const int depth = std::exchange(page.size.depth, 1);
  const Axis* z = z_axis(meaning);
  if (z == nullptr || page.metadata.described.depth != count_planes(meaning.axes)) {
    forget_stack(page);
    meaning.axes = {{Axis::Kind::z, depth}};
    z = meaning.axes.data();
  }
  page.count = z->length;
  return z - meaning.axes.data();
}

void restack(Page& page, std::size_t axis, int z, int depth) {
  std::vector<Axis>& axes = page.meaning().axes;
  const std::int64_t planes = count_planes(axes);
  page.added_planes = depth - static_cast<int>(std::exchange(axes[axis].length, depth));
  if (page.count != 0) page.count += count_planes(axes) - planes;
  const bool was_first = std::exchange(axes[axis].index, z) == 0;
  if (z == 0 || !was_first) return;
  // What the first plane says of the whole file is said once.
  std::erase_if(page.metadata.items, [](const Metadata::Item& item) {
    return item.kind == Kind::fits_header ? item.name != fits::cards_item && item.name != fits::axes_item
                                          : item.about_all_pages || item.kind == Kind::description;
  });
}

}  // namespace glconv::io
