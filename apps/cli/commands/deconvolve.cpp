#include <fmt/format.h>

#include "cli/file_command.hpp"
#include "cli/output.hpp"
#include "glconv/kernel_files.hpp"

namespace glconv::cli {
namespace {

class Deconvolve : public FileCommand {
  void define_steps(const Arguments& arguments) override {
    const Arguments own = arguments.under("Deconvolution");
    own.option({"--psf", "KERNEL",
                "The point-spread function: a file, or a generator such as\n"
                "moffat:fwhm=3 or gaussian:sigma=0.1um,sigma_z=0.3um"},
               psf_);
    own.option({"--method", "METHOD", "accelerated (default) or plain Richardson-Lucy, or wiener"},
               [this](const std::string& text) {
                 if (text != "accelerated" && text != "plain" && text != "wiener")
                   refuse("'{}' is no method; use accelerated, plain or wiener", text);
                 method_ = text;
               });
    own.option({"--iterations", "N", "More give more detail, and more noise (default: 30)"}, iterations_,
               to_count);
    own.option({"--background", "B", "The level without any light, which the result leaves out (default: 0)"},
               background_, to_real);
    own.option({"--noise", "R", "For wiener: the noise's power over the signal's (default: 0.01)"}, noise_,
               to_positive_real);
    own.option({"--missing", "MODE",
                "interpolate fills missing pixels in, and keep leaves them missing\n"
                "(default: keep where the file marks them)"},
               missing_, parse_missing);
  }

  Work add_steps(Pipeline& pipeline) override {
    if (psf_.empty()) refuse("name the point-spread function, as in --psf psf.tif or --psf gaussian:sigma=2");
    const bool is_wiener = method_ == "wiener";
    if (is_wiener && iterations_) refuse("the Wiener filter takes one step; leave out --iterations");
    if (!is_wiener && noise_) refuse("--noise is for --method wiener; here --iterations limits the noise");
    if (!is_wiener && missing_ == Missing::spread)
      refuse("Richardson-Lucy ignores missing pixels; use --missing keep or interpolate");
    Node image = Node::input();
    NamedArguments named;
    if (iterations_) named.emplace_back("iterations", *iterations_);
    if (noise_) named.emplace_back("noise", *noise_);
    if (!is_wiener) named.insert(named.end(), {{"method", method_}, {"background", background_}});
    if (is_wiener && background_ != 0) image = image - background_;
    const Argument psf = load_kernel_argument(psf_, KernelUse::psf);
    pipeline.missing(missing_).then(call(is_wiener ? "wiener" : "richardson_lucy", {image, psf}, named));
    spans_planes_ = pipeline.spans_planes();
    Work work{.files = {psf_.substr(0, psf_.rfind(":pixel"))}, .is_long = true};
    work.options.history = history();
    // Taking a background off leaves the values in their units.
    work.options.gain = 1;
    return work;
  }

  std::string history() const {
    std::string text = method_ == "wiener" ? "deconvolved by the Wiener filter"
                                           : fmt::format("deconvolved by {} Richardson-Lucy", method_);
    if (iterations_) text += fmt::format(", {} iterations", *iterations_);
    if (noise_) text += fmt::format(", noise {}", *noise_);
    if (background_ != 0) text += fmt::format(", less a background of {}", background_);
    return text;
  }

  void comment_on(FileReport& report) const override {
    if (!spans_planes_ && report.pictures > 1) {
      report.notes.push_back(
          fmt::format("the PSF is 2-D, so each of the {} planes was deconvolved by itself", report.pictures));
    }
  }

  std::string psf_;
  std::string method_ = "accelerated";
  std::optional<int> iterations_;
  double background_ = 0;
  std::optional<double> noise_;
  Missing missing_ = Missing::automatic;
  bool spans_planes_ = false;
};

const Registered<CommandInfo> registered({
    .place = 12,
    .name = "deconvolve",
    .summary = "Undo a known blur in an image or a volume",
    .details = R"(A 3-D PSF runs along the file's Z axis, for each channel and time. The PSF is normalised.

Examples:
  glconv deconvolve stack.ome.tif sharp.ome.tif --psf beads.tif --background 100
  glconv deconvolve m31.fits sharp.fits --psf moffat:fwhm=1.2arcsec --iterations 15
  glconv deconvolve in.png out.png --psf gaussian:sigma=2 --method wiener --noise 0.003)",
    .create = create<Deconvolve>,
});

}  // namespace
}  // namespace glconv::cli
