#include <doctest/doctest.h>

#include <cfloat>
#include <cmath>

#include <fmt/core.h>

#include "core/random.hpp"
#include "ops/conv/gl/variants.hpp"
#include "ops/probe_images.hpp"
#include "support/devices.hpp"
#include "support/rounds.hpp"
#include "tune/device_state.hpp"

namespace glconv::test {
namespace {

std::vector<double> random_weights(Random& random, std::int64_t count, bool with_zeros) {
  std::vector<double> weights(count);
  for (double& weight : weights)
    weight = with_zeros && random.integer(0, 3) == 0 ? 0 : random.uniform(-0.3, 1);
  weights[count / 2] = 1;
  return weights;
}

/// A kernel of the kind that the variant is for.
Kernel random_kernel(Random& random, const std::string& variant) {
  const auto is = [&](const char* part) { return variant.find(part) != std::string::npos; };
  const bool zeros = random.integer(0, 1) == 0;
  const int longest = is("direct") || is("strip") || is("unrolled") ? 7 : 40;
  Size size{is("column") ? 1 : random.integer(1, longest), random.integer(1, longest)};
  if (is("separable"))
    return Kernel::separable(random_weights(random, size.height, zeros),
                             random_weights(random, size.width, zeros));
  if (!is("low-rank")) return {size, random_weights(random, size.area(), zeros)};
  size = {std::max(size.width, 5), std::max(size.height, 5)};
  std::vector<double> weights(size.area());
  for (int term = 0; term < 2; ++term) {
    const Kernel product = Kernel::separable(random_weights(random, size.height, false),
                                             random_weights(random, size.width, false));
    for (std::size_t i = 0; i < weights.size(); ++i)
      weights[i] += product.at(static_cast<int>(i) % size.width, static_cast<int>(i) / size.width);
  }
  return {size, weights};
}

enum class Outcome : std::uint8_t { solved, refused, too_few_registers };

struct RandomProblem {
  RandomProblem(Random& random, const std::string& variant)
      : kernel(random_kernel(random, variant).normalized()) {
    Format format{static_cast<PixelType>(random.integer(0, 6)), random.integer(1, 4)};
    if (random.integer(0, 2) == 0) format.type = PixelType::f32;
    format.alpha = format.channels % 2 == 0 && random.integer(0, 1) == 0;
    output = random.integer(0, 1) == 0 ? format.type : static_cast<PixelType>(random.integer(0, 6));
    options.border = {static_cast<BorderMode>(random.integer(0, 4)), random.uniform(0, 99)};
    options.shape = static_cast<Shape>(random.integer(0, 2));
    options.color = static_cast<ColorMode>(random.integer(0, 5));
    options.correlate = random.integer(0, 1) == 0;
    if (random.integer(0, 1) == 0)
      options.anchor = {random.integer(0, kernel.width() - 1), random.integer(0, kernel.height() - 1)};
    if (random.integer(0, 2) == 0)
      options.scale = random.uniform(-2, 2), options.offset = random.uniform(-9, 9);
    const Size least = options.shape == Shape::valid ? kernel.size() : Size{1, 1};
    input = full_range_noise({least.width + random.integer(0, 150), least.height + random.integer(0, 70)},
                             format, 3);
    for (const double spoiler : {NAN, INFINITY, -INFINITY}) {
      input.set(random.integer(0, input.width() - 1), random.integer(0, input.height() - 1), 0, spoiler);
    }
  }

  std::string describe() const {
    return fmt::format("{} kernel on {} of {} to {}, {} {} {}", to_string(kernel.size()),
                       to_string(input.size()), to_string(input.format()), to_string(output),
                       to_string(options.border), to_string(options.shape), to_string(options.color));
  }

  /// A variant that takes it has to be right.
  Outcome check(const Device& device, const std::string& variant) const {
    try {
      const Image result =
          Pipeline(device, {.variants = variant}).convolve(kernel, options).output_type(output)(input);
      check_against_reference(result, input, kernel, options);
      return Outcome::solved;
    } catch (const InvalidArgument& error) {
      REQUIRE(std::string(error.what()).find("luma") != std::string::npos);
    } catch (const Unsupported& error) {
      const std::string reason = error.what();
      CHECK_MESSAGE(reason.find("cannot be used") != std::string::npos, reason);
      if (reason.find("it would spill") != std::string::npos) return Outcome::too_few_registers;
    }
    return Outcome::refused;
  }

