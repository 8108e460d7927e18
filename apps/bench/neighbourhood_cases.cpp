// Rank filters, morphology, and filters that keep edges.
#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "bench/pipeline_workload.hpp"
#include "cli/registered.hpp"
#include "glconv/glconv.hpp"
#include "glconv/scenes.hpp"

namespace glconv::bench {
namespace {

constexpr Size frame = {1280, 960};
constexpr Size stack = {256, 256, 32};
constexpr Format u8{PixelType::u8};
constexpr Format rgb8{PixelType::u8, 3};
constexpr Format u16{PixelType::u16};
constexpr Format f32{PixelType::f32};

/// The time of a rank filter depends on the picture, so each type gets one that is typical of it.
Image picture(Size size, Format format, bool is_mask) {
  const Scene scene = is_mask ? Scene::mask : format.type == PixelType::u8 ? Scene::photograph : Scene::sky;
  const Image planes = scene_image(scene, {size.width, size.height * size.depth}, format);
  Image volume(size, format);
  std::memcpy(volume.view().data(), planes.view().data(), size.volume() * format.pixel_bytes());
  return volume;
}

struct Shape {
  /// As a case's name has it.
  std::string label;
  NamedArguments arguments;
  cli::Json description;
  Size image = frame;
};

Shape box(int side) { return {fmt::format("box{}", side), {{"size", side}}, {{"side", side}}}; }
Shape disc(int radius) { return {fmt::format("disc{}", radius), {{"radius", radius}}, {{"radius", radius}}}; }
Shape cube(int side) {
  return {fmt::format("cube{}", side), {{"size", fmt::format("{0}x{0}x{0}", side)}}, {{"side", side}}, stack};
}

Shape bell(int radius, int sigma_range) {
  return {fmt::format("disc{}", radius),
          {{"sigma", radius / 2.0}, {"sigma_range", sigma_range}},
          {{"radius", radius}, {"sigma", radius / 2.0}, {"sigma_range", sigma_range}}};
}

Case case_for(const std::string& function, const Shape& shape, Format format, bool is_mask = false) {
  cli::Json problem = {{"operation", "neighbourhood"}, {"family", function}, {"depth", shape.image.depth}};
  problem.append(shape.description).append(cli::to_json(shape.image, format));
  const auto input = [=] { return picture(shape.image, format, is_mask); };
  const auto prepare = [=](const Device& device, const PlanOptions& plan) {
    return pipeline_workload(
        device, Pipeline(device, plan).then(call(function, {Node::input()}, shape.arguments)), input());
  };
  const std::string_view kind = is_mask ? "mask" : format == rgb8 ? "rgb8" : to_string(format.type);
  return {fmt::format("{}/{}/{}/{}", function, shape.label, to_string(shape.image), kind), false, problem,
          prepare, input};
}

std::vector<Case> neighbourhood_cases() {
  std::vector<Case> cases;
  const auto add = [&](const char* function, std::initializer_list<Shape> shapes,
                       std::initializer_list<Format> formats) {
    for (const Shape& shape : shapes) {
      for (const Format format : formats) cases.push_back(case_for(function, shape, format));
    }
  };
  add("median", {box(3), box(5), box(7), box(11), box(21), box(41)}, {u8, u16, f32});
  add("median", {box(3), box(5), box(15)}, {rgb8});
  add("median", {box(101)}, {u8, u16});
  add("median", {disc(2), disc(6), disc(15)}, {u8, u16, f32});
  add("median", {cube(3), cube(5)}, {u16, f32});
  add("maximum", {box(3), box(17), box(91), disc(3), disc(14)}, {u8, u16, f32});
  add("maximum", {cube(3), cube(5), cube(15)}, {u16});
  add("opening", {box(3), box(15), disc(7)}, {u8});
  cases.push_back(case_for("opening", disc(14), u8, true));
  add("bilateral", {bell(2, 25), bell(4, 25), bell(10, 25)}, {u8, rgb8, f32});
  add("guided", {{"box17", {{"size", 17}, {"epsilon", 400}}, {{"side", 17}, {"epsilon", 400}}}}, {u8, f32});
  return cases;
}

const cli::Registered<Suite> suite({.place = 25, .cases = neighbourhood_cases});

}  // namespace
}  // namespace glconv::bench
