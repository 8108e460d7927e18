#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>

namespace glconv::cli {

/// As in "8 s", "3 min" or "1.5 h".
std::string format_time_left(double seconds);

/// How far a batch or a single long file has come, and how long the rest will take.
class ProgressBar {
 public:
  /// It shows on a terminal or, with `in_logs`, also as a line now and then.
  ProgressBar(std::size_t files, bool in_logs);

  void count_file(std::size_t file);
  /// `pages` is 0 where their number is unknown.
  void show_pages(std::size_t file, double done, std::int64_t pages);

 private:
  using Clock = std::chrono::steady_clock;
  bool is_due();
  void show(const std::string& count);

  std::size_t files_;
  bool writes_lines_;
  std::size_t files_done_ = 0;
  /// Of the files that are under way.
  std::map<std::size_t, double> shares_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point due_;
  /// The pace is taken from here on, since a file's first piece of work also pays for setting up.
  Clock::time_point paced_from_ = start_;
  double share_before_ = 0;
};

}  // namespace glconv::cli
