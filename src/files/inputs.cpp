#include "files/inputs.hpp"

#include <algorithm>
#include <array>

namespace glconv::files {
namespace {

Rect all_of(const io::Page& page) { return {0, 0, page.size.width, page.size.height}; }

std::vector<Rect> rects_of(std::span<const Need> needs, int input) {
  std::vector<Rect> rects;
  for (const Need& need : needs) {
    if (need.input == input) rects.push_back(need.rect);
  }
  return rects;
}

}  // namespace

Inputs::Inputs(const std::filesystem::path& first, const ReadOptions& options,
               const std::vector<std::string>& names, const FileFilter::FurtherInputs& further) {
  for (const auto& [name, file] : further) {
    if (std::count(names.begin() + 1, names.end(), name) == 0)
      fail<InvalidArgument>("the pipeline has no further input '{}'", name);
  }
  files_.emplace_back(first, options);
  for (const std::string& name : std::span(names).subspan(1)) {
    const auto found = further.find(name);
    if (found == further.end()) fail<InvalidArgument>("the pipeline's input '{}' needs a file", name);
    File& file = files_.emplace_back(found->second.path, found->second.read);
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
  is_held = false;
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
    repeats = pictures == 1 && is_held;
    if (!repeats) {
      fail("{} ends after {} pages or frames; a further input has one, or as many as the first",
           path.string(), pictures / page->planes);
    }
  }
  if (page->planes > 1 &&
      (page->planes != leader.planes || page->meaning().subsampling != leader.meaning().subsampling))
    fail("{} is YUV video, which goes only with video of the same chroma sampling", path.string());
  const bool may_be_alone = pictures == 1 && (page->count <= 1 || page->meaning().axes.empty());
  is_held = page->planes == 1 && (leader.planes > 1 || (may_be_alone && leader.count != 1));
  if (is_held) rows->take(std::array{all_of(*page)});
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
    File& file = files_[input];
    const std::vector<Rows> own = file.rows->take(
        rects_of(wanted, input), file.is_held ? std::vector{all_of(*file.page)} : rects_of(later, input));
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
