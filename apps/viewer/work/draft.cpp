#include "viewer/work/draft.hpp"

#include <algorithm>

#include "viewer/model/from_steps.hpp"

namespace glconv::viewer {

namespace fs = std::filesystem;

Draft::Draft(Design& design, cli::Steps steps, Background& background)
    : design_(design), history_(design), steps_(std::move(steps)), saved_(design), background_(background) {
  if (steps_.list().size() == 1 && steps_.list()[0].kind == &step_kind("--pipeline"))
    file_ = steps_.list()[0].values[0];
}

void Draft::note(Editing editing, const fs::path& image, const ReadOptions& read) {
  if (editing == Editing::no) history_.record(design_);
  const std::optional<Design> unsaved = is_saved() ? std::nullopt : std::optional(design_);
  if ((unsaved == copied_ && (!unsaved || image == copied_image_)) ||
      (editing == Editing::dragging && Clock::now() < next_copy_))
    return;
  next_copy_ = Clock::now() + std::chrono::seconds(1);
  copied_ = unsaved;
  copied_image_ = image;
  const auto work = unsaved ? std::optional(UnsavedWork{image, read, design_}) : std::nullopt;
  background_.start(copier_, Topic::recovery, [work, replaced = taken_over_] {
    keep_unsaved_work(work);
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
  file_ = file;
  steps_ = {};
}

void Draft::save(const fs::path& file, std::optional<double> white) {
  write_formula(file, design_, white);
  saved_ = design_;
  file_ = file;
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
