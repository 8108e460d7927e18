#include <algorithm>
#include <cmath>

#include <doctest/doctest.h>

#include "cpu/targets.hpp"

#include <hwy/targets.h>

#include "glconv/kernels.hpp"
#include "ops/conv/bank/cpu_variants.hpp"
#include "ops/conv/bank/problem.hpp"
#include "ops/conv/bank/shader_variants.hpp"
#include "ops/probe_images.hpp"
#include "ops/problems.hpp"
#include "support/devices.hpp"
#include "support/hard_data.hpp"
#include "support/rounds.hpp"
#include "tune/tuner.hpp"

namespace glconv::conv {
namespace {

struct Bank {
  Image input;
  std::vector<Kernel> kernels;
  ConvOptions options = {};
  PixelType output = PixelType::f32;

  std::unique_ptr<tuner::Problem> problem() const {
    return make_bank_problem(kernels, options, input.format(), output, input.size());
  }

  std::vector<SpecPtr> specs() const {
    std::vector<SpecPtr> all;
    all.reserve(kernels.size());
    for (const Kernel& kernel : kernels)
      all.push_back(std::make_shared<Spec>(make_spec(kernel, options, input.format(), output)));
    return all;
  }

  tuner::Probe probe(double most_products = 2e6) const {
    tuner::Probe made{"the bank", {}, expect_bank(input, kernels, options, output, most_products)};
    made.inputs.emplace_back(input.view());
    return made;
  }

