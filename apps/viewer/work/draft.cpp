#include "viewer/work/draft.hpp"

#include <algorithm>

#include "viewer/model/from_steps.hpp"

namespace glconv::viewer {
namespace {

namespace fs = std::filesystem;

/// A movie that plays would otherwise write a copy for each frame.
bool is_same_but_for_page(const UnsavedWork& one, const UnsavedWork& other) {
  return one.design == other.design && one.image == other.image && one.pixel_size == other.pixel_size &&
         one.read.axes == other.read.axes && one.read.raw == other.read.raw;
}

fs::file_time_type time_of(const fs::path& file) {
  std::error_code missing;
  return fs::last_write_time(file, missing);
}

}  // namespace

Draft::Draft(Design& design, cli::Steps steps, Background& background)
    : design_(design), history_(design), steps_(std::move(steps)), saved_(design), background_(background) {
  if (steps_.list().size() == 1 && steps_.list()[0].kind == &step_kind("--pipeline"))
    take_file(steps_.list()[0].values[0]);
}

void Draft::take_file(const fs::path& file) {
  file_ = file;
  file_time_ = time_of(file);
}

bool Draft::knows_file() const { return !file_.empty() && time_of(file_) == file_time_; }

void Draft::note(Editing editing, const UnsavedWork& work) {
  if (editing == Editing::no) history_.record(design_);
  const bool is_copied = is_saved() ? !copied_ : copied_ && is_same_but_for_page(*copied_, work);
  if (is_copied || (editing == Editing::dragging && Clock::now() < next_copy_)) return;
  next_copy_ = Clock::now() + std::chrono::seconds(1);
  copied_ = is_saved() ? std::nullopt : std::optional(work);
  background_.start(copier_, Topic::recovery, [unsaved = copied_, replaced = taken_over_] {
    keep_unsaved_work(unsaved);
    for (const fs::path& copy : replaced) fs::remove(copy);
    return Job();
  });
}

bool Draft::can_move(int direction) const { return history_.can_move(direction); }

void Draft::move(int direction) {
  history_.record(design_);
  design_ = history_.move(direction);
}

void Draft::open(const fs::path& file) {
  saved_ = design_ = {read_formula(file), design_.inputs};
  take_file(file);
  steps_ = {};
}

void Draft::save(const fs::path& file, std::optional<double> white) {
  write_formula(file, design_, white);
  saved_ = design_;
  take_file(file);
  steps_ = {};
}

Words Draft::source_files() const {
  if (!is_saved()) return {};
  Words names;
  for (const cli::StepText& step : steps_.list())
    names.insert(names.end(), step.values.begin(), step.values.end());
  // In linear light, the file has more steps than the design.
  if (steps_.empty() && !design_.linear_light) names.push_back(file_);
  return names;
}

void Draft::reload() {
  design_.formula = steps_.empty() ? read_formula(file_) : design_of(steps_).formula;
  file_time_ = time_of(file_);
  saved_ = design_;
}

void Draft::find_offers(const fs::path& image) {
  offers_ = find_unsaved_work();
  std::error_code missing;
  std::stable_partition(offers_.begin(), offers_.end(),
                        [&](const UnsavedWork& work) { return fs::equivalent(work.image, image, missing); });
}

UnsavedWork Draft::accept_offer() {
  UnsavedWork work = offers_.front();
  offers_.clear();
  design_ = work.design;
  taken_over_.push_back(work.copy);
  // It is unsaved even where it is what the command line gave.
  saved_ = {};
  copied_.reset();
  return work;
}

void Draft::discard_offer() {
  std::error_code missing;
  fs::remove(offers_.front().copy, missing);
  offers_.erase(offers_.begin());
}

}  // namespace glconv::viewer
