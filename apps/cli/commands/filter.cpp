#include <fmt/format.h>

#include "cli/file_command.hpp"
#include "cli/step_kinds.hpp"
#include "cli/steps.hpp"

namespace glconv::cli {
namespace {

class Filter : public FileCommand {
  void define_steps(const Arguments& arguments) override { steps_.define(arguments); }

  Work add_steps(Pipeline& pipeline) override {
    Steps::Findings findings = steps_.append_to(pipeline);
    Work work{findings.files, steps_.inputs()};
    steps_.inputs().check(pipeline);
    gaze_ = std::move(findings.gaze);
    if (gaze_) {
      work.options.before_frame = [this](Pipeline& running, SeriesFrame frame) {
        look_at(running, gaze_->at(frame.number, frame.interval_seconds));
      };
    }
    return work;
  }

  void comment_on(FileReport& report) const override {
    if (report.missing > 0 && report.missing_mode == Missing::spread &&
        steps_.options().missing == Missing::automatic)
      report.notes.emplace_back(
          "NaN spreads through kernels; under a blur, --missing keep or interpolate stops that");
    if (!gaze_) return;
    const std::int64_t traced = gaze_->frames(report.last_frame.interval_seconds);
    const std::int64_t frames = report.last_frame.number + 1;
    // A tracker is seldom stopped on the very last frame.
    if (traced < frames || 2 * traced > 3 * frames) {
      report.notes.push_back(fmt::format("the gaze trace lasts {} frames, and the input {}{}", traced, frames,
                                         traced < frames ? "; the gaze then stays where it was" : ""));
    }
  }

  Steps steps_;
  std::optional<GazeTrace> gaze_;
};

const Registered<CommandInfo> registered({
    .place = 10,
    .name = "filter",
    .summary = "Filter a file, or many",
    .details = R"(Examples:
  glconv filter in.png out.png -k gaussian:sigma=3
  glconv filter in.png edges.npy -k gaussian:sigma=1 -k sobel
  glconv filter in.png edges.png -k sobel --scale 0.5 --offset 128
  glconv filter in.npy out.npy --separable '[1 2 1]' '[1 0 -1]' --border zero --shape full
  glconv filter in.png detail.npy -e 'in - gaussian(in, sigma=3)'
  glconv filter in.png map.npy --pipeline ssim.txt --input other=copy.jpg
  glconv filter photos/*.png --out-dir blurred -k box:size=5
  glconv filter stack.ome.tif smooth.ome.tif -k gaussian:sigma=1
  glconv filter stack.ome.tif smooth.ome.tif -k gaussian:sigma=0.4um,sigma_z=1um
  glconv filter m31.fits filled.fits -k gaussian:sigma=2 --missing interpolate
  ffmpeg -i in.mp4 -f yuv4mpegpipe - | glconv filter - - -k unsharp | ffmpeg -i - out.mp4
  cat in.png | glconv filter - - -k weights.txt --format png > out.png)",
    .create = create<Filter>,
});

}  // namespace
}  // namespace glconv::cli
