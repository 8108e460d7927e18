#include "ops/problems.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "drivers/formula_problem.hpp"
#include "ops/blur/problem.hpp"
#include "ops/conv/problem.hpp"
#include "ops/conv/volume/problem.hpp"
#include "ops/gemm/problem.hpp"
#include "ops/pixel/problem.hpp"
#include "ops/stereo/problem.hpp"
#include "support/devices.hpp"
#include "tune/device_state.hpp"
#include "tune/search.hpp"

namespace glconv::test {
namespace {

constexpr Format grey8{PixelType::u8};
constexpr Format grey32{PixelType::f32};

}  // namespace

std::vector<std::unique_ptr<tuner::Problem>> problems_of_every_operation() {
  using pixel::Operation;
  constexpr Size size{2048, 2048};
  constexpr Format rgba8{PixelType::u8, 4, true};
  constexpr Format rgba32{PixelType::f32, 4, true};
  std::vector<std::unique_ptr<tuner::Problem>> all;
  for (const char* kernel : {"random:size=5", "disk:radius=15", "gaussian:sigma=2", "dog:sigma=1.2"})
    all.push_back(grey_convolution(kernel, size));
  for (const char* kernel : {"gaussian:sigma=2", "disk:radius=15", "disk:radius=150"}) {
    all.push_back(std::make_unique<conv::Problem>(
        parse_kernel(kernel), ConvOptions{.color = ColorMode::keep_alpha}, rgba32, PixelType::f32, size));
  }
  const std::vector<double> factor = {1, 0, 2};
  all.push_back(std::make_unique<conv::volume::Problem>(
      Kernel::separable(factor, factor, factor), ConvOptions(), grey32, PixelType::f32, Size{512, 512, 64}));
  const std::vector planes(4, grey8);
  for (const bool shifted : {false, true}) {
    for (const pixel::Spec& spec :
         {pixel::Spec{Operation::merge, planes, {rgba8}, {}, {}, shifted},
          {Operation::split, {rgba8}, planes, {}, {}, shifted},
          {Operation::masked_copy, {rgba8, grey8, rgba8}, {rgba8}, {}, {}, shifted}})
      all.push_back(std::make_unique<pixel::Problem>(spec, size));
  }
  all.push_back(std::make_unique<matmul::Problem>(matmul::Spec{grey32}, GemmShape{2048, 2048, 2048}));
  for (const StereoMethod method : {StereoMethod::sad, StereoMethod::sgm})
    all.push_back(std::make_unique<stereo::Problem>(StereoOptions{.method = method}, Size{1280, 720}, 3));
  all.push_back(blur::make_problem({grey32, PixelType::f32, grey32}, size));
  for (const char* text :
       {"hypot(sobel(in), gaussian(in, 2))",
        "in + input('a') * input('b') + input('c') * input('d') - input('e'), sobel(in), -in",
        "resize(in, 0.4)", "sum(in, channels=each_with_alpha)", "disk(in, 20), disk(in, 21)", "median(in, 5)",
        "median(in, 21)", "maximum(in, radius=9)", "bilateral(in, 2, 20)"})
    all.push_back(drivers::first_problem_of(text, {size, grey32}));
  return all;
}

std::unique_ptr<tuner::Problem> grey_convolution(std::string_view kernel, Size size) {
  return std::make_unique<conv::Problem>(parse_kernel(kernel), ConvOptions(), grey32, PixelType::f32, size);
}

Device simulated_gpu(double speed) { return capped_gl_device(fmt::format("hardware=1,speed={}", speed)); }

gl::Context& context_of(const Device& device) { return *device.state().context(); }

tuner::Variant first_choice(const tuner::Problem& problem, gl::Context& context) {
  const tuner::Search search(problem, &context, {});
  std::vector<tuner::Variant> variants = problem.shader_variants(context);
  std::erase_if(variants, [](const tuner::Variant& variant) { return !variant.concerns_problem; });
  return std::ranges::min(variants, {}, [&](const tuner::Variant& variant) {
    return std::ranges::find(search.names(), variant.name);
  });
}

}  // namespace glconv::test
