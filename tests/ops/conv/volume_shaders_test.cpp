#include <doctest/doctest.h>

#include <cmath>
#include <cstring>
#include <set>

#include <fmt/core.h>

#include "gl/store.hpp"
#include "ops/conv/expect.hpp"
#include "ops/conv/volume/problem.hpp"
#include "ops/probe_images.hpp"
#include "ops/problems.hpp"
#include "support/devices.hpp"
#include "support/faulty_driver.hpp"
#include "support/hard_data.hpp"
#include "support/rounds.hpp"
#include "support/solvers.hpp"
#include "tune/variant_filter.hpp"

namespace glconv::test {
namespace {

constexpr Format grey{PixelType::f32};
constexpr auto transforms = "compute/fft-passes:128x128";
constexpr auto fine_transforms = "compute/fft-fine:128x128";

enum class Weights : std::uint8_t { positive, with_zeros, both_signs, whole };

std::vector<double> random_weights(Random& random, std::int64_t count, Weights kind) {
  std::vector<double> weights(count);
  for (double& weight : weights) {
    weight = kind == Weights::whole
                 ? random.integer(-2, 3)
                 : random.uniform(kind == Weights::both_signs ? -1 : 0.01, 1) / static_cast<double>(count);
    if (kind == Weights::with_zeros && random.integer(0, 2) == 0) weight = 0;
  }
  weights[count / 2] = kind == Weights::whole ? 1 : 1 / static_cast<double>(count);
  return weights;
}

Kernel dense_kernel(Size size, Weights kind = Weights::with_zeros) {
  Random random(size.volume());
  return {size, random_weights(random, size.volume(), kind)};
}

Kernel separable_kernel(Size size, Weights kind = Weights::with_zeros) {
  Random random(size.volume());
  const std::vector<double> column = random_weights(random, size.height, kind);
  const std::vector<double> row = random_weights(random, size.width, kind);
  return Kernel::separable(column, row, random_weights(random, size.depth, kind));
}

/// Runs of planes are of one kind, so that some sums see a single kind and some see two.
Image hard_volume(Size size, Format format, Random& random) {
  Image volume(size, format);
  int kind = random.integer(0, hard_image_kinds - 1);
  for (int z = 0; z < size.depth; ++z) {
    if (random.integer(0, 7) == 0) kind = random.integer(0, hard_image_kinds - 1);
    const Image plane = hard_image(kind, size.plane(), format, random);
    std::memcpy(volume.view().plane(z).data(), plane.view().data(), plane.view().row_bytes() * size.height);
  }
  return volume;
}

void scatter(Image& volume, std::initializer_list<double> values, Random& random) {
  const Size size = volume.size();
  for (const double value : values) {
    const int x = random.integer(0, size.width - 1);
    const int y = random.integer(0, size.height - 1);
    set_pixel(volume, x, y, value, random.integer(0, size.depth - 1));
  }
}

/// One variant with no tuner above it, which would stand in for a wrong one.
class Solving {
 public:
  Solving(const Device& device, const std::string& name, Kernel kernel, const ConvOptions& options,
          Format input, PixelType output, Size size)
      : kernel_(std::move(kernel)),
        options_(options),
        output_(output),
        built_{name, Storage::buffer, &context_of(device), nullptr} {
    for (const tuner::Variant& variant :
         conv::volume::Problem(kernel_, options, input, output, size).shader_variants(*built_.context)) {
      if (variant.name == name && std::isfinite(variant.estimate)) built_.solver = variant.build();
    }
  }
  Solving(const Device& device, const std::string& name, Kernel kernel, const ConvOptions& options = {})
      : Solving(device, name, std::move(kernel), options, grey, PixelType::f32, {9, 9, 2}) {
    REQUIRE(applies());
  }

  bool applies() const { return built_.solver != nullptr; }
  tuner::Solver& solver() const { return *built_.solver; }
  void check(const Image& input) const {
    CHECK(built_.fault(input, conv::expect(input, kernel_, options_, output_, 4e6)) == "");
  }

