#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "bench/pipeline_workload.hpp"
#include "cli/registered.hpp"
#include "glconv/kernels.hpp"
#include "glconv/scenes.hpp"

namespace glconv::bench {
namespace {

struct Filter {
  std::string family;
  int width = 0;
  /// As the command line takes it.
  std::string kernel;
  /// The number of outer products that it is the sum of, or 0 where it is dense.
  int terms = 0;
};

Filter dense(int width) { return {"dense", width, fmt::format("random:size={},seed=1", width)}; }

Filter disk(int width) { return {"disk", width, fmt::format("disk:radius={}", width / 2)}; }

Filter gauss(int width) {
  return {"gauss", width, fmt::format("gaussian:size={},sigma={}", width, std::max(1.0, (width - 1) / 8.0)),
          1};
}

Filter dog(int width) {
  return {"dog", width, fmt::format("dog:size={},sigma={}", width, (width - 1) / 16.0), 2};
}

Filter gabor(int width) {
  const double sigma = (width - 1) / 8.0;
  return {"gabor", width,
          fmt::format("gabor:size={},sigma={},wavelength={},angle=30", width, sigma, 2 * sigma), 2};
}

constexpr Size small = {512, 512};
constexpr Size full_hd = {1920, 1080};
constexpr Size ultra_hd = {3840, 2160};
constexpr Size large = {4096, 4096};
constexpr Format f32 = {PixelType::f32, 1};
constexpr Format f64 = {PixelType::f64, 1};
constexpr Format rgb8 = {PixelType::u8, 3};
constexpr Format rgba8 = {PixelType::u8, 4, true};

struct Problem {
  Filter filter;
  Size size;
  Format format;
  /// Other libraries filter alpha like any channel, so that is the default here.
  ConvOptions options = {.color = ColorMode::each};
  Scene scene = Scene::noise;

