#include "cli/progress.hpp"

#include <algorithm>

#include "cli/output.hpp"

namespace glconv::cli {

using namespace std::chrono_literals;

std::string format_time_left(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

ProgressBar::ProgressBar(std::size_t files, bool in_logs)
    : files_(files), writes_lines_(in_logs && !has_terminal()), due_(start_ + (writes_lines_ ? 1s : 200ms)) {}

bool ProgressBar::is_due() {
  const Clock::time_point now = Clock::now();
  if (now < due_) return false;
  // A log gets fewer lines the longer the work lasts.
  due_ = now + (writes_lines_ ? std::clamp<Clock::duration>((now - start_) / 4, 2s, 60s) : 200ms);
  return true;
}

void ProgressBar::count_file(std::size_t file) {
  shares_.erase(file);
  ++files_done_;
  // The file's report has just taken the line away.
  if (!writes_lines_ || is_due()) show("");
}

void ProgressBar::show_pages(std::size_t file, double done, std::int64_t pages) {
  if (pages > 0) shares_[file] = done / static_cast<double>(pages);
  if (files_ == 1 && pages > 0 && done > 0 && share_before_ == 0) {
    paced_from_ = Clock::now();
    share_before_ = shares_[file];
    return;
  }
  if (!is_due()) return;
  if (pages == 0 && files_ == 1) return show_progress(fmt::format("{:.0f} frames", done), writes_lines_);
  show(pages > 1 ? fmt::format(", {} of {} pages", static_cast<std::int64_t>(done), pages) : "");
}

void ProgressBar::show(const std::string& count) {
  constexpr int width = 24;
  auto share = static_cast<double>(files_done_);
  for (const auto& file : shares_) share += file.second;
  share /= static_cast<double>(files_);
  if (share <= share_before_ || share >= 1) return;
  const std::chrono::duration<double> spent = Clock::now() - paced_from_;
  show_progress(fmt::format("[{:<{}}] {:.0f}%{}, {} left",
                            std::string(static_cast<std::size_t>(share * width), '#'), width, 100 * share,
                            files_ > 1 ? fmt::format(", {} of {} files", files_done_, files_) : count,
                            format_time_left(spent.count() * (1 - share) / (share - share_before_))),
                writes_lines_);
}

}  // namespace glconv::cli
