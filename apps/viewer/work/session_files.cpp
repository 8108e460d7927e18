// How the session opens, watches and saves files.
#include <algorithm>

#include "cli/output.hpp"
#include "viewer/model/edits.hpp"
#include "viewer/work/sample.hpp"
#include "viewer/work/session.hpp"

namespace glconv::viewer {
namespace {

namespace fs = std::filesystem;

/// A command needs a file, even for the chart.
FilterJob with_input_file(FilterJob job) {
  if (!job.input.empty()) return job;
  job.input = fs::temp_directory_path() / "glconv-chart.png";
  write_image(job.input, sample_chart());
  return job;
}

}  // namespace

void Session::attempt(Topic topic, const Job& job) {
  try {
    messages.clear(topic);
    job();
  } catch (const std::exception& error) {
    messages.fault(topic, cli::message_for(error));
  }
}

void Session::open(const fs::path& file) {
  std::error_code missing;
  switch (kind_of_file(file)) {
    case FileKind::image:
      return fs::equivalent(file, original_->file(), missing) ? reload() : load(file, {}, {});
    case FileKind::kernel: return add_step(fmt::format("convolve(in, {})", in_quotes(file.string())));
    case FileKind::shader: return add_step(fmt::format("shader(in, code={})", in_quotes(file.string())));
    case FileKind::formula: return attempt(Topic::image, [&] { draft_.open(file); });
  }
}

void Session::load(const fs::path& file, const ReadOptions& options, const PixelSize& pixel_size) {
  background_.start(loader_, Topic::image, [this, file, options, pixel_size]() -> Job {
    return [this, pixel_size, opened = std::make_shared<Original>(file, options)] {
      pixel_size_ = pixel_size;
      take_original(opened, false);
    };
  });
}

void Session::reload() {
  background_.start(loader_, Topic::image,
                    [this, file = original_->file(), read = read_options(false)]() -> Job {
                      return [this, opened = std::make_shared<Original>(file, read)] {
                        // Another image may have been opened meanwhile.
                        if (opened->file() == original_->file()) take_original(opened, true);
                      };
                    });
}

void Session::take_original(std::shared_ptr<Original> opened, bool is_reloaded) {
  const int page =
      is_reloaded ? std::min(view.navigation.page(), opened->count_pages() - 1) : opened->first_number();
  const double rate = view.navigation.rate;
  view.navigation = Navigation(opened->contents(), page);
  view.navigation.rate = rate;
  if (original_ && opened->first_page().size != original_->first_page().size) {
    view.camera = {};
    view.line.reset();
  }
  original_ = std::move(opened);
  if (is_reloaded) return;
  saving = {unused_output_name(original_->file(), content())};
  view.look.held.clear();
  other_held_.clear();
}

void Session::restore_unsaved_work() {
  if (draft_.offer() == nullptr) return;
  const UnsavedWork work = draft_.accept_offer();
  std::error_code missing;
  load(fs::equivalent(work.image, original_->file(), missing) ? original_->file() : work.image, work.read,
       work.pixel_size);
}

UnsavedWork Session::present_work() const {
  return {original_->file(), read_options(true), pixel_size_, design};
}

Words Session::design_files(const Outline& outline) const {
  Words files = file_names_in(outline);
  files.insert(files.end(), outcome_.files.begin(), outcome_.files.end());
  for (const auto& [name, place] : design.inputs.places()) files.push_back(place);
  return files;
}

bool Session::reload_saved_files() {
  next_watch_ = Clock::now() + std::chrono::milliseconds(200);
  const Words changed = watch_.changed();
  for (const std::string& name : changed) {
    const bool is_named = std::ranges::count(design_files(Outline(design.formula)), name) > 0;
    const bool is_source = !is_named && std::ranges::count(draft_.source_files(), name) > 0;
    if (name == original_->file()) reload();
    if (is_source) attempt(Topic::image, [&] { draft_.reload(); });
    if (is_named) ++revision_;
  }
  return !changed.empty();
}

Content Session::content() const {
  if (original_->is_video()) return Content::video;
  return content_of(original_->first_page().format, original_->count_pages());
}

bool Session::can_save_one_page() const {
  return original_->count_pages() > 1 && !original_->is_video() && !outcome_.spans_planes;
}

ReadOptions Session::read_options(bool only_this_page) const {
  ReadOptions read = original_->options();
  if (only_this_page) read.page = view.navigation.page();
  return read;
}

FilterJob Session::filter_job() const {
  Design shown = design;
  shown.formula = showing(Outline(design.formula), shown_name);
  const ReadOptions read = read_options(saving.only_this_page && can_save_one_page());
  PixelType input = page().format.type;
  if (!read.page && content() == Content::measurements && original_->contents()->size() > 1)
    input = most_precise_picture(original_->file(), read, input);
  return {
      original_->file(), saving.file, shown, type_to_save(saving.file, input, content(), saving.type), read,
      pixel_size_,       selector_};
}

void Session::save() {
  attempt(Topic::output, [&] {
    background_.start(saver_, Topic::output, [this, job = filter_job()]() -> Job {
      const auto report = [&, next = Clock::now()](double done, std::int64_t pages) mutable {
        if (Clock::now() < next || pages == 1) return;
        next = Clock::now() + std::chrono::milliseconds(500);
        const std::string count =
            pages > 0 ? fmt::format("{:.0f} of {}", done, pages) : fmt::format("{:.0f}", done);
        background_.post([this, text = fmt::format("Saving {}: {}", job.output.string(), count)] {
          messages.note(Topic::output, text);
        });
      };
      return [this, message = with_input_file(job).run(report)] { messages.note(Topic::output, message); };
    });
  });
}

void Session::finish_saving() {
  if (!is_busy(Topic::output)) return;
  call_off_work();
  for (background_.deliver(); is_busy(Topic::output); background_.deliver()) Window::wait(1);
  const Message& last = messages.all().at(Topic::output);
  if (!last.expiry) throw Error(last.text);
}

void Session::save_pipeline(const fs::path& file) {
  attempt(Topic::output, [&] {
    spare_sources(file, original_->file(), design);
    draft_.save(file, page().metadata.white);
    messages.note(Topic::output, fmt::format("Saved the pipeline as {}", file.string()));
  });
}

std::string Session::command_line() {
  std::string line;
  attempt(Topic::output, [&] {
    line = with_input_file(filter_job()).command_line();
    messages.note(Topic::output, "Copied  " + line);
  });
  return line;
}

}  // namespace glconv::viewer