  Image input() const { return scene_image(scene, size, format); }
};

std::string format_name(Format format) {
  if (format == rgb8) return "rgb8";
  if (format == rgba8) return "rgba8";
  const std::string_view type = to_string(format.type);
  return format.channels == 1 ? std::string(type) : fmt::format("{}x{}", type, format.channels);
}

std::string name_of(const Problem& problem) {
  const auto& [filter, size, format, options, scene] = problem;
  std::string name =
      fmt::format("{}{}/{}/{}", filter.family, filter.width, to_string(size), format_name(format));
  if (options.border.mode != BorderMode::replicate) name += "/" + to_string(options.border);
  if (options.color != ColorMode::each) name += fmt::format("/{}", to_string(options.color));
  if (scene != Scene::noise) name += fmt::format("/{}", to_string(scene));
  return name;
}

/// Few, because checking a case against the reference takes longer than timing it.
constexpr std::array default_names = {"conv/dense3/512x512/f32",    "conv/dense9/512x512/f32",
                                      "conv/dense19/512x512/f32",   "conv/gauss5/512x512/f32",
                                      "conv/gauss33/512x512/f32",   "conv/dog17/512x512/f32",
                                      "conv/dense9/512x512/rgb8",   "conv/dense9/1920x1080/f32",
                                      "conv/gauss9/1920x1080/rgb8", "conv/dense3/1920x1080/rgba8"};

Workload prepare(const Problem& problem, const Device& device, const PlanOptions& plan) {
  const auto& [filter, size, format, options, scene] = problem;
  Pipeline pipeline(device, plan);
  pipeline.convolve(parse_kernel(filter.kernel), options).output_type(format.type);
  Workload workload = pipeline_workload(device, pipeline, problem.input());
  const double taps = filter.width * (filter.terms == 0 ? filter.width : 2.0 * filter.terms);
  workload.multiply_adds = taps * static_cast<double>(size.area()) * format.channels;
  return workload;
}

Case to_case(const std::string& group, const Problem& problem) {
  cli::Json description = {{"operation", "convolve"},
                           {"family", problem.filter.family},
                           {"kernel", problem.filter.kernel},
                           {"kernel_width", problem.filter.width},
                           {"separable", problem.filter.terms == 1},
                           {"border", to_string(problem.options.border)},
                           {"color", to_string(problem.options.color)},
                           {"scene", to_string(problem.scene)}};
  description.append(cli::to_json(problem.size, problem.format));
  const std::string name = group + "/" + name_of(problem);
  return {name, std::ranges::count(default_names, name) > 0, description,
          [problem](const Device& device, const PlanOptions& plan) { return prepare(problem, device, plan); },
          [problem] { return problem.input(); }};
}

std::vector<Case> main_cases() {
  std::vector<Case> cases;
  const auto add = [&](Filter (*family)(int), std::initializer_list<int> widths, Size size, Format format) {
    for (const int width : widths) cases.push_back(to_case("conv", {family(width), size, format}));
  };
  for (const Size size : {small, full_hd, ultra_hd, large}) {
    for (const Format format : {f32, rgb8, rgba8}) {
      add(dense, {3, 5, 7, 9, 11, 15, 19, 31, 63}, size, format);
      if (format == f32) add(dense, {127}, size, format);
      if (format == f32 && size != small) add(dense, {255, 511, 1023}, size, format);
      add(gauss, {5, 9, 15, 33, 65, 129}, size, format);
    }
    add(dog, {17, 33, 65}, size, f32);
    add(gabor, {17, 33, 65}, size, f32);
  }
  return cases;
}

/// Problems that differ from `base` in one respect, and so should cost about as much per value.
std::vector<Problem> neighbours_of(const Problem& base) {
  std::vector<Problem> neighbours;
  const auto add = [&]() -> Problem& { return neighbours.emplace_back(base); };
  for (const Size size : {Size{1919, 1079}, Size{1921, 1081}, Size{1081, 1921}}) add().size = size;
  for (const char* border : {"zero", "symmetric", "reflect101", "wrap"}) {
    add().options.border = parse_border(border);
  }
  const PixelType type = base.format.type;
  for (const int channels : {1, 2, 3, 4, 5}) {
    if (channels != base.format.channels) add().format.channels = channels;
  }
  for (const PixelType other :
       {PixelType::u8, PixelType::u16, PixelType::i16, PixelType::f16, PixelType::f32}) {
    if (other != type) add().format.type = other;
  }
  return neighbours;
}

std::vector<Case> neighbour_cases() {
  std::vector<Case> cases;
  const auto add = [&](const Problem& base, const Problem& neighbour) {
    const std::string base_name = name_of(base);
    // A neighbour of two bases runs once.
    Case item = to_case("near", neighbour);
    if (std::ranges::count(cases, item.name, &Case::name) > 0) return;
    item.problem.append({{"neighbour_of", "conv/" + base_name}});
    cases.push_back(std::move(item));
  };
  for (const Filter& filter : {dense(9), gauss(15)}) {
    for (const Format format : {f32, rgb8}) {
      const Problem base = {filter, full_hd, format};
      for (const Problem& neighbour : neighbours_of(base)) add(base, neighbour);
    }
    for (const Size size : {small, large}) {
      add({filter, size, f32}, {filter, {size.width - 1, size.height + 1}, f32});
    }
    for (const ColorMode color : {ColorMode::weighted, ColorMode::keep_alpha}) {
      add({filter, full_hd, rgba8}, {filter, full_hd, rgba8, {.color = color}});
    }
  }
  return cases;
}

/// Kernels for the FFT, whose time depends on the data.
std::vector<Case> scene_cases() {
  std::vector<Case> cases;
  for (const auto family : {dense, disk}) {
    for (const int width : {19, 31, 63}) {
      for (const Scene scene : all_scenes) {
        for (const Format format : {rgb8, f32, f64}) {
          if (format == rgb8 && scene != Scene::noise && scene != Scene::photograph) continue;
          cases.push_back(
              to_case("data", {.filter = family(width), .size = full_hd, .format = format, .scene = scene}));
        }
      }
    }
  }
  return cases;
}

const cli::Registered<Suite> main_suite({.place = 10, .cases = main_cases});
const cli::Registered<Suite> neighbour_suite({.place = 11, .cases = neighbour_cases});
const cli::Registered<Suite> scene_suite({.place = 12, .cases = scene_cases});

}  // namespace
}  // namespace glconv::bench