  void check_on_cpu(double most_products = 2e6) const {
    const tuner::Probe answers = probe(most_products);
    for (const tuner::Variant& variant : problem()->cpu_variants()) {
      const auto solver = variant.build();
      INFO(variant.name, ": ", solver->identity());
      CHECK(tuner::ProbeOperands(nullptr, Storage::host, answers).validate(*solver).fault == "");
    }
  }
};

std::vector<Kernel> gabors(std::initializer_list<double> sigmas, int angles) {
  std::vector<Kernel> all;
  for (const double sigma : sigmas) {
    for (int i = 0; i < angles; ++i)
      all.push_back(
          kernels::gabor({sigma, 2 * sigma, 180.0 * i / angles, 90.0 * (i % 2), i % 3 == 0 ? 0.7 : 1}));
  }
  return all;
}

Border any_border(Random& random) {
  const std::array<Border, 6> borders = {{{BorderMode::replicate},
                                          {BorderMode::wrap},
                                          {BorderMode::symmetric},
                                          {BorderMode::reflect101},
                                          Border::zero(),
                                          {BorderMode::constant, 7}}};
  return borders[random.integer(0, 5)];
}

void spoil(Image& image, Random& random) {
  for (const double value : {NAN, INFINITY, -INFINITY})
    image.set(random.integer(0, image.width() - 1), random.integer(0, image.height() - 1), 0, value);
}

TEST_CASE("a bank keeps the accuracy rule on hard data, with kernels of mixed sizes and kinds") {
  Random random(test::rounds());
  for (int round = 0; round < 2 * test::hard_image_kinds * test::rounds(); ++round) {
    const PixelType type = round % 5 == 4 ? PixelType::f64 : PixelType::f32;
    const Size size{random.integer(40, 200), random.integer(40, 150)};
    Bank bank{test::hard_image(round % test::hard_image_kinds, size, {type, round % 4 == 3 ? 2 : 1}, random),
              gabors({1.5, 2}, 2),
              {.border = any_border(random)},
              type};
    for (int kind = 0; kind < test::hard_kernel_kinds; ++kind)
      bank.kernels.push_back(test::hard_kernel(kind, random.integer(5, 12), random));
    if (round % 3 == 0) spoil(bank.input, random);
    INFO("round ", round);
    bank.check_on_cpu();
  }
}

TEST_CASE("a bank takes every type, colour mode and option") {
  constexpr std::array types = {PixelType::u8,  PixelType::u16, PixelType::i16,
                                PixelType::i32, PixelType::f16, PixelType::f32};
  constexpr std::array colors = {ColorMode::automatic, ColorMode::each, ColorMode::luma, ColorMode::first,
                                 ColorMode::weighted};
  Random random(test::rounds());
  for (int round = 0; round < 30; ++round) {
    const Format format{types[round % 6], 4, round % 7 != 0 || colors[round % 5] == ColorMode::luma};
    Bank bank{full_range_noise({random.integer(1, 90), random.integer(1, 60)}, format, round),
              {kernels::gaussian(2), kernels::random({12, 7}), kernels::random({4, 15}), kernels::dog(1),
               Kernel({3, 2}, std::vector(6, 0.0))},
              {.border = any_border(random), .color = colors[round % 5]},
              round % 4 == 0 ? PixelType::f32 : format.type};
    bank.options.correlate = round % 2 == 1;
    if (round % 3 == 1) bank.options.anchor = glm::ivec2(2, 1);
    if (round % 4 == 2) bank.options.scale = 0.5, bank.options.offset = 3;
    INFO("round ", round);
    bank.check_on_cpu(4e5);
  }
}

TEST_CASE("a bank is right with every instruction set") {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const PixelType type : {PixelType::f32, PixelType::f64})
      Bank{full_range_noise({90, 70}, {type, 3}, 1), gabors({1.5}, 3), {}, type}.check_on_cpu(4e5);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("a bank mixes even, odd and other kernels, with every instruction set") {
  Random random(test::rounds());
  const kernels::GaborPair pair = kernels::gabor_pair({2, 5, 30});
  std::vector<double> nearly_odd = pair.imaginary.weights();
  nearly_odd[nearly_odd.size() / 2] = 0.01;
  const std::vector<Kernel> mixed = {
      pair.real,        kernels::random({9, 9}), pair.imaginary,
      kernels::sobel(), kernels::box({6, 6}),    Kernel(pair.imaginary.size(), nearly_odd)};
  int round = 0;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const PixelType type : {PixelType::f32, PixelType::f64}) {
      Bank bank{full_range_noise({110, 70}, {type, 1 + ++round % 3}, 1),
                mixed,
                {.border = any_border(random)},
                type};
      if (round % 3 == 0) bank.options.anchor = glm::ivec2(2, 1);
      bank.check_on_cpu();
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("a bank whose outputs exceed the caches is right, with rows that start anywhere and patches") {
  Random random(test::rounds());
  Bank bank{full_range_noise({701, 503}, {PixelType::f32, 3}, 1), gabors({2}, 8)};
  bank.input.set(300, 200, 1, 1e20);
  spoil(bank.input, random);
  bank.check_on_cpu(2e7);
}

TEST_CASE("a bank's faint pixels are not proven by the bright ones elsewhere") {
  for (const double faint : {0.2, 0.03, 1e-3, 1e-6, 0.0}) {
    Bank bank{flat_image({70, 50}, {PixelType::f32}, 0.9), gabors({1}, 4)};
    for (int y = 20; y < 33; ++y) {
      for (int x = 30; x < 43; ++x) bank.input.set(x, y, 0, faint);
    }
    bank.check_on_cpu(3e6);
  }
}

TEST_CASE("a bank is right without room for its spectra, over several batches of tiles") {
  const Bank bank{full_range_noise({1500, 1100}, {PixelType::f32, 2}, 1), gabors({2}, 3)};
  const auto solver = cpu_bank_variants(bank.specs(), bank.input.size(), 0).back().build();
  CHECK(tuner::ProbeOperands(nullptr, Storage::host, bank.probe()).validate(*solver).fault == "");
}

TEST_CASE("a bank groups kernels of like size, and leaves alone those that are quicker so") {
  const Bank bank{
      Image({8, 8}, {PixelType::f32}),
      {kernels::disk(10), kernels::disk(100), kernels::box({3, 3}), kernels::disk(11), kernels::disk(99)}};
  const Grouping grouping = group_kernels(
      bank.specs(), [](const Spec& frame, int kernels) { return (1.0 + kernels) * frame.taps.width(); },
      [](int index) { return index == 2 ? 1.0 : 1e9; });
  REQUIRE(grouping.groups.size() == 2);
  CHECK(grouping.groups[0].members == std::vector{1, 4});
  CHECK(grouping.groups[1].members == std::vector{3, 0});
  CHECK(grouping.groups[1].frame.taps.size() == Size{23, 23});
  CHECK(grouping.loners == std::vector{2});
}

TEST_CASE("one validation serves all banks of the same shapes") {
  const auto plan = [](double wavelength) {
    std::vector<Kernel> bank;
    for (const double angle : {10, 50, 70}) bank.push_back(kernels::gabor({3, wavelength, angle, 0, 0.5}));
    return tuner::Search(*make_bank_problem(bank, {}, {PixelType::f32}, PixelType::f32, {200, 100}), nullptr,
                         {})
        .plan();
  };
  CHECK(plan(5).variant.starts_with("cpu/bank"));
  CHECK(plan(5).record == plan(9).record);
}

TEST_CASE("a bank's shaders share their forward passes on hard data") {
  gl::Context& context = test::context_of(test::gl_device());
  Random random(test::rounds());
  Bank bank{Image({260, 230}, {PixelType::f32}), gabors({2}, 2), {.border = {BorderMode::symmetric}}};
  for (int kind = 0; kind < test::hard_kernel_kinds; ++kind)
    bank.kernels.push_back(test::hard_kernel(kind, 12, random));
  // Room for some of the spectra.
  const tuner::Variant variant = shader_bank_variants(context, bank.specs(), bank.input.size(), 2 << 20)[1];
  const auto solver = variant.build();
  for (int kind = 0; kind < test::hard_image_kinds; ++kind) {
    bank.input =
        test::hard_image(kind, kind == 0 ? Size{900, 500} : Size{150, 120}, {PixelType::f32}, random);
    if (kind % 3 == 0) spoil(bank.input, random);
    // More than a list of outliers holds.
    for (int i = 0; kind % 6 == 0 && i < 400; ++i) bank.input.set(20 + i % 100, 30 + i / 100, 0, NAN);
    INFO("kind ", kind);
    CHECK(tuner::ProbeOperands(&context, variant.storage, bank.probe()).validate(*solver).fault == "");
  }
}

TEST_CASE("a bank is planned in shaders for colour, and without compute shaders") {
  const auto check = [](const Device& device, const Bank& bank, const std::string& wanted,
                        const std::string& variants) {
    gl::Context& context = test::context_of(device);
    const tuner::Plan plan =
        tuner::make_plan(device.state(), &context, *bank.problem(), {.variants = variants});
    CHECK(plan.variant == wanted);
    CHECK(tuner::ProbeOperands(&context, plan.storage, bank.probe()).validate(*plan.solver).fault == "");
  };
  Bank bank{full_range_noise({150, 70}, {PixelType::u8, 3}, 1),
            {kernels::gaussian(1), kernels::random({4, 3}, 1), kernels::random({4, 3}, 2)},
            {},
            PixelType::u8};
  bank.options.anchor = glm::ivec2(3, 0);
  bank.options.scale = 0.75;
  check(test::capped_gl_device("version=3.3"), bank, "fragment/bank", "");
  check(test::gl_device(), bank, "compute/bank", "compute/bank");
  check(test::gl_device(), bank, "compute/bank-fft", "compute/bank-fft");
}

TEST_CASE("a bank refuses no kernels, and shapes but same") {
  const auto make = [](const std::vector<Kernel>& bank, const ConvOptions& options) {
    return make_bank_problem(bank, options, {PixelType::f32}, PixelType::f32, {9, 9});
  };
  CHECK_THROWS_AS(make({}, {}), InvalidArgument);
  CHECK_THROWS_AS(make({kernels::sobel()}, {.shape = Shape::full}), InvalidArgument);
  ConvOptions normalized;
  normalized.normalize = true;
  CHECK_THROWS_AS(make({kernels::disk(2), kernels::sobel()}, normalized), InvalidArgument);
}

}  // namespace
}  // namespace glconv::conv
