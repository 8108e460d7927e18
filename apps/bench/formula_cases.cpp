// The example formulas, resizing, and a filter bank.
#include <array>

#include <fmt/core.h>

#include "bench/pipeline_workload.hpp"
#include "cli/registered.hpp"
#include "glconv/glconv.hpp"

namespace glconv::bench {
namespace {

constexpr std::array<Size, 2> sizes = {{{1920, 1080}, {4096, 4096}}};

Case case_for(std::string name, cli::Json problem, const std::string& text, Size size, Format format) {
  return {std::move(name), false, problem.append(cli::to_json(size, format)),
          [=](const Device& device, const PlanOptions& plan) {
            Pipeline pipeline = Pipeline::parse(text, device, plan).output_type(format.type);
            std::vector<Image> inputs;
            while (inputs.size() < pipeline.inputs().size())
              inputs.push_back(noise_image(size, format, inputs.size() + 1));
            return pipeline_workload(device, pipeline, std::move(inputs));
          }};
}

void add_examples(std::vector<Case>& cases) {
  const std::vector<std::pair<std::string_view, const char*>> files = {
#include "formulas.inc"
  };
  for (const auto& [file, text] : files) {
    const std::string name(file.substr(0, file.find('.')));
    for (const Size size : sizes)
      cases.push_back(case_for(fmt::format("formula/{}/{}", name, to_string(size)),
                               {{"operation", "formula"}, {"family", name}}, text, size, {}));
  }
}

void add_resizing(std::vector<Case>& cases) {
  const std::vector<std::pair<std::string, double>> ways = {{"nearest", 0.6}, {"nearest", 1.7}, {"area", 0.3},
                                                            {"area", 0.5},    {"linear", 1.3},  {"linear", 2},
                                                            {"cubic", 1.3},   {"lanczos", 1.3}};
  const std::vector<std::pair<std::string, Format>> formats = {
      {"u8", {PixelType::u8}}, {"rgb8", {PixelType::u8, 3}}, {"f32", {}}};
  for (const auto& [method, scale] : ways) {
    for (const auto& [label, format] : formats) {
      for (const Size size : {sizes.front(), Size{3000, 2000}}) {
        cases.push_back(case_for(fmt::format("resize/{}{}/{}/{}", method, scale, to_string(size), label),
                                 {{"operation", "resize"}, {"family", method}, {"scale", scale}},
                                 fmt::format("resize(in, {}, method={})", scale, method), size, format));
      }
    }
  }
}

/// Four scales, eight angles, and both phases.
void add_bank(std::vector<Case>& cases) {
  std::string kernels;
  std::string text;
  for (int i = 0; i < 64; ++i) {
    const int sigma = 2 << i / 16;
    const std::string kernel = fmt::format("gabor:sigma={},wavelength={},angle={},imaginary={}", sigma,
                                           2 * sigma, 22.5 * (i / 2 % 8), i % 2);
    kernels += kernel + " ";
    text += fmt::format("{}convolve(in, '{}', border=zero)", i == 0 ? "" : ", ", kernel);
  }
  cases.push_back(case_for("bank/gabor64/512x512",
                           {{"operation", "bank"}, {"family", "gabor64"}, {"kernels", kernels}}, text,
                           {512, 512}, {}));
}

std::vector<Case> formula_cases() {
  std::vector<Case> cases;
  add_examples(cases);
  add_resizing(cases);
  add_bank(cases);
  return cases;
}

const cli::Registered<Suite> suite({.place = 22, .cases = formula_cases});

}  // namespace
}  // namespace glconv::bench
