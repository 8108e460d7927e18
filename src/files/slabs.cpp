#include "files/slabs.hpp"

#include <algorithm>

#include "core/numbers.hpp"
#include "core/values.hpp"
#include "files/parts.hpp"
#include "files/unfiltered.hpp"

namespace glconv::files {
namespace {

/// The input's plane that lies where this one of the result does, with both about one centre.
int plane_behind(int z, const PagePlan& plan) {
  const int depth = plan.page().size.depth;
  return nearest(z, {1, (plan.result.size.depth - depth) / 2.0}, 0, depth);
}

}  // namespace

int SlabReader::slab_depth(const PagePlan& plan, std::size_t volumes) const {
  const Size size = plan.result.size;
  if (plan.treatment != Treatment::filter) return 1;
  const std::vector<Layout> layouts = Part().layouts_of(plan.pages);
  std::vector<int> needed(layouts.size());
  for (const Need& need : effect_.steps().needs(Rect::all_of(size).in_planes(size.depth / 2), layouts))
    needed[need.input] += need.rect.depth;
  const Format result = plan.result.format;
  double plane_bytes = 1.0 * size.area() * result.with(arithmetic_type(result.type)).pixel_bytes();
  double halo_bytes = 0;
  int halo = 0;
  for (std::size_t input = 0; input < layouts.size(); ++input) {
    const Size own = layouts[input].size;
    if (own.depth == 1 || needed[input] == 0) continue;
    if (needed[input] >= own.depth) return size.depth;
    const double bytes = 1.0 * own.area() * format_with_nan(*plan.pages[input]).pixel_bytes();
    plane_bytes += bytes;
    halo_bytes += bytes * (needed[input] - 1);
    halo = std::max(halo, needed[input] - 1);
  }
  // Each volume has its halo and one slab in memory, and one more slab is read and written meanwhile.
  const auto count = static_cast<double>(volumes);
  const double room =
      (static_cast<double>(options_.volume_bytes) - count * halo_bytes) / ((count + 1) * plane_bytes);
  // Work on the halo is done again for each slab, so it should be a small share.
  const double wanted = std::max(2.0 * halo, 8 * static_cast<double>(options_.band_bytes) / plane_bytes);
  const double most = std::clamp<double>(std::max(std::min(wanted, room), halo / 16.0), 1, size.depth);
  return ceil_div(size.depth, ceil_div(size.depth, static_cast<int>(most)));
}

void SlabReader::cut(Course& course, std::size_t volumes) const {
  const PagePlan& plan = *course.plan;
  const Size size = plan.result.size;
  const std::vector<Layout> layouts = Part().layouts_of(plan.pages);
  const int depth = slab_depth(plan, volumes);
  for (int z = 0; z < size.depth; z += depth) {
    Slab& slab =
        course.slabs.emplace_back(Slab{Rect::all_of(size).in_planes(z, std::min(depth, size.depth - z))});
    if (plan.treatment == Treatment::copy)
      slab.needs = {{0, Rect::all_of(plan.page().size).in_planes(plane_behind(z, plan))}};
    if (plan.treatment == Treatment::filter)
      slab.needs = depth == size.depth ? whole_of(plan.pages) : effect_.steps().needs(slab.region, layouts);
  }
  std::vector<int> kept_from(layouts.size(), plan.page().size.depth);
  std::for_each(course.slabs.rbegin(), course.slabs.rend(), [&](Slab& slab) {
    slab.kept_from = kept_from;
    for (const Need& need : slab.needs) kept_from[need.input] = std::min(kept_from[need.input], need.rect.z);
  });
}

std::vector<Axis> SlabReader::axes_at(Place place) const {
  const Meaning& meaning = group_.at(place.first).plan->page().meaning();
  std::vector<Axis> axes = meaning.axes;
  if (const Axis* z = io::z_axis(meaning)) axes[z - meaning.axes.data()].index = place.second;
  return axes;
}

bool SlabReader::start_group() {
  group_.clear();
  if (planes_grouped_ == std::ssize(inputs_.planes())) return false;
  std::vector<int> volumes;
  for (int last = planes_grouped_; planes_grouped_ <= last; ++planes_grouped_) {
    const int volume = order_.emplace_back(inputs_.place_of(planes_grouped_)).first;
    if (std::ranges::count(volumes, volume) != 0) continue;
    volumes.push_back(volume);
    last = std::max(last, std::ranges::max(inputs_.volumes()[volume].planes));
  }
  for (const int volume : volumes) {
    Course course{std::make_shared<const PagePlan>(effect_.plan_for(inputs_.pages_at(volume, 0))),
                  planes_numbered_};
    planes_numbered_ += std::max(course.plan->page().size.depth, course.plan->result.size.depth);
    cut(group_.emplace(volume, std::move(course)).first->second, volumes.size());
  }
  if (std::ranges::all_of(volumes, [&](int volume) { return group_.at(volume).added_planes() == 0; }))
    return true;
  // With other planes than the input's, the pages follow the axes.
  std::map<std::vector<std::int64_t>, Place> sorted;
  for (const auto& [volume, course] : group_) {
    for (int z = 0; z < course.plan->result.size.depth; ++z) {
      std::vector<std::int64_t> key = {course.plan->page().meaning().series};
      for (const Axis& axis : axes_at({volume, z})) key.insert(key.begin() + 1, axis.index);
      sorted.emplace(std::move(key), Place(volume, z));
    }
  }
  order_.clear();
  for (const auto& entry : sorted) order_.push_back(entry.second);
  return true;
}

Piece SlabReader::piece_at(Place place) {
  const auto [volume, z] = place;
  Course& course = group_.at(volume);
  const Size size = course.plan->result.size;
  // The first plane has what is said of the whole file.
  io::Page page =
      effect_.plan_for(inputs_.pages_at(volume, z == 0 ? 0 : plane_behind(z, *course.plan))).result;
  page.size = size.plane();
  if (course.added_planes() != 0)
    io::restack(page, io::z_axis(page.meaning()) - page.meaning().axes.data(), z, size.depth);
  Slab& slab = course.slab_at(z);
  Piece piece{std::move(page), slab.result, Rect::all_of(size).in_planes(z - slab.region.z)};
  if (--slab.pages_left == 0) slab.result.reset();
  if (--course.pages_left == 0) inputs_.close(volume);
  return piece;
}

std::optional<Band> SlabReader::next() {
  for (; in_use_.size() > 1; in_use_.pop_front()) {
    for (int input = 0; const int z : in_use_.front().second)
      inputs_.forget_before(in_use_.front().first, input++, z);
  }
  if (order_.empty() && !start_group()) {
    inputs_.finish();
    return std::nullopt;
  }
  const int volume = order_.front().first;
  Course& course = group_.at(volume);
  Slab& slab = course.slab_at(order_.front().second);
  Band band{course.plan, slab.region, slab.needs};
  band.first_plane = course.first_plane;
  band.stands_alone = course.slabs.size() == 1;
  band.pixels = inputs_.take(volume, slab.needs, band.owners);
  slab.is_started = true;
  if (course.plan->treatment != Treatment::leave_out) slab.result = band.result;
  // In a file that does not store its planes in the order of Z, an earlier slab may be yet to come.
  const bool is_in_order =
      std::all_of(course.slabs.data(), &slab, [](const Slab& one) { return one.is_started; });
  in_use_.emplace_back(volume, is_in_order ? slab.kept_from : std::vector<int>());
  planes_done_ += 1.0 * slab.region.depth * course.plan->page().size.depth / course.plan->result.size.depth;
  for (; !order_.empty() && group_.at(order_.front().first).slab_at(order_.front().second).is_started;
       order_.pop_front())
    band.pieces.push_back(piece_at(order_.front()));
  band.total = std::ssize(inputs_.planes());
  band.is_last = order_.empty() && planes_grouped_ == band.total;
  band.done = band.is_last ? static_cast<double>(band.total) : planes_done_;
  return band;
}

}  // namespace glconv::files
