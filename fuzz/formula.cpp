#include <regex>

#include "glconv/glconv.hpp"
#include "target.hpp"

namespace {

bool is_small(const glconv::Pipeline& pipeline, std::span<const glconv::Layout> inputs) {
  return pipeline.text().size() < 2000 && pipeline.text().find("resize") == std::string::npos &&
         pipeline.output_layouts(inputs).front().size.area() < 10000;
}

}  // namespace

void fuzz(std::string_view bytes) {
  using namespace glconv;
  // Large kernels are right but slow, and shaders need a driver.
  static const std::regex slow(
      R"(shader|(sigma|radius|size|length|cutoff|transition)[^,)]*(\d{3}|[e*/])|\d{3}x|x\d{3})");
  if (bytes.size() > 1500 || std::regex_search(bytes.begin(), bytes.end(), slow)) return;
  static const Device cpu("cpu");
  Pipeline pipeline = Pipeline::parse(bytes, cpu);
  try {
    require(Pipeline::parse(pipeline.text(), cpu).outputs() == pipeline.outputs());
  } catch (const Error&) {
    require(false);
  }

  const Image image = noise_image({9, 6}, bytes.size() % 2 == 0 ? Format() : Format{PixelType::u8, 4, true});
  const std::vector inputs(pipeline.inputs().size(), Layout{image.size(), image.format()});
  if (!is_small(pipeline, inputs)) return;
  try {
    pipeline.verify().run(std::vector<Source>(inputs.size(), image));
  } catch (const Error& error) {
    const std::string_view message = error.what();
    require(message.find("disagrees") == message.npos && message.find(" failed: ") == message.npos);
  }
}
