#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace glconv {

/// Where an eye looked during a video, from a CSV file. docs/pipelines.md gives its columns. Link glconv::io
/// for it.
class GazeTrace {
 public:
  struct Sample {
    /// In frames, or in seconds.
    double when = 0;
    double x = 0;
    double y = 0;
  };

  /// Throws Error, with the line and the cause.
  explicit GazeTrace(const std::filesystem::path& file);

  const Sample& first() const { return samples_.front(); }
  /// The latest known one at the frame's start, or else the first. A trace with times needs the interval.
  const Sample& at(std::int64_t frame, double interval_seconds) const;
  /// How many frames it lasts.
  std::int64_t frames(double interval_seconds) const;

 private:
  double step_for(double interval_seconds) const;

  std::vector<Sample> samples_;
  /// Of the last row, which may have no position.
  double end_ = 0;
  bool has_times_ = false;
};

}  // namespace glconv