  Kernel kernel;
  ConvOptions options;
  PixelType output;
  Image input;
};

}  // namespace

TEST_CASE("every shader variant matches the reference on seeded random problems" *
          doctest::test_suite("core")) {
  const int rounds = test::rounds();
  const Device& device = gl_device();
  const auto any_spec = std::make_shared<conv::Spec>(conv::make_spec({{1}}, {}, {}, PixelType::f32));
  Random random(rounds);
  for (const tuner::Variant& variant : conv::shader_variants(*device.state().context(), any_spec, {1, 1})) {
    if (variant.storage == Storage::buffer && !device.info().limits.compute_shaders) continue;
    // The longest transforms take seconds, and differ from the others only in their constants.
    if (rounds == 1 && variant.name.starts_with("compute/fft") && variant.build_estimate > 1.5) continue;
    const int wanted = variant.storage == Storage::texture ? 4 * rounds : rounds;
    int solved = 0;
    bool lacks_registers = false;
    for (int tries = 0; solved < wanted && tries < 40 * wanted; ++tries) {
      const RandomProblem problem(random, variant.name);
      INFO(variant.name, ": ", problem.describe());
      const Outcome outcome = problem.check(device, variant.name);
      solved += outcome == Outcome::solved ? 1 : 0;
      lacks_registers |= outcome == Outcome::too_few_registers;
    }
    // The largest blocks are for software rendering, which has no budget.
    CHECK_MESSAGE((solved == wanted || lacks_registers), variant.name);
  }
}

TEST_CASE("equal weights do not make neighbouring huge values overflow" * doctest::test_suite("core")) {
  Image input = full_range_noise({40, 9}, {PixelType::f32}, 1);
  for (const int y : {3, 4}) {
    for (const int x : {20, 21}) input.set(x, y, 0, -FLT_MAX);
  }
  const Kernel box = Kernel::separable(std::vector(3, 1.0 / 3), std::vector(3, 1.0 / 3));
  on_every_family([&](const Device& device, const PlanOptions& options) {
    check_against_reference(Pipeline(device, options).convolve(box)(input), input, box, {});
  });
}

TEST_CASE("a shader stays right when a driver takes its uniforms for constants" *
          doctest::test_suite("core")) {
  if (!gl_device().info().limits.compute_shaders) return;
  const Image input = full_range_noise({203, 117}, {PixelType::f32}, 1);
  const Kernel kernel = parse_kernel("dog:sigma=1.2");
  // Software rendering has shader text of its own, so Zink is also tried as what it is.
  const Limits none("", Limits::alone);
  const Device device("gl");
  for (const char* variant : {"compute/low-rank-strip:4x64", "compute/low-rank-passes:4x1+4x1"}) {
    Pipeline pipeline(device, {.variants = variant});
    pipeline.convolve(kernel);
    for (int call = 0; call < 4; ++call) check_against_reference(pipeline(input), input, kernel, {});
  }
}

TEST_CASE("the shaders for a compiler that loads early match the reference") {
  const Device device = capped_gl_device("hardware=1,speed=1,early=1");
  const Image input = full_range_noise({150, 70}, {PixelType::f32, 2}, 1);
  const Kernel kernel = parse_kernel("dog:sigma=3,size=29");
  for (const char* variant :
       {"compute/rows", "compute/tile", "compute/low-rank-tile", "compute/low-rank-passes"}) {
    CAPTURE(variant);
    check_against_reference(Pipeline(device, {.variants = variant}).convolve(kernel)(input), input, kernel,
                            {});
  }
}

TEST_CASE("long sums are cut into slices and bands" * doctest::test_suite("core")) {
  const Device device = capped_gl_device("work=2e7");
  Image input = full_range_noise({70, 21}, {PixelType::f32}, 1);
  const Kernel dense = kernels::random({261, 67}, 1);
  Random random(1);
  const Kernel pair = Kernel::separable(random_weights(random, 700, true), random_weights(random, 601, true));
  const ConvOptions options{.border = {BorderMode::symmetric}};
  for (const bool compute : {false, true}) {
    if (compute && !device.info().limits.compute_shaders) continue;
    Pipeline whole(device, {.variants = compute ? "compute/rows:8x1" : "fragment/texture"});
    check_against_reference(whole.convolve(dense, options)(input), input, dense, options);
    Pipeline passes(device,
                    {.variants = compute ? "compute/separable-passes" : "fragment/texture-separable"});
    check_against_reference(passes.convolve(pair, options)(input), input, pair, options);
  }
}

TEST_CASE("a variant beyond the device's limits is a row with the reason") {
  const auto reason = [](const Device& device, PixelType type, int side, const std::string& variant) {
    const TuneReport report = tune(device, noise_image({40, 40}, {type}), kernels::random({side, side}, 1),
                                   {}, {.variants = variant});
    REQUIRE(report.variants.size() == 1);
    CHECK(report.variants[0].status == VariantStatus::unsupported);
    CHECK(report.best.empty());
    return report.variants[0].reason;
  };
  CHECK(reason(gl_device(), PixelType::f64, 3, "fragment/uniform") ==
        "fragment shaders of GL 3.3 have no float64");
  CHECK(
      reason(gl_device(), PixelType::u8, 70, "fragment/unrolled").starts_with("4900 weights are more than"));
  CHECK(reason(capped_gl_device("version=3.3"), PixelType::u8, 3, "compute/rows:4x1") ==
        "compute shaders need GL 4.3");
  CHECK(reason(capped_gl_device("float64=0"), PixelType::i32, 3, "compute/rows:4x1") ==
        "the device has no float64");
  CHECK(reason(capped_gl_device("shared=1000"), PixelType::u8, 3, "compute/tile:32x32")
            .ends_with("the device has 1000"));
  CHECK(reason(capped_gl_device("texture=32"), PixelType::u8, 3, "fragment/texture").ends_with("end at 32"));
}

}  // namespace glconv::test
