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

TEST_CASE("each plane has noise of its own, however the volume is cut and wherever it runs") {
  const std::array images = {Image(size, {}), Image(size.plane(), {})};
  const std::array<Source, 2> sources = {images[0], images[1]};
  const Image expected = Pipeline::parse("noise(in, 3, uniform)", Device("cpu")).verify()(images[0]);
  for (const Device& device : {Device("cpu"), gl_device(), capped_gl_device("version=3.3")}) {
    for (const char* formula : {"noise(in, 3, uniform) + flat", "in + noise(flat, 3, uniform)",
                                "in + resize(noise(flat, 3, uniform), scale=1)"}) {
      CAPTURE(std::string(formula));
      Pipeline pipeline = Pipeline::parse(std::string("flat = input(); ") + formula, device);
      CHECK(same_bytes(pipeline.verify().run(sources).front(), expected));
      const Image plane = pipeline.first_plane(5).run(std::array<Source, 2>{images[1], images[1]}).front();
      CHECK(largest_difference(plane, expected.view().plane(5)) == 0);
    }
  }
  const auto mean_product = [](ImageView a, ImageView b) {
    Pipeline pipeline = Pipeline::parse("b = input(); mean((in - 0.5) * (b - 0.5)) * 12", Device("cpu"));
    return pipeline.run(std::array<Source, 2>{a, b}).front().at(0, 0);
  };
  Pipeline next_seed = Pipeline::parse("noise(in, 4, uniform)", Device("cpu"));
  for (int z = 1; z < size.depth; ++z) {
    CHECK(std::abs(mean_product(expected.view().plane(z), expected.view().plane(z - 1))) < 0.15);
    CHECK(std::abs(mean_product(expected.view().plane(z), next_seed(images[1]))) < 0.15);
  }
}

TEST_CASE("volumes of different depths may share an image") {
  const Image deep = noise_image(size, {});
  const Image shallow = noise_image({size.width, size.height, 4}, {}, 2);
  const Image flat = noise_image(size.plane(), {}, 3);
  Pipeline alone = Pipeline::parse("flat = input(); in * flat", Device("cpu"));
  for (const Device& device : {Device("cpu"), gl_device(), capped_gl_device("version=3.3")}) {
    Pipeline both = Pipeline::parse("flat = input(); b = input(); u = in * flat; v = b * flat; u, v", device);
    const std::vector<Image> results = both.run(std::array<Source, 3>{deep, flat, shallow});
    CHECK(same_bytes(results[0], alone.run(std::array<Source, 2>{deep, flat}).front()));
    CHECK(same_bytes(results[1], alone.run(std::array<Source, 2>{shallow, flat}).front()));
  }
}

TEST_CASE("a slab needs less of one input of a fused task than of another") {
  const Size tall{5, 90, 40};
  const std::array images = {noise_image(tall, {}), noise_image(tall, {}, 2)};
  const std::array layouts = {Layout{tall, {}}, Layout{tall, {}}};
  Pipeline pipeline = Pipeline::parse("b = input(); box(in, size=3) + b", Device("cpu"));
  const Rect region{0, 40, tall.width, 9, 3, 30};
  std::vector<ImageView> needed;
  for (const Need& need : pipeline.needs(region, layouts))
    needed.push_back(images[need.input].view().region(need.rect));
  Image slab(region.size(), {});
  pipeline.run_region(region, layouts, needed, std::array{slab.view()});
  const Image whole = pipeline.run(std::array<Source, 2>{images[0], images[1]}).front();
  CHECK(largest_difference(slab, whole.view().region(region)) == 0);
}

TEST_CASE("volumes of different depths do not go together") {
  Pipeline pipeline = Pipeline::parse("other = input(); in + other", Device("cpu"));
  const Image deep(size, {});
  const Image shallow({size.width, size.height, 2}, {});
  CHECK_THROWS_WITH(pipeline.run(std::array<Source, 2>{deep, shallow}), doctest::Contains("9 and 2 planes"));
}

}  // namespace glconv::test
