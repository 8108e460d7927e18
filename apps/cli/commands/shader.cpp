#include "cli/command.hpp"
#include "cli/json.hpp"
#include "cli/output.hpp"
#include "cli/page_option.hpp"
#include "cli/run_options.hpp"
#include "cli/steps.hpp"
#include "glconv/export.hpp"

namespace glconv::cli {
namespace {

class Shader : public Command {
 public:
  void define(const Arguments& arguments) override {
    define_json(arguments, json_);
    arguments.option({"--dialect", "DIALECT",
                      "330 or es300 (fragment shaders), or 430 (compute shaders);\n"
                      "by default 330 or 430, whichever the variant needs"},
                     target_.dialect, parse_dialect);
    const Arguments images = arguments.under("Images");
    images.option({"--type", "TYPE", "Of the input (default: f32, which also suits normalized textures)"},
                  target_.input.type, parse_pixel_type);
    images.option({"--out-type", "TYPE", "Default: the input's"}, target_.output, parse_pixel_type);
    images.option({"--channels", "N", "1 to 4 (default: 4)"}, target_.input.channels, to_count);
    images.flag("--alpha", "The last of two or four channels is alpha", target_.input.alpha);
    images.option({"--size", "WxH", "Choose the variant for this size (default: 512x512)"}, target_.size,
                  parse_size);
    define_pixel_size(images, pixel_size_, "none");
    steps_.define_kernels_only(arguments);
    run_.define(arguments);
  }

  int run() override {
    if (target_.input.alpha && target_.input.channels % 2 != 0) refuse("--alpha needs --channels 2 or 4");
    const Kernel kernel = steps_.only_kernel(pixel_size_);
    const ExportedShaders exported =
        export_shaders(run_.open_device(), kernel, steps_.options(), target_, run_.plan());
    if (!json_) {
      print(exported.text());
      return exit_done;
    }
    Json{{"variant", exported.variant},
         {"dialect", std::string(to_string(exported.dialect))},
         {"passes", Json::Array(exported.passes.begin(), exported.passes.end())}}
        .print();
    return exit_done;
  }

 private:
  Steps steps_;
  PixelSize pixel_size_;
  RunOptions run_{Effort::measure, "gl"};
  ExportOptions target_;
  bool json_ = false;
};

const Registered<CommandInfo> registered({
    .place = 35,
    .name = "shader",
    .summary = "Print the fastest variant's GLSL, or a named one's, ready to paste",
    .details = R"(Examples:
  glconv shader -k gaussian:sigma=2 --dialect 330
  glconv shader -k sobel --dialect es300 --variant fragment/unrolled --channels 1
  glconv shader -k random:size=15 --dialect 430 --type u8 --size 1920x1080)",
    .create = create<Shader>,
});

}  // namespace
}  // namespace glconv::cli
