#include <doctest/doctest.h>

#include "core/tiling.hpp"
#include "glconv/glconv.hpp"
#include "support/compare.hpp"
#include "support/devices.hpp"

namespace glconv::test {
namespace {

constexpr Size size{37, 22, 9};

Kernel small_kernel() { return Kernel::separable({1, 2, 1}, {1, 3}, {1, 4, 2, 1}).normalized(); }

/// Steps within planes before, beside and after one across them.
Step mixed_steps(Border border) {
  const Node in = Node::input();
  const Node flat = nodes::gaussian(Node::input("flat"), 1);
  const Node across =
      nodes::convolve(nodes::gaussian(in, 1) * 128 / flat, small_kernel(), {.border = border});
  return call("resize", {across - call("mean", {in}) + call("y", {in})}, {{"scale", 0.5}});
}

}  // namespace

TEST_CASE("steps within planes give on a volume what they give on each plane") {
  const Image volume = noise_image(size, {PixelType::u16, 2});
  const Image flat = noise_image(size.plane(), {});
  for (const Device& device : {Device("cpu"), gl_device(), capped_gl_device("version=3.3")}) {
    for (const char* text :
         {"flat = input(); sqrt(in) + flat", "flat = input(); in - disk(in, radius=6) * y(flat)",
          "flat = input(); resize(in / max(in), scale=0.6) * mean(flat)"}) {
      CAPTURE(std::string(text));
      Pipeline pipeline = Pipeline::parse(text, device);
      const Image result = pipeline.verify().run(std::array<Source, 2>{volume, flat}).front();
      REQUIRE(result.depth() == size.depth);
      for (const int z : {0, 4, 8}) {
        const Image plane = pipeline.run(std::array<Source, 2>{volume.view().plane(z), flat}).front();
        CHECK(largest_difference(result.view().plane(z), plane) <= 1e-5 * std::abs(plane.at(5, 5)) + 1e-2);
      }
    }
  }
}

TEST_CASE("slabs and blocks of a volume give the whole result") {
  const std::array images = {noise_image(size, {}), noise_image(size.plane(), {}, 2)};
  const std::array layouts = {Layout{size, {}}, Layout{size.plane(), {}}};
  for (const BorderMode mode : {BorderMode::replicate, BorderMode::reflect101, BorderMode::wrap}) {
    Pipeline pipeline(Device("cpu"));
    pipeline.then(mixed_steps({mode})).verify();
    CHECK(pipeline.spans_planes());
    const Image whole = pipeline.run(std::array<Source, 2>{images[0], images[1]}).front();
    Image pieced(whole.size(), whole.format());
    for_tiles(whole.size(), {12, 7, 2}, [&](Rect region) {
      std::vector<ImageView> needed;
      for (const Need& need : pipeline.needs(region, layouts)) {
        CHECK(need.rect.depth <= 7);
        needed.push_back(images[need.input].view().region(need.rect));
      }
      pipeline.run_region(region, layouts, needed, std::array{pieced.view().region(region)});
    });
    CHECK(largest_difference(pieced, whole) < 1e-3);
  }
}

TEST_CASE("a volume may be filtered in place, and may have any strides") {
  Image volume = noise_image(size, {});
  Pipeline pipeline(Device("cpu"));
  pipeline.convolve(small_kernel());
  const Image expected = pipeline(volume);
  const Strides packed = volume.view().strides();
  Image memory(size, {});
  const MutableView turned(memory.view().data(), size, {},
                           {std::ptrdiff_t{4} * size.depth, packed.plane / size.width * size.depth, 4, 4});
  copy_pixels(volume, turned);
  pipeline(turned, turned);
  CHECK(largest_difference(turned, expected) == 0);
  pipeline(volume, volume);
  CHECK(same_bytes(volume, expected));
}

TEST_CASE("volumes of different depths do not go together") {
  Pipeline pipeline = Pipeline::parse("other = input(); in + other", Device("cpu"));
  const Image deep(size, {});
  const Image shallow({size.width, size.height, 2}, {});
  CHECK_THROWS_WITH(pipeline.run(std::array<Source, 2>{deep, shallow}), doctest::Contains("9 and 2 planes"));
}

}  // namespace glconv::test
