#include "files/volume_inputs.hpp"

#include <algorithm>
#include <array>

#include "files/parts.hpp"
#include "files/unfiltered.hpp"
#include "io/formats.hpp"

namespace glconv::files {
namespace {

std::size_t plane_bytes(ImageView volume) { return volume.row_bytes() * volume.height(); }

std::vector<io::Volume> checked_volumes(std::span<const Plane> planes) {
  if (planes.size() == 1 && io::z_axis(planes[0].meaning) != nullptr)
    fail("a volume is needed, as for a 3-D kernel or PSF, but only one plane of it is chosen");
  for (const Plane& plane : planes) {
    if (plane.meaning.role != Role::picture) continue;
    if (io::z_axis(plane.meaning) == nullptr) io::fail_without_z(plane);
    if (has_lattices(plane.meaning) || has_unfiltered_layers(plane.meaning))
      fail("a Bayer mosaic, or an image with channels of depth or flags, cannot be taken for a volume");
  }
  return io::volumes_in(planes);
}

}  // namespace

VolumeInputs::VolumeInputs(Inputs& inputs, const std::filesystem::path& first)
    : inputs_(inputs),
      planes_(inputs.first_reader().survey()),
      volumes_(io::naming("filter", first, [&] { return checked_volumes(planes_); })),
      places_(planes_.size()),
      open_(volumes_.size()) {
  for (int volume = 0; volume < std::ssize(volumes_); ++volume) {
    for (int z = 0; const int plane : volumes_[volume].planes) places_[plane] = {volume, z++};
  }
}

void VolumeInputs::start(Open& open, const Pages& pages, int depth) {
  open.pages.resize(depth);
  const Role role = pages.front()->meaning().role;
  // Nothing comes of an uncertainty under a 3-D step, and only pictures meet further inputs.
  open.piles.resize(role == Role::picture                                ? pages.size()
                    : role == Role::uncertainty || role == Role::preview ? 0
                                                                         : 1);
  for (int input = 0; input < std::ssize(open.piles); ++input) {
    Pile& pile = open.piles[input];
    const Size size = pages[input]->size;
    if (!inputs_.goes_in_step(input)) {
      pile.single = inputs_.take(std::array{Need{input, Rect::all_of(size)}}).front();
      continue;
    }
    const Format format = format_with_nan(*pages[input]);
    pile.memory = std::make_shared<io::SparseMemory>(format.pixel_bytes() * size.area() * depth);
    pile.planes = {pile.memory->data(), {size.width, size.height, depth}, format};
  }
}

void VolumeInputs::read_through(int plane) {
  for (; planes_read_ <= plane; ++planes_read_) {
    const Pages pages = inputs_.next();
    const auto [volume, z] = places_[planes_read_];
    Open& open = open_[volume];
    if (open.is_closed) continue;
    if (open.pages.empty()) start(open, pages, static_cast<int>(volumes_[volume].planes.size()));
    open.pages[z] = pages;
    for (int input = 0; input < std::ssize(open.piles); ++input) {
      const Pile& pile = open.piles[input];
      if (!pile.memory) continue;
      const io::Page& page = *pages[input];
      if (page.size != pile.planes.size().plane() || format_with_nan(page) != pile.planes.format())
        fail("the planes of {} differ in their size, type or no-data value", page.metadata.source.string());
      pile.memory->use(z * plane_bytes(pile.planes), plane_bytes(pile.planes));
      inputs_.read_into(input, pile.planes.plane(z));
    }
  }
}

Pages VolumeInputs::pages_at(int volume, int z) {
  read_through(volumes_[volume].planes[z]);
  Pages pages = open_[volume].pages[z];
  for (int input = 0; input < std::ssize(pages); ++input) {
    if (!inputs_.goes_in_step(input)) continue;
    auto deep = std::make_shared<io::Page>(*pages[input]);
    deep->size.depth = static_cast<int>(volumes_[volume].planes.size());
    pages[input] = std::move(deep);
  }
  return pages;
}

std::vector<ImageView> VolumeInputs::take(int volume, std::span<const Need> needs,
                                          std::vector<std::shared_ptr<const void>>& owners) {
  std::vector<ImageView> pixels;
  for (const Need& need : needs) {
    read_through(std::ranges::max(std::span(volumes_[volume].planes).subspan(need.rect.z, need.rect.depth)));
    const Pile& pile = open_[volume].piles[need.input];
    pixels.push_back(pile.memory ? pile.planes.region(need.rect) : pile.single.view(need.rect));
    owners.push_back(pile.memory ? std::shared_ptr<const void>(pile.memory) : pile.single.pixels);
  }
  return pixels;
}

void VolumeInputs::forget_before(int volume, int input, int z) {
  const std::vector<Pile>& piles = open_[volume].piles;
  if (input < std::ssize(piles) && piles[input].memory)
    piles[input].memory->forget_before(z * plane_bytes(piles[input].planes));
}

void VolumeInputs::close(int volume) { open_[volume] = {{}, {}, true}; }

void VolumeInputs::finish() {
  read_through(static_cast<int>(planes_.size()) - 1);
  inputs_.next();
}

}  // namespace glconv::files
