#include "graph/formulas.hpp"

#include <fstream>
#include <sstream>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "core/random.hpp"
#include "support/devices.hpp"

namespace glconv::test {

void on_every_tier(const std::function<void(const Device&, const PlanOptions&)>& check) {
  check(Device("cpu"), {});
  for (const std::string tier : {"fragment/*", "compute/*"}) {
    CAPTURE(tier);
    if (tier == "fragment/*" || gl_device().info().limits.compute_shaders)
      check(gl_device(), {.variants = tier});
  }
}

std::string text_of_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::string example_formula(const std::string& name) {
  return text_of_file(GLCONV_EXAMPLES "/formulas/" + name + ".txt");
}

std::vector<Image> inputs_for(const Pipeline& pipeline, Size size, Format format) {
  std::vector<Image> inputs;
  while (inputs.size() < pipeline.inputs().size())
    inputs.push_back(noise_image(size, format, inputs.size() + 1));
  return inputs;
}

std::vector<Image> run_on(Pipeline& pipeline, const std::vector<Image>& inputs) {
  return pipeline.run(std::vector<Source>(inputs.begin(), inputs.end()));
}

void check_close(ImageView result, ImageView expected, double share) {
  REQUIRE(result.size() == expected.size());
  REQUIRE(result.channels() == expected.channels());
  double largest = 0;
  double worst = 0;
  std::string where;
  for (int y = 0; y < result.height(); ++y) {
    for (int x = 0; x < result.width(); ++x) {
      for (int channel = 0; channel < result.channels(); ++channel) {
        const double got = result.at(x, y, channel);
        const double wanted = expected.at(x, y, channel);
        if (std::isfinite(wanted)) largest = std::max(largest, std::abs(wanted));
        if (got == wanted || (std::isnan(got) && std::isnan(wanted)) || std::abs(got - wanted) <= worst)
          continue;
        worst = std::isfinite(got - wanted) ? std::abs(got - wanted) : INFINITY;
        where = fmt::format("{} instead of {} at {},{} in channel {}", got, wanted, x, y, channel);
      }
    }
  }
  INFO(where);
  CHECK(worst <= share * largest);
}

std::string random_formula(std::uint64_t seed, bool with_any_operation) {
  Random random(seed);
  const auto one_of = [&](const std::vector<std::string>& choices) {
    return choices[random.integer(0, static_cast<int>(choices.size()) - 1)];
  };
  std::vector<std::string> names = {"in", "other"};
  std::string text = "other = input()\n";
  for (int line = 0; line < 6; ++line) {
    const std::string border = one_of(
        {"replicate", "zero", "7", "symmetric", "reflect101", with_any_operation ? "wrap" : "replicate"});
    std::vector<std::string> patterns = {
        "gaussian({0}, sigma=1.2, border={2})",
        "sobel({0}, border={2}) / 4",
        "box({0}, size=4x7, border={2})",
        "convolve({0}, 'random:size=5', anchor=[0 3], border={2})",
        "convolve({0}, outer([1 0 2 1], [1 3 0 0 1 1 -1 0 2]) / 32, anchor=[8 0], border={2})",
        "({0} + {1}) / 2",
        "{0} * {1} / 256 - {1}",
        "max({0}, {1} - x / 4 + y % 7)",
        "hypot({0}, {1}) + noise({0}, seed=3)"};
    if (with_any_operation) {
      patterns.insert(patterns.end(), {"disk({0}, radius=6, border={2}) - dog({0}, sigma=1.5, border={2})",
                                       "resize(resize({0}, scale=[0.37 0.6], method=cubic), {1})",
                                       "laplacian_pyramid({0}, 0) + {1}",
                                       ("convolve(convolve({0}, 'random:size=6x3', shape=full, border={2}), "
                                        "'random:size=6x3', shape=valid)"),
                                       "fill({0}, x % 5 < 1, 9)"});
    }
    const std::string pattern = one_of(patterns);
    const std::string other = one_of(names);
    text += fmt::format("t{} = {}\n", line, fmt::format(fmt::runtime(pattern), names.back(), other, border));
    names.push_back(fmt::format("t{}", line));
  }
  return text + "t5 + t2 / 8 + in / 16\n";
}

}  // namespace glconv::test
