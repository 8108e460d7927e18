#include "cli/file_command.hpp"
#include "cli/steps.hpp"

namespace glconv::cli {
namespace {

class Filter : public FileCommand {
  void define_steps(const Arguments& arguments) override { steps_.define(arguments); }

  Work add_steps(Pipeline& pipeline) override {
    Work work{steps_.append_to(pipeline).files, steps_.inputs()};
    steps_.inputs().check(pipeline);
    return work;
  }

  void comment_on(FileReport& report) const override {
    if (report.missing > 0 && report.missing_mode == Missing::spread &&
        steps_.options().missing == Missing::automatic)
      report.notes.emplace_back(
          "NaN spreads through kernels; under a blur, --missing keep or interpolate stops that");
  }

  Steps steps_;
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