 private:
  Kernel kernel_;
  ConvOptions options_;
  PixelType output_;
  Built built_;
};

/// False if the variant does not take the problem that was drawn.
bool check_random_problem(const std::string& variant, Random& random) {
  const auto is = [&](const char* part) { return variant.find(part) != std::string::npos; };
  const int longest = is("direct") || is("strip") || is("march") ? 5 : 19;
  Size taps{random.integer(1, longest), random.integer(2, longest), random.integer(2, std::min(longest, 11))};
  if (is("pile")) taps = {1, 1, random.integer(2, 2 * longest)};
  const auto kind = static_cast<Weights>(random.integer(0, 3));
  const Kernel kernel = is("separable") ? separable_kernel(taps, kind) : dense_kernel(taps, kind);

  Format format{static_cast<PixelType>(random.integer(0, 6)), random.integer(1, 4)};
  if (random.integer(0, 2) == 0) format.type = PixelType::f32;
  const PixelType output =
      random.integer(0, 1) == 0 ? format.type : static_cast<PixelType>(random.integer(0, 6));
  ConvOptions options;
  options.border = {static_cast<BorderMode>(random.integer(0, 4)), random.uniform(0, 99)};
  options.shape = static_cast<Shape>(random.integer(0, 2));
  options.correlate = random.integer(0, 1) == 0;
  if (random.integer(0, 1) == 0) options.anchor_plane = random.integer(0, taps.depth - 1);
  if (random.integer(0, 2) == 0)
    options.scale = random.uniform(-2, 2), options.offset = random.uniform(-9, 9);
  const Size least = options.shape == Shape::valid ? taps : Size{1, 1};
  const Size size{least.width + random.integer(0, 150), least.height + random.integer(0, 20),
                  least.depth + random.integer(0, 20)};
  INFO(fmt::format("{} kernel of kind {} on {} of {} to {}, {} {}", to_string(taps), static_cast<int>(kind),
                   to_string(size), to_string(format), to_string(output), to_string(options.border),
                   to_string(options.shape)));

  const Solving solving(gl_device(), variant, kernel, options, format, output, size);
  if (!solving.applies()) return false;
  Image noise = full_range_noise(size, format, 3);
  scatter(noise, {NAN, INFINITY, -INFINITY}, random);
  solving.check(noise);
  solving.check(hard_volume(size, format, random));
  return true;
}

std::set<std::string> variants_that_apply() {
  std::set<std::string> names;
  for (const Kernel& kernel : {separable_kernel({3, 3, 3}), dense_kernel({1, 1, 3})}) {
    const conv::volume::Problem problem(kernel, {}, grey, PixelType::f32, {9, 9, 9});
    for (const tuner::Variant& variant : problem.shader_variants(context_of(gl_device()))) {
      if (std::isfinite(variant.estimate)) names.insert(variant.name);
    }
  }
  return names;
}

std::string first_family(const Device& device, const Kernel& kernel) {
  const conv::volume::Problem problem(kernel, {}, grey, PixelType::f32, {512, 512, 100});
  return std::string(tuner::family_of(first_choice(problem, context_of(device)).name));
}

}  // namespace

TEST_CASE("every shader variant for volumes matches the reference on seeded random problems") {
  Random random(rounds());
  const std::set<std::string> variants = variants_that_apply();
  CHECK(variants.size() > 30);
  std::set<std::string_view> families;
  for (const std::string& variant : variants) {
    // A family's members differ only in their constants, and each takes a while to compile.
    if (!families.insert(tuner::family_of(variant)).second && rounds() == 1) continue;
    CAPTURE(variant);
    int solved = 0;
    for (int tries = 0; solved < std::max(rounds() - 1, 1) && tries < 40 * rounds(); ++tries)
      solved += check_random_problem(variant, random) ? 1 : 0;
    CHECK(solved > 0);
  }
}

TEST_CASE("FFT shaders keep bright voxels, NaN and Inf local in volumes") {
  constexpr Size size{141, 131, 21};
  Random random(rounds());
  for (const std::string variant : {transforms, fine_transforms}) {
    CAPTURE(variant);
    const Solving solving(gl_device(), variant, dense_kernel({7, 5, 6}));
    for (const double level : {0.0, 1e-36, 0.7, 3e38}) solving.check(flat_image({31, 9, 7}, grey, level));
    for (const double level : {0.0, 1e-3}) {
      Image beads = flat_image(size, grey, level);
      scatter(beads, {7, 1e3, 1e3, 1e9, 1e20, 3e38}, random);
      solving.check(beads);
    }
    Image volume = hard_volume(size, grey, random);
    scatter(volume, {NAN, INFINITY, -INFINITY}, random);
    solving.check(volume);
  }
}

TEST_CASE("FFT shaders take taps that are deeper than the volume, under every border") {
  Random random(rounds());
  Image volume = hard_volume({23, 9, 3}, grey, random);
  set_pixel(volume, 2, 2, NAN, 0);
  set_pixel(volume, 20, 7, INFINITY, 2);
  for (const Border border : {Border{BorderMode::replicate},
                              {BorderMode::constant, 3},
                              {BorderMode::constant, NAN},
                              {BorderMode::symmetric}}) {
    CAPTURE(to_string(border));
    Solving(gl_device(), fine_transforms, dense_kernel({5, 3, 14}), {.border = border, .shape = Shape::full})
        .check(volume);
  }
}

TEST_CASE("long sums across planes are cut into slices and dispatches") {
  const Device device = capped_gl_device("work=2e7");
  const ConvOptions options{.border = {BorderMode::symmetric}};
  Random random(1);
  Image input = full_range_noise({37, 5, 4}, grey, 1);
  const Image flat = flat_image(input.size(), grey, 0.7);
  scatter(input, {NAN}, random);
  const auto check = [&](const std::string& variant, const Kernel& kernel) {
    CAPTURE(variant);
    const Solving solving(device, variant, kernel, options);
    solving.check(input);
    solving.check(flat);
  };
  check("compute/rows:8x1", dense_kernel({35, 33, 44}));
  check("compute/direct:4x1x16", dense_kernel({7, 7, 6}));
  check("compute/pile-column:4x4", dense_kernel({1, 1, 700}));
}

TEST_CASE("shaders compute a run of a volume's planes, on the device too") {
  const Image input = full_range_noise({45, 19, 23}, grey, 1);
  const Kernel kernel = separable_kernel({3, 4, 6}, Weights::positive);
  const ConvOptions options{.border = {BorderMode::wrap}};
  for (const std::string variant : {"compute/separable-march:4x1x16", "compute/separable-passes:4x1+4x1"}) {
    CAPTURE(variant);
    Pipeline pipeline(gl_device(), {.variants = variant});
    pipeline.convolve(kernel, options);
    const Image whole = pipeline(gl_device().upload(input)).download();
    check_against_reference(whole, input, kernel, options);
    const std::array layouts = {Layout{input.size(), grey}};
    for (const auto& [first, count] : {std::pair{0, 1}, {9, 5}, {20, 3}}) {
      const Rect region = Rect::all_of(input.size()).in_planes(first, count);
      std::vector<ImageView> needed;
      for (const Need& need : pipeline.needs(region, layouts))
        needed.push_back(input.view().region(need.rect));
      Image part(region.size(), grey);
      pipeline.run_region(region, layouts, needed, std::array{part.view()});
      CHECK(conv::expect(input, kernel, options, grey.type, 4e6, {}, conv::Planes{first, count})
                .check(part)
                .fault == "");
    }
  }
}

TEST_CASE("a volume beyond a device's buffers goes through its shaders in slabs") {
  const Device device = capped_gl_device("buffer=1.5e6");
  const Image input = full_range_noise({90, 61, 150}, {PixelType::u16}, 1);
  const Kernel kernel = separable_kernel({3, 3, 5}, Weights::positive);
  for (const std::string variant : {"compute/separable-strip:4x16", transforms}) {
    CAPTURE(variant);
    Pipeline pipeline(device, {.variants = variant});
    check_against_reference(pipeline.convolve(kernel)(input), input, kernel, {});
  }
  // This one fits, but its unfinished sums do not.
  Solving(device, "compute/separable-strip:4x16", kernel, {}, input.format(), PixelType::u16, {90, 61, 90})
      .check(full_range_noise({90, 61, 90}, input.format(), 1));
}

TEST_CASE("a thousand small planes take two dispatches, and no wait") {
  const Device device = simulated_gpu(1);
  const Image input = full_range_noise({20, 9, 1000}, grey, 1);
  const Solving solving(device, "compute/separable-strip:4x16",
                        separable_kernel({3, 3, 9}, Weights::positive));
  solving.check(input);
  std::array stores = {gl::Store(&context_of(device)), gl::Store(&context_of(device))};
  const Surface from = stores[0].shape(Storage::buffer, input.size(), grey);
  const Surface to = stores[1].shape(Storage::buffer, input.size(), grey);
  FaultyDriver driver(device);
  solving.solver().run({&from, 1}, {&to, 1});
  const FaultyDriver::Calls calls = driver.calls();
  CHECK(calls.launches == 2);
  CHECK(calls.waits == 0);
}

TEST_CASE("the first choice for a volume follows the kernel") {
  for (const Device& device : {gl_device(), simulated_gpu(1)}) {
    CHECK(first_family(device, dense_kernel({3, 3, 3})) == "compute/direct");
    CHECK(first_family(device, separable_kernel({17, 17, 17}, Weights::positive))
              .starts_with("compute/separable-"));
    CHECK(first_family(device, dense_kernel({1, 1, 101})).starts_with("compute/pile-"));
    CHECK(first_family(device, dense_kernel({27, 27, 15})) == "compute/fft-fine");
    CHECK(first_family(device, dense_kernel({64, 64, 64})) == "compute/fft-fine");
  }
}

}  // namespace glconv::test
