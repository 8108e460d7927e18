#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>

#include "glconv/io.hpp"
#include "glconv/pipeline.hpp"

namespace glconv {

/// A picture's place in a video or a time series.
struct SeriesFrame {
  std::int64_t number = 0;
  /// From one frame to the next; 0 if the file does not say.
  double interval_seconds = 0;
};

struct FileReport {
  /// Of the first page, as it was stored.
  Size size;
  Format format;
  /// Pages of a stack, or frames of a video.
  std::int64_t pages = 0;
  /// `clipped` counts the whole file.
  RunReport run;
  /// Lines for the user about what the output could not hold.
  std::vector<std::string> notes;
  /// The pages or frames that are pictures.
  std::int64_t pictures = 0;
  /// How many values of the pictures that were written are missing.
  std::int64_t missing = 0;
  /// What the steps that leave it open did about missing pixels.
  Missing missing_mode = Missing::spread;
  SeriesFrame last_frame;
};

/// The statistics of one picture: a page, or one of its layers, Bayer colours or fields.
struct Measurement {
  /// As ReadOptions::page counts. Each plane of a video frame is one.
  int page = 0;
  /// One pixel for each of the pipeline's outputs.
  std::vector<Image> values;
  std::vector<StepReport> steps;
  /// What the values leave out of account, such as a calibration.
  std::vector<std::string> notes;
};

/// Takes files through a pipeline with all their pages and metadata. Only pictures are filtered:
/// uncertainties are propagated, and flags, masks, depths and tables pass. Reading, filtering and writing
/// overlap. A large image goes in bands of rows, and a volume under a 3-D step in slabs along its Z axis, so
/// that neither need fit into memory. Link glconv::io for it.
///
/// Where the pipeline does not say, each file gives it its pixel size, and Missing::keep if it marks missing
/// pixels.
class FileFilter {
 public:
  struct Options {
    ReadOptions read = {};
    WriteOptions write = {};
    /// The least that a band holds. A tall kernel makes bands larger.
    std::size_t band_bytes = std::size_t{4} << 20;
    /// The most that the slabs in memory hold together, unless the kernel's depth alone takes more.
    std::size_t volume_bytes = std::size_t{1536} << 20;
    /// What was done, for formats that keep a record, and Metadata::gain. By default the steps tell both.
    std::string history = {};
    std::optional<double> gain = {};
    /// Sets parameters for a frame, before any part of it is filtered.
    std::function<void(Pipeline&, SeriesFrame)> before_frame = {};
  };
  struct FurtherInput {
    std::filesystem::path path;
    ReadOptions read = {};
  };
  /// A file for each of the pipeline's inputs after the first, by name. One picture goes with every page or
  /// frame, and a stack or video of as many goes in step.
  using FurtherInputs = std::map<std::string, FurtherInput>;
  /// Is told the pages or frames done so far, with a fraction, and how many there are, or 0 if that is
  /// unknown. It takes the place of Pipeline::on_progress(), and what it throws ends the call.
  using Progress = std::function<void(double done, std::int64_t pages)>;

  /// In linear light, each file says what white is.
  FileFilter(Pipeline pipeline, Options options);

  /// Many threads may call it at once; they take turns at the pipeline. The output appears whole or not at
  /// all. It may be the input, unless some page, plane, table or video of that would be lost.
  FileReport operator()(const std::filesystem::path& input, const std::filesystem::path& output,
                        const Progress& progress = {});
  /// The output may not be a further input.
  FileReport operator()(const std::filesystem::path& input, const FurtherInputs& further,
                        const std::filesystem::path& output, const Progress& progress = {});
  /// For a pipeline whose outputs are all statistics.
  void measure(const std::filesystem::path& input, const FurtherInputs& further,
               const std::function<void(const Measurement&)>& take);

 private:
  class Job;

  Pipeline pipeline_;
  std::mutex pipeline_mutex_;
  /// As it was given. It never runs, so it can be asked and copied while the other is busy.
  const Pipeline steps_;
  Options options_;
};

}  // namespace glconv
