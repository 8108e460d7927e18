#include <doctest/doctest.h>

#include <cmath>

#include "ops/gemm/matrices.hpp"
#include "support/devices.hpp"

namespace glconv::test {
namespace {

constexpr Format f32{PixelType::f32};

/// One small shader is enough here, and quick to compile.
void on_cpu_and_gl(const std::function<void(const Device&, Gemm&)>& check) {
  for (const Device& device : {Device("cpu"), gl_device()}) {
    CAPTURE(device.info().renderer);
    Gemm gemm(device, {.variants = device.info().limits.compute_shaders ? "compute/direct:32x32-4x4" : ""});
    check(device, gemm);
  }
}

/// The matrix in the middle of a larger one, among NaNs.
struct Framed {
  explicit Framed(ImageView matrix)
      : whole({matrix.width() + 5, matrix.height() + 3}, matrix.format()),
        inner{3, 1, matrix.width(), matrix.height()} {
    std::fill_n(whole.view().data(), whole.view().row_bytes() * whole.height(), std::byte{0xff});
    copy_pixels(matrix, view());
  }

  MutableView view() { return whole.view().region(inner); }
  void check_frame() const {
    int numbers = 0;
    for (int y = 0; y < whole.height(); ++y) {
      for (int x = 0; x < whole.width(); ++x) numbers += std::isnan(whole.at(x, y)) ? 0 : 1;
    }
    CHECK(numbers == inner.size().area());
  }

