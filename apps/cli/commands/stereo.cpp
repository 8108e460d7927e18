#include "cli/command.hpp"
#include "cli/disparity_file.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"
#include "cli/stereo_arguments.hpp"
#include "cli/tune_report.hpp"

namespace glconv::cli {
namespace {

/// Scores disparities against --truth.
class Truth {
 public:
  void define(const Arguments& arguments) {
    const Arguments truth = arguments.under("Ground truth");
    truth.option({"--truth", "FILE", "Print the share of bad pixels; 0 in integers, or Inf, is unknown"},
                 path_);
    truth.option({"--truth-scale", "S", "The truth holds the disparities times this (default: 1)"}, scale_,
                 to_positive_real);
    truth.option({"--threshold", "PIXELS", "A pixel that is further off is bad (default: 1)"}, threshold_,
                 to_real);
    truth.option({"--from-column", "X", "Judge from this column on (default: 0)"}, first_column_, to_integer);
  }

  void check() const {
    if (path_.empty() && (scale_ || threshold_ || first_column_))
      refuse("--truth-scale, --threshold and --from-column need --truth");
  }

  void read(Size size) {
    if (path_.empty()) return;
    image_ = read_image(path_);
    if (image_.size() != size) {
      throw Error(fmt::format("{}: the truth is {}, but the images are {}", path_, to_string(image_.size()),
                              to_string(size)));
    }
    const int column = first_column_.value_or(0);
    if (column < 0 || column >= size.width) refuse("--from-column must be from 0 to {}", size.width - 1);
    options_ = {scale_.value_or(1), threshold_.value_or(1),
                Rect{column, 0, size.width - column, size.height}};
  }

  void judge(ImageView disparities) {
    if (!path_.empty()) score_ = score_disparities(disparities, image_, options_);
  }

  /// As a message, if the image has taken standard output.
  void tell(bool as_message) const {
    if (!score_) return;
    const std::string line =
        fmt::format("{:.2f}% bad pixels: {} of {} known are rejected ({}) or more than {} off the truth / {}",
                    100 * score_->bad_share(), score_->bad, score_->known, score_->rejected,
                    options_.threshold, options_.scale);
    as_message ? say(line) : print(line + '\n');
  }

  Json report() const {
    if (!score_) return {};
    return {{"bad_percent", 100 * score_->bad_share()},
            {"known", score_->known},
            {"bad", score_->bad},
            {"rejected", score_->rejected},
            {"scale", options_.scale},
            {"threshold", options_.threshold}};
  }

 private:
  std::string path_;
  std::optional<double> scale_;
  std::optional<double> threshold_;
  std::optional<int> first_column_;
  Image image_;
  TruthOptions options_;
  std::optional<StereoScore> score_;
};

class Stereo : public Command {
 public:
  void define(const Arguments& arguments) override {
    arguments.required("LEFT", "The left image of a rectified pair", left_);
    arguments.required("RIGHT", "The right image", right_);
    arguments.required("OUT", "The left image's disparities", output_);
    file_.define(arguments);
    define_verify(arguments, verify_);
    define_json(arguments, json_);
    define_stereo_options(arguments, options_);
    truth_.define(arguments);
    run_.define(arguments);
  }

  int run() override {
    options_.check();
    truth_.check();
    check_report_has_room(json_, output_);
    file_.prepare(output_, options_);
    const StereoPair pair = read_pair();
    truth_.read(pair.left.size());

    StereoMatcher matcher(run_.open_device(), options_, run_.plan());
    const Image disparities = matcher.verify(verify_)(pair.left, pair.right);
    truth_.judge(disparities);
    file_.write(disparities);

    const RunReport run{{matcher.last_run()}};
    run_.announce_fallback(matcher.last_run());
    say(fmt::format("{}: {} {}, by {}{}", output_name(output_), to_string(disparities.size()),
                    file_.meaning(), describe(run), verify_ ? "; matches the reference" : ""));
    if (json_) {
      Json report = {{"output", output_}, {"width", disparities.width()}, {"height", disparities.height()}};
      report.append(file_.report()).append(to_json(options_)).append(to_json(run));
      report.append({{"truth", truth_.report()}}).print();
    } else {
      truth_.tell(output_ == "-");
    }
    return exit_done;
  }

 private:
  StereoPair read_pair() const {
    StereoPair pair{read_image(left_), read_image(right_)};
    try {
      check_stereo_pair(pair.left, pair.right);
    } catch (const InvalidArgument& error) {
      // The files are at fault, not the command line.
      throw Error(fmt::format("{} and {}: {}", left_, right_, error.what()));
    }
    return pair;
  }

  std::string left_;
  std::string right_;
  std::string output_;
  StereoOptions options_;
  DisparityFile file_;
  Truth truth_;
  RunOptions run_;
  bool verify_ = false;
  bool json_ = false;
};

class TuneStereo : public Command {
 public:
  void define(const Arguments& arguments) override {
    define_json(arguments, json_);
    const Arguments input = arguments.under("Input");
    input.option({"--size", "WxH", "Tune on a pair of this size (default: 640x480)"}, size_, parse_size);
    input.option({"--channels", "N", "1 (default) to 4"}, format_.channels, to_count);
    define_stereo_options(arguments, options_);
    run_.define(arguments);
  }

  int run() override {
    const TuneReport report = tune_stereo(run_.open_device(), size_, format_, options_, run_.plan(true));
    const TunedProblem problem{
        .description = fmt::format("{} {}, {}, radius {}, disparities {} to {}", to_string(size_),
                                   to_string(format_), to_string(options_.method), options_.window_radius(),
                                   options_.min_disparity, options_.max_disparity),
        .details = Json{{"input", to_json(size_, format_)}}.append(to_json(options_)),
        .rate = pixel_rate(size_)};
    print_report(problem, report, json_);
    return exit_done;
  }

 private:
  Size size_{640, 480};
  Format format_{PixelType::u8};
  StereoOptions options_;
  RunOptions run_{Effort::measure, "gl"};
  bool json_ = false;
};

const Registered<CommandInfo> registered({
    .place = 310,
    .name = "stereo",
    .summary = "Find the disparities of a rectified pair",
    .details = R"(Disparity d matches left(x, y) with right(x - d, y).

Examples:
  glconv stereo left.png right.png disparities.npy --max-disparity 127 --radius 4
  glconv stereo left.png right.png disparities.pfm --method sgm --left-right-check
  glconv stereo left.png right.png colours.png --method sgm --picture
  glconv stereo im2.png im6.png out.png --method sgm --truth disp2.png --truth-scale 4)",
    .create = create<Stereo>,
});

const Registered<CommandInfo> registered_tuning({
    .place = 311,
    .name = "stereo",
    .summary = "Tune stereo matching",
    .details = R"(Examples:
  glconv tune stereo --size 1920x1080
  glconv tune stereo --method sgm --max-disparity 127 --channels 3 --json)",
    .create = create<TuneStereo>,
    .parent = "tune",
});

}  // namespace
}  // namespace glconv::cli
