// The public functions that read an image, a volume or a list of planes in one call.
#include <algorithm>

#include "io/axes.hpp"
#include "io/conversion.hpp"
#include "io/formats.hpp"
#include "io/missing.hpp"
#include "io/reader.hpp"

namespace glconv {
namespace {

/// The numbers of its pages, in the order of Z.
std::vector<int> choose_volume(std::span<const Plane> planes, std::optional<int> page) {
  std::vector<io::Volume> volumes = io::volumes_in(planes);
  const auto is_picture = [&](const io::Volume& one) {
    return planes[one.planes[0]].meaning.role == Role::picture;
  };
  if (page) {
    std::erase_if(volumes, [&](const io::Volume& one) { return std::ranges::count(one.planes, *page) == 0; });
    if (volumes.empty()) fail("it has no page {}: there are {}, counted from 0", *page, planes.size());
  } else if (std::ranges::any_of(volumes, is_picture)) {
    std::erase_if(volumes, std::not_fn(is_picture));
  }
  const Plane& first = planes[volumes.front().planes.front()];
  std::erase_if(volumes, [](const io::Volume& one) { return one.planes.size() == 1; });
  if (volumes.empty()) io::fail_without_z(first);
  if (volumes.size() > 1)
    fail("it has {} volumes, and one is needed here; choose a page of it", volumes.size());
  for (int& plane : volumes[0].planes) plane = *planes[plane].page;
  return volumes[0].planes;
}

}  // namespace

Image io::read_page(Reader& reader, Page& page) {
  Image image =
      naming("read", page.metadata.source, [&] { return Image::uninitialized(page.size, page.format); });
  reader.read_rows(0, image);
  const Image mask = has_marks(page) ? reader.read_mask(0, page.size.height) : Image();
  if (has_marked_pixels(page, image, mask)) image = with_nan(page, image, mask);
  if (page.metadata.colors == Metadata::Colors::cmyk) {
    Conversion conversion = Conversion::from_cmyk(page);
    conversion.output.type = image.type();
    image = conversion.apply(image).image;
  }
  if (page.full_scale != 0) page.metadata.white = page.full_scale;
  return image;
}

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
  io::naming("read", path, [&] {
    if (page.count > 1) {
      fail("it has {} pages, and one image is needed here; take one out first", page.count);
    }
    if (page.count == 0) fail("it is a video, and one image is needed here");
  });
  Image image = io::read_page(reader, page);
  if (metadata != nullptr) *metadata = std::move(page.metadata);
  return image;
}

Image read_volume(const std::filesystem::path& path, const ReadOptions& options, Metadata* metadata) {
  ReadOptions all = options;
  if (all.name.empty()) all.page.reset();
  io::Reader reader(path, all);
  reader.want({.volumes = true});
  const std::vector<Plane>& planes = reader.survey();
  const std::vector<int> pages =
      io::naming("read", path, [&] { return choose_volume(planes, options.page); });
  const int depth = static_cast<int>(pages.size());
  reader.choose(pages);
  Image volume;
  std::optional<io::Page> first;
  while (std::optional<io::Page> page = reader.next_page()) {
    Image plane = io::read_page(reader, *page);
    const auto z = static_cast<int>(io::z_axis(page->meaning())->index);
    // The first plane with missing pixels turns all into floats.
    if (!first || (plane.type() != volume.type() && plane.type() != page->format.type)) {
      Image wider({plane.width(), plane.height(), depth}, plane.format());
      for (int i = 0; first && i < depth; ++i)
        copy_pixels(io::with_type(volume.view().plane(i), plane.type()), wider.view().plane(i));
      volume = std::move(wider);
    }
    if (plane.type() != volume.type()) plane = io::with_type(plane, volume.type());
    copy_pixels(plane, volume.view().plane(z));
    if (!first) first = std::move(page);
  }
  std::vector<Axis>& axes = first->meaning().axes;
  if (io::count_planes(axes) != depth) {
    io::forget_stack(*first);
    axes = {*io::z_axis(first->meaning())};
  }
  axes = io::placed(axes, 0);
  first->metadata.described.depth = depth;
  if (metadata != nullptr) *metadata = std::move(first->metadata);
  return volume;
}

}  // namespace glconv