  Image whole;
  Rect inner;
};

/// The same matrix in `room`, with its columns or its rows reversed in memory, or stored by columns.
MutableView laid_out(int layout, ImageView matrix, Image& room) {
  room = Image(matrix.size(), matrix.format());
  const MutableView plain = room.view();
  const auto [row, pixel, part, plane] = plain.strides();
  const std::array views = {
      plain, MutableView(plain.data(), plain.size(), plain.format(), {pixel, pixel * plain.height(), part}),
      MutableView(plain.address(0, plain.height() - 1), plain.size(), plain.format(), {-row, pixel, part}),
      MutableView(plain.address(plain.width() - 1, 0), plain.size(), plain.format(), {row, -pixel, part})};
  copy_pixels(matrix, views[layout]);
  return views[layout];
}

}  // namespace

TEST_SUITE("core") {
  TEST_CASE("with a beta of zero, C is not read") {
    on_cpu_and_gl([](const Device&, Gemm& gemm) {
      const Image a({{1, 2}, {3, 4}}, PixelType::f32);
      const Image b({{5, 6}, {7, 8}}, PixelType::f32);
      Image c({{NAN, NAN}, {NAN, NAN}}, PixelType::f32);
      check_values(gemm(a, b, c, {.beta = 0}), {{19, 22}, {43, 50}});
      CHECK(std::isnan(gemm(a, b, c, {.beta = 1e-30}).at(0, 0)));
      gemm(a, b, c, c, {.beta = 0});
      check_values(c, {{19, 22}, {43, 50}});
    });
  }

  TEST_CASE("a product may be smaller than a workgroup") {
    on_cpu_and_gl([](const Device&, Gemm& gemm) {
      const Image a({{1, 2, 3}, {4, 5, 6}}, PixelType::f32);
      const Image b({{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}}, PixelType::f32);
      check_values(gemm(a, b, {}, {.transpose_b = true}), {{1, 2, 3, 6}, {4, 5, 6, 15}});
    });
  }

  TEST_CASE("a product of regions touches nothing around them") {
    on_cpu_and_gl([](const Device& device, Gemm& gemm) {
      Random random(1);
      const Operands operands({19, 21, 35}, f32, random_options(0, f32, random), random);
      Framed a(operands.a);
      Framed b(operands.b);
      Framed c(operands.c);
      const DeviceImage kept = device.upload(c.whole);
      gemm(a.view(), b.view(), c.view(), c.view(), operands.options);
      operands.check(c.view());
      c.check_frame();

      gemm(device.upload(a.whole).region(a.inner), device.upload(b.whole).region(b.inner),
           kept.region(c.inner), kept.region(c.inner), operands.options);
      c.whole = kept.download();
      operands.check(c.view());
      c.check_frame();
    });
  }

  TEST_CASE("bands of one device matrix may be the operands and the result") {
    on_cpu_and_gl([](const Device& device, Gemm& gemm) {
      const DeviceImage all = device.upload(Image({{9, 9}, {1, 2}, {3, 4}, {1, 1}, {9, 9}}, PixelType::f32));
      const DeviceImage other = device.upload(Image({{9, 9}, {5, 6}, {7, 8}}, PixelType::f32));
      gemm(other.region({0, 1, 2, 1}), other.region({0, 1, 2, 2}), all.region({0, 3, 2, 1}),
           all.region({0, 3, 2, 1}));
      gemm(all.region({0, 1, 2, 2}), other.region({0, 1, 2, 2}), {}, all.region({0, 0, 2, 2}));
      check_values(all.download(), {{19, 22}, {43, 50}, {3, 4}, {68, 79}, {9, 9}});
    });
  }

  TEST_CASE("the result may replace any operand") {
    on_cpu_and_gl([](const Device& device, Gemm& gemm) {
      Random random(2);
      for (int i = 0; i < 6; ++i) {
        const Operands operands({70, 70, 70}, f32, random_options(i < 3 ? 0 : 4, f32, random), random);
        std::array host = {operands.a, operands.b, operands.c};
        const std::array kept = {device.upload(host[0]), device.upload(host[1]), device.upload(host[2])};
        gemm(host[0], host[1], host[2], host[i % 3], operands.options);
        operands.check(host[i % 3]);
        gemm(kept[0], kept[1], kept[2], kept[i % 3], operands.options);
        operands.check(kept[i % 3].download());
      }
    });
  }

  TEST_CASE("a warm product builds and allocates nothing, whatever alpha and beta are") {
    on_cpu_and_gl([](const Device& device, Gemm& gemm) {
      Random random(3);
      Operands operands({20, 20, 35}, f32, {.alpha = 0}, random);
      operands.check(gemm(operands.a, operands.b, operands.c, operands.options));
      const DeviceCounters warm = device.counters();
      operands.options = random_options(0, f32, random);
      operands.check(gemm.verify()(operands.a, operands.b, operands.c, operands.options));
      CHECK(device.counters().allocations == warm.allocations);
      CHECK(device.counters().programs_built == warm.programs_built);
    });
  }
}

TEST_CASE("matrices may have any strides") {
  Gemm gemm{Device("cpu")};
  Random random(4);
  for (int i = 0; i < 120; ++i) {
    const Format format = parse_matrix_type(i % 2 == 0 ? "f32" : "c128");
    const auto length = [&] { return random.integer(0, 3) == 0 ? 1 : 5; };
    const Operands operands({length(), length() + i % 3 / 2, length()}, format,
                            random_options(random.integer(0, 7), format, random), random);
    std::array<Image, 4> rooms;
    const auto lay_out = [&](int room, ImageView matrix) {
      return laid_out(random.integer(0, 3), matrix, rooms[room]);
    };
    const MutableView c = lay_out(2, operands.c);
    const MutableView d =
        operands.options.transpose_c ? lay_out(3, Image({c.height(), c.width()}, format)) : c;
    const MutableView a = lay_out(0, operands.a);
    gemm(a, lay_out(1, operands.b), c, d, operands.options);
    operands.check(d);
  }
}

TEST_CASE("a product that the device cannot do runs on the CPU, and says why") {
  Random random(5);
  const Operands operands({40, 40, 40}, {PixelType::f64}, {}, random);
  for (const auto& [limits, reason] :
       {std::pair{"version=3.3", "GL 4.3"}, std::pair{"float64=0", "no float64"},
        std::pair{"buffer=9000", "buffers"}}) {
    const Device device = capped_gl_device(limits);
    Gemm gemm(device);
    operands.check(gemm(operands.a, operands.b, operands.c));
    CHECK(gemm.last_run().device.kind == DeviceKind::cpu);
    CHECK_MESSAGE(gemm.last_run().fallback.find(reason) != std::string::npos, gemm.last_run().fallback);
    CHECK_THROWS_AS(Gemm(device, {.variants = "compute/*"})(operands.a, operands.b), Unsupported);
  }
}

TEST_CASE("operands that make no product are refused") {
  const Image a({3, 2}, f32);
  const Image b({4, 3}, f32);
  Gemm gemm{Device("cpu")};
  CHECK_THROWS_WITH_AS(
      gemm(a, b, {}, {.transpose_b = true}),
      "A is 2x3 and B transposed is 4x3, but the first needs as many columns as the second has rows",
      InvalidArgument);
  CHECK_THROWS_WITH(gemm(a, b, a), "the product is 2x4, but C is 2x3");
  Image d({2, 4}, f32);
  CHECK_THROWS_WITH(gemm(a, b, {}, d), "the product is 2x4, but D is 4x2");
  CHECK_THROWS_WITH(gemm(a, Image({4, 3}, parse_matrix_type("c64"))),
                    "A is f32 but B is c64; the matrices must be of one type");
  CHECK_THROWS_WITH(gemm(a, b, {}, {.alpha = {1, 1}}), "alpha is complex, but the matrices are f32");
  CHECK_THROWS_WITH(gemm(a, b, {}, {.alpha = 1e60}), "alpha is outside the range of f32");
  CHECK_THROWS_WITH(gemm(Image({0, 2}, f32), b), "A is empty");
  CHECK_THROWS_AS(gemm(Image({3, 2}, {PixelType::u8}), b), InvalidArgument);
  CHECK_THROWS_AS(gemm(gl_device().upload(a), gl_device().upload(b)), InvalidArgument);
}

TEST_CASE("a product uses the plan that tuning found") {
  const Device device("cpu");
  for (const GemmShape shape : {GemmShape{9, 17, 33}, GemmShape{9, 1, 33}}) {
    const TuneReport report = tune_gemm(device, shape, f32, {.transpose_a = true});
    Random random(6);
    const Operands operands(shape, f32, {.transpose_a = true}, random);
    Gemm gemm(device);
    operands.check(gemm(operands.a, operands.b, operands.c, operands.options));
    CHECK(gemm.last_run().variant == report.best);
    CHECK(gemm.last_run().remembered);
  }
}

}  // namespace glconv::test
