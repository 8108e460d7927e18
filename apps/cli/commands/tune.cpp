#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/page_option.hpp"
#include "cli/run_options.hpp"
#include "cli/steps.hpp"
#include "cli/tune_report.hpp"
#include "glconv/io.hpp"

namespace glconv::cli {
namespace {

/// Channels repeat where more are wanted than the image has.
Image in_format(const Image& image, Format format) {
  Image result(image.size(), format);
  for (int z = 0; z < image.depth(); ++z) {
    const ImageView plane = image.view().plane(z);
    for (int y = 0; y < image.height(); ++y) {
      for (int x = 0; x < image.width(); ++x) {
        for (int c = 0; c < format.channels; ++c)
          result.set(x, y, z, c, plane.at(x, y, c % image.channels()));
      }
    }
  }
  return result;
}

class Tune : public Command {
 public:
  void define(const Arguments& arguments) override {
    define_json(arguments, json_);
    const Arguments input = arguments.under("Input");
    input.option({"--size", "WxH[xD]", "Tune on noise of this size (default: 512x512, or 256x256x64 in 3-D)"},
                 size_, parse_volume_size);
    input.option({"--image", "FILE", "Tune on this image, or volume"}, file_);
    define_page(input, read_);
    define_axes(input, read_);
    input.option({"--channels", "N", "Default: 1, or the image's"}, channels_, to_count);
    input.option({"--type", "TYPE", "u8, u16, i16, i32, f16, f32 or f64 (default: u8, or the image's)"},
                 type_, parse_pixel_type);
    input.flag("--alpha", "The last of two or four channels is alpha", alpha_);
    define_pixel_size(input, pixel_size_, "none");
    steps_.define_kernels_only(arguments);
    run_.define(arguments);
  }

  int run() override {
    if (size_ && !file_.empty()) refuse("give --size or --image, not both");
    const Kernel kernel = steps_.only_kernel(pixel_size_);
    const Image sample = make_sample(kernel.depth() > 1);
    const TuneReport report = tune(run_.open_device(), sample, kernel, steps_.options(), run_.plan(true));
    const TunedProblem problem{
        .description = fmt::format("{} {}, kernel {}", to_string(sample.size()), to_string(sample.format()),
                                   to_string(kernel.size())),
        .details = {{"input", to_json(sample.size(), sample.format()).append({{"depth", sample.depth()}})},
                    {"kernel",
                     {{"width", kernel.width()}, {"height", kernel.height()}, {"depth", kernel.depth()}}}},
        .rate = pixel_rate(output_size(sample.size(), kernel)),
        .type = sample.type()};
    print_report(problem, report, json_);
    return exit_done;
  }

 private:
  Format as_asked(Format format) const {
    const int channels = channels_.value_or(format.channels);
    if (alpha_ && channels != 2 && channels != 4) refuse("--alpha needs --channels 2 or 4");
    return {type_.value_or(format.type), channels, alpha_ || (format.alpha && channels == format.channels)};
  }

  Image make_sample(bool is_volume) const {
    if (size_ && is_volume != (size_->depth > 1)) {
      refuse("{}", is_volume ? "a 3-D kernel is tuned on a volume; give --size WxHxD"
                             : "a 2-D kernel is tuned on one plane; give --size WxH");
    }
    const Size usual = is_volume ? Size{256, 256, 64} : Size{512, 512};
    if (file_.empty()) return noise_image(size_.value_or(usual), as_asked({PixelType::u8}));
    Image image = is_volume ? read_volume(file_, read_) : read_image(file_, read_);
    const Format format = as_asked(image.format());
    if (format != image.format()) return in_format(image, format);
    return image;
  }

  Size output_size(Size input, const Kernel& kernel) const {
    return Pipeline(Device("cpu")).convolve(kernel, steps_.options()).output_size(input);
  }

  Steps steps_;
  PixelSize pixel_size_;
  RunOptions run_{Effort::measure, "gl"};
  std::optional<Size> size_;
  std::string file_;
  ReadOptions read_;
  std::optional<int> channels_;
  std::optional<PixelType> type_;
  bool alpha_ = false;
  bool json_ = false;
};

const Registered<CommandInfo> registered({
    .place = 20,
    .name = "tune",
    .summary = "Validate and time the variants, and remember the fastest that passes",
    .details = R"(Examples:
  glconv tune -k gaussian:size=9,sigma=2
  glconv tune -k random:size=15 --size 1920x1080 --channels 3 --effort exhaustive
  glconv tune -k gaussian:sigma=2,sigma_z=1 --size 512x512x64 --type u16
  glconv tune -k weights.txt --image photo.png --variant 0,1,2,3 --json)",
    .create = create<Tune>,
});

}  // namespace
}  // namespace glconv::cli
