// Volumes, deconvolution and missing data.
#include <array>
#include <cmath>
#include <random>

#include <fmt/core.h>

#include "bench/pipeline_workload.hpp"
#include "cli/registered.hpp"
#include "glconv/glconv.hpp"
#include "glconv/scenes.hpp"

namespace glconv::bench {
namespace {

constexpr Size stack = {256, 256, 68};
constexpr Size sky = {1680, 1320};
constexpr Size frame = {1500, 1130};

cli::Json described(cli::Json problem, Size size, Size kernel) {
  problem.append(cli::to_json(size, {}));
  return problem.append(
      {{"depth", size.depth}, {"kernel_shape", cli::Json::Array{kernel.depth, kernel.height, kernel.width}}});
}

/// `weight` takes the squared distance from the axis, and the plane counted from the middle.
template <class Weight>
Kernel round_kernel(Size size, Weight weight) {
  std::vector<double> weights;
  for (int z = -size.depth / 2; z <= size.depth / 2; ++z) {
    for (int y = -size.height / 2; y <= size.height / 2; ++y) {
      for (int x = -size.width / 2; x <= size.width / 2; ++x) weights.push_back(weight(x * x + y * y, z));
    }
  }
  return Kernel(size, std::move(weights)).normalized();
}

// Neither of these is separable. peer_volume.py has them too.

/// Light that spreads on both sides of the focus.
Kernel microscope_psf(Size size) {
  return round_kernel(size, [](double squared, int z) {
    const double variance = 2 + 0.5 * z * z;
    return std::exp(-squared / (2 * variance)) / variance;
  });
}

Kernel telescope_psf(Size size) {
  return round_kernel(size, [](double squared, int) { return std::pow(1 + squared / 9, -2.5); });
}

/// Counts of photons from beads over a faint glow.
Image beads(const Kernel& psf) {
  std::mt19937_64 random(1);
  const auto below = [&](int end) { return static_cast<int>(random() % end); };
  Image points(stack, {});
  for (int bead = 0; bead < 400; ++bead) {
    const std::array place = {below(stack.width), below(stack.height), below(stack.depth)};
    points.set(place[0], place[1], place[2], 0, 20000 + below(200000));
  }
  Image counts = convolve(points, psf, {.border = Border::zero(), .offset = 10});
  for (float& count : std::span(counts.view().row<float>(0), stack.volume()))
    count = static_cast<float>(std::poisson_distribution<int>(count)(random));
  return counts;
}

Image with_holes(Size size, double share) {
  std::mt19937_64 random(1);
  std::bernoulli_distribution is_missing(share);
  Image image = noise_image(size, {});
  for (float& value : std::span(image.view().row<float>(0), size.volume())) {
    if (is_missing(random)) value = NAN;
  }
  return image;
}

Case case_for(std::string name, const cli::Json& problem, const std::function<Step()>& step,
              const std::function<Image()>& input, double multiply_adds = 0) {
  const auto prepare = [=](const Device& device, const PlanOptions& plan) {
    Workload workload = pipeline_workload(device, Pipeline(device, plan).then(step()), input());
    workload.multiply_adds = multiply_adds;
    return workload;
  };
  return {std::move(name), false, problem, prepare, input};
}

void add_volumes(std::vector<Case>& cases) {
  const auto add = [&](const std::string& family, Size size, const std::string& kernel, std::int64_t taps) {
    const auto step = [=] {
      return nodes::convolve(Node::input(), parse_kernel(kernel), {.border = Border::zero()});
    };
    cases.push_back(case_for(
        fmt::format("volume/{}{}/{}/f32", family, to_string(size), to_string(stack)),
        described({{"operation", "volume"}, {"family", family}}, stack, size), step,
        [] { return noise_image(stack, {}); }, static_cast<double>(taps * stack.volume())));
  };
  for (const Size size : {Size{3, 3, 3}, Size{13, 13, 13}, Size{27, 27, 15}, Size{41, 41, 31}})
    add("dense", size, fmt::format("random:size={},seed=1", to_string(size)), size.volume());
  constexpr int side = 17;
  add("gauss", {side, side, side}, "gaussian:sigma=2,sigma_z=2", std::int64_t{3} * side);
}

void add_deconvolution(std::vector<Case>& cases) {
  constexpr int iterations = 10;
  const auto add = [&](const char* family, Size size, Size psf_size, Kernel (*psf)(Size),
                       const std::function<Image()>& input) {
    for (const std::string method : {"plain", "accelerated"}) {
      const auto step = [=] {
        return call("richardson_lucy", {Node::input(), psf(psf_size)},
                    {{"iterations", iterations}, {"method", method}});
      };
      const cli::Json problem = {
          {"operation", "deconvolve"}, {"family", family}, {"method", method}, {"iterations", iterations}};
      cases.push_back(
          case_for(fmt::format("deconvolve/{}{}/{}/{}", method, iterations, to_string(size), family),
                   described(problem, size, psf_size), step, input));
    }
  };
  static constexpr Size cone = {27, 27, 15};
  add("beads", stack, cone, microscope_psf, [] { return beads(microscope_psf(cone)); });
  add("stars", sky, {51, 51}, telescope_psf, [] { return scene_image(Scene::sky, sky, {}); });
}

/// Each has the plain convolution of a complete image as its neighbour.
void add_missing_data(std::vector<Case>& cases) {
  const std::string stem = fmt::format("missing/gauss17/{}/", to_string(frame));
  for (const Missing mode : {Missing::spread, Missing::interpolate, Missing::keep}) {
    const double share = mode == Missing::spread ? 0 : 0.01;
    cli::Json problem = {
        {"operation", "missing"}, {"family", "gauss"}, {"missing", to_string(mode)}, {"share", share}};
    if (share > 0) problem.append({{"neighbour_of", stem + "complete"}});
    const auto step = [=] { return nodes::convolve(Node::input(), kernels::gaussian(2), {.missing = mode}); };
    cases.push_back(case_for(
        stem + std::string(share > 0 ? to_string(mode) : "complete"), described(problem, frame, {17, 17}),
        step, [=] { return with_holes(frame, share); }, 34.0 * static_cast<double>(frame.area())));
  }
}

std::vector<Case> volume_cases() {
  std::vector<Case> cases;
  add_volumes(cases);
  add_deconvolution(cases);
  add_missing_data(cases);
  return cases;
}

const cli::Registered<Suite> suite({.place = 24, .cases = volume_cases});

}  // namespace
}  // namespace glconv::bench
