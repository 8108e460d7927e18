#include "files/inputs.hpp"

#include <algorithm>
#include <array>

#include "core/values.hpp"
#include "io/missing.hpp"

namespace glconv::files {
namespace {

Rect all_of(const io::Page& page) { return Rect::all_of(page.size); }

std::vector<Rect> rects_of(std::span<const Need> needs, int input) {
  std::vector<Rect> rects;
  for (const Need& need : needs) {
    if (need.input == input) rects.push_back(need.rect);
  }
  return rects;
}

ReadOptions with_nan(ReadOptions options) {
  options.missing_as_nan = true;
  return options;
}

/// Pages pair up in the order in which they are stored.
void check_order(const io::Page& page, const io::Page& leader) {
  const std::vector<Axis>& axes = page.meaning().axes;
  const std::vector<Axis>& other = leader.meaning().axes;
  if (std::ranges::is_permutation(axes, other, {}, &Axis::kind, &Axis::kind) &&
      !std::ranges::equal(axes, other, {}, &Axis::kind, &Axis::kind)) {
    fail("{} stores its planes in another order of axes than {}, so they do not pair up",
         page.metadata.source.string(), leader.metadata.source.string());
  }
}

}  // namespace

Inputs::File::File(const std::filesystem::path& name, ReadOptions options, bool as_volumes)
    : path(name), reader(name, with_nan(std::move(options))) {
  reader.want({.volumes = as_volumes});
}

Inputs::Inputs(const std::filesystem::path& first, const ReadOptions& options, const Pipeline& steps,
               const FileFilter::FurtherInputs& further) {
  const std::vector<std::string> names = steps.inputs();
  for (const auto& [name, file] : further) {
    if (std::count(names.begin() + 1, names.end(), name) == 0)
      fail<InvalidArgument>("the pipeline has no further input '{}'", name);
  }
  const bool as_volumes = steps.spans_planes();
  files_.emplace_back(first, options, as_volumes);
  for (const std::string& name : std::span(names).subspan(1)) {
    const auto found = further.find(name);
    if (found == further.end()) fail<InvalidArgument>("the pipeline's input '{}' needs a file", name);
    File& file = files_.emplace_back(found->second.path, found->second.read, as_volumes);
    const auto is_a_picture = [](const Plane& plane) { return plane.meaning.role == Role::picture; };
    file.has_many = as_volumes && std::ranges::count_if(file.reader.survey(), is_a_picture) > 1;
    // A mask or an uncertainty counts as a picture where it is all that is chosen.
    io::Page page = *file.reader.next_page();
    const bool is_picture = page.meaning().role == Role::picture || page.count == 1;
    if (is_picture) file.start(std::move(page));
    if (!is_picture && !file.start_next_picture()) fail("{} holds no picture", file.path.string());
  }
}

void Inputs::File::start(io::Page next) {
  page = std::make_shared<const io::Page>(std::move(next));
  rows.emplace(reader, *page);
  held.reset();
  ++pictures;
}

bool Inputs::File::start_next_picture() {
  std::optional<io::Page> next = reader.next_page();
  while (next && next->meaning().role != Role::picture) next = reader.next_page();
  if (next) start(std::move(*next));
  return next.has_value();
}

void Inputs::File::follow(const io::Page& leader) {
  const bool is_same_frame = page->planes == 1 && leader.neutral;
  if (std::exchange(is_used, true) && !is_same_frame && !repeats && !start_next_picture()) {
    repeats = pictures == 1 && held;
    if (!repeats) {
      fail("{} ends after {} pages or frames; a further input has one, or as many as the first",
           path.string(), pictures / page->planes);
    }
  }
  if (page->planes > 1 &&
      (page->planes != leader.planes || page->meaning().subsampling != leader.meaning().subsampling))
    fail("{} is YUV video, which goes only with video of the same chroma sampling", path.string());
  check_order(*page, leader);
  const bool may_be_alone =
      pictures == 1 && !has_many && (page->count <= 1 || io::count_planes(page->meaning().axes) == 1);
  if (!held && page->planes == 1 && (leader.planes > 1 || (may_be_alone && leader.count != 1)))
    held = take(std::array{all_of(*page)}, {}).front();
}

std::vector<Rows> Inputs::File::take(std::span<const Rect> wanted, std::span<const Rect> later) {
  if (held) return {wanted.size(), *held};
  std::vector<Rows> taken = rows->take(wanted, later);
  if (!io::has_marks(*page)) return taken;
  std::vector<Image> masks;
  bool has_missing = false;
  for (const Rows& some : taken) {
    masks.push_back(reader.read_mask(some.first, some.pixels->height()));
    has_missing = has_missing || io::has_marked_pixels(*page, *some.pixels, masks.back());
  }
  for (std::size_t i = 0; has_missing && i < taken.size(); ++i)
    taken[i].pixels = std::make_shared<const Image>(io::with_nan(*page, *taken[i].pixels, masks[i]));
  return taken;
}

void Inputs::read_into(int input, MutableView plane) {
  File& file = files_[input];
  if (!io::has_marks(*file.page)) return file.reader.read_rows(0, plane);
  Image stored = Image::uninitialized(plane.size(), file.page->format);
  file.reader.read_rows(0, stored);
  io::copy_with_nan(*file.page, stored, file.reader.read_mask(0, plane.height()), plane);
}

Format format_with_nan(const io::Page& page) {
  return io::has_marks(page) ? page.format.with(arithmetic_type(page.format.type)) : page.format;
}

Pages Inputs::next() {
  File& first = files_.front();
  std::optional<io::Page> page = first.reader.next_page();
  if (page) first.start(std::move(*page));
  Pages pages = {first.page};
  for (auto file = files_.begin() + 1; file != files_.end(); ++file) {
    if (page && first.page->meaning().role == Role::picture) file->follow(*first.page);
    if (!page && !file->repeats && file->start_next_picture()) {
      fail(
          "{} has more pages or frames than are read of {}; a further input has one, or as many as the first",
          file->path.string(), first.path.string());
    }
    pages.push_back(file->page);
  }
  return page ? pages : Pages();
}

std::vector<Rows> Inputs::take(std::span<const Need> wanted, std::span<const Need> later) {
  std::vector<Rows> all(wanted.size());
  for (int input = 0; input < std::ssize(files_); ++input) {
    const std::vector<Rows> own = files_[input].take(rects_of(wanted, input), rects_of(later, input));
    for (std::size_t i = 0, next = 0; i < wanted.size(); ++i) {
      if (wanted[i].input == input) all[i] = own[next++];
    }
  }
  return all;
}

std::vector<ImageView> views_of(std::span<const Rows> rows, std::span<const Need> needs) {
  std::vector<ImageView> views;
  for (const Need& need : needs) views.push_back(rows[views.size()].view(need.rect));
  return views;
}

std::vector<Need> whole_of(const Pages& pages) {
  std::vector<Need> needs;
  for (const auto& page : pages) needs.push_back({static_cast<int>(needs.size()), all_of(*page)});
  return needs;
}

std::vector<std::string> notes_on_values(const io::Page& page) {
  std::vector<std::string> notes = page.metadata.remarks;
  std::erase_if(notes, [](const std::string& note) { return note.starts_with("left out"); });
  const Calibration& calibration = page.meaning().calibration;
  if (calibration.scale != 1 || calibration.offset != 0) {
    notes.push_back(fmt::format("the values were taken as stored; they stand for {} * value {:+}",
                                calibration.scale, calibration.offset));
  }
  return notes;
}

std::vector<std::string> notes_on_further_inputs(const Pages& pages) {
  std::vector<std::string> notes;
  for (const auto& page : std::span(pages).subspan(1)) {
    for (const std::string& note : notes_on_values(*page)) notes.push_back("in a further input, " + note);
  }
  return notes;
}

}  // namespace glconv::files
