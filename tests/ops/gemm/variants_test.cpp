#include <doctest/doctest.h>

#include <cmath>
#include <set>

#include "cpu/targets.hpp"
#include "gl/transfer.hpp"
#include "ops/gemm/matrices.hpp"
#include "ops/gemm/problem.hpp"
#include "support/devices.hpp"
#include "tune/device_state.hpp"
#include "tune/probe_operands.hpp"

// It comes after cpu/targets.hpp, which chooses the instruction sets.
#include <hwy/highway.h>

namespace glconv::test {
namespace {

GemmShape random_shape(Random& random) {
  const auto up_to = [&](double most) {
    return static_cast<int>(std::exp(random.uniform(0, std::log(most + 1))));
  };
  return {up_to(100), up_to(100), up_to(1200)};
}

/// Runs a solver without validating it first, which would take longer than the test. D is C where it can be.
Image solve(const tuner::Variant& variant, gl::Context* context, tuner::Solver& solver,
            const Operands& operands) {
  std::array<gl::Store, 4> stores = {gl::Store(context), gl::Store(context), gl::Store(context),
                                     gl::Store(context)};
  std::vector<Surface> inputs;
  for (const Image* matrix : {&operands.a, &operands.b, &operands.c}) {
    inputs.push_back(stores[inputs.size()].shape(variant.storage, matrix->size(), matrix->format()));
    gl::copy(context, matrix->view(), inputs.back());
  }
  Image d(transposed_if(operands.options.transpose_c, operands.c.size()), operands.c.format());
  const Surface output =
      operands.options.transpose_c ? stores[3].shape(variant.storage, d.size(), d.format()) : inputs[2];
  static_cast<matmul::Solver&>(solver).set_scalars({operands.options.alpha, operands.options.beta});
  solver.run(inputs, {&output, 1});
  gl::copy(context, output, d.view());
  return d;
}

/// The variants of one type and transposition, on the context or, if it is null, on the CPU.
class Variants {
 public:
  Variants(gl::Context* context, const char* type, int transposes)
      : context_(context), format_(parse_matrix_type(type)), transposes_(transposes) {
    const GemmOptions options = random_options(transposes, format_, random_);
    const matmul::Problem problem(
        {format_, options.transpose_a, options.transpose_b, options.transpose_c, true}, {64, 64, 64});
    all_ = context != nullptr ? problem.shader_variants(*context) : problem.cpu_variants();
  }

  /// Checks the variants whose names start like this on random shapes, and then exactly on the given ones.
  void check(std::string_view start, int random_shapes, std::initializer_list<GemmShape> shapes = {}) {
    std::vector<std::pair<const tuner::Variant*, std::unique_ptr<tuner::Solver>>> chosen;
    for (const tuner::Variant& variant : all_) {
      if (variant.name.starts_with(start)) chosen.emplace_back(&variant, variant.build());
    }
    REQUIRE_MESSAGE(!chosen.empty(), start);
    const auto check_shape = [&](GemmShape shape, bool whole) {
      const Operands operands(shape, format_, random_options(transposes_, format_, random_, whole), random_,
                              whole);
      const tuner::Expectation expected = operands.expect(whole);
      for (const auto& built : chosen) {
        const tuner::Variant* variant = built.first;
        const std::string fault = expected.check(solve(*variant, context_, *built.second, operands)).fault;
        CHECK_MESSAGE(fault.empty(), variant->name, " ", matrix_type_name(format_), ", transposes ",
                      transposes_, ", ", shape.m, "x", shape.n, "x", shape.k, ": ", fault);
      }
    };
    for (int i = 0; i < random_shapes; ++i) check_shape(random_shape(random_), false);
    for (const GemmShape shape : shapes) check_shape(shape, true);
  }

 private:
  gl::Context* context_;
  Format format_;
  int transposes_;
  Random random_{(format_.pixel_bytes() * 10 + format_.channels) * 10 + transposes_};
  std::vector<tuner::Variant> all_;
};

gl::Context* gl_context() { return gl_device().state().context(); }

}  // namespace

TEST_CASE("every CPU product is right in every type and transposition") {
  for (const char* type : matrix_types) {
    for (int transposes = 0; transposes < 8; ++transposes)
      Variants(nullptr, type, transposes).check("cpu/", 6, {{2, 4, 3}, {1, 1, 1}, {790, 3, 9}, {3, 2100, 9}});
  }
}

TEST_CASE("every CPU product is right on every instruction set") {
  int transposes = 0;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    CAPTURE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    for (const char* type : matrix_types)
      Variants(nullptr, type, transposes++ % 7).check("cpu/", 2, {{13, 87, 41}});
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("every CPU product is exact across threads, and at a K of 100,000") {
  int transposes = 0;
  for (const char* type : matrix_types) {
    Variants(nullptr, type, transposes).check("cpu/", 0, {{3, 2, 100000}, {131, 150, 70}});
    transposes = (transposes + 5) % 8;
  }
}

TEST_CASE("product shaders are right in every type and transposition") {
  for (const char* type : matrix_types) {
    for (int transposes = 0; transposes < 8; ++transposes) {
      // Compiling takes most of the time. This way each family still meets both layouts of A and of B.
      const bool tiled = ((transposes >> 1) ^ transposes) % 2 == 0;
      Variants(gl_context(), type, transposes)
          .check(tiled ? "compute/split-tile:16x32x" : "compute/split-direct:32x32", 5, {{2, 4, 3}});
    }
  }
}

TEST_CASE("large, tall and flat tiles are right") {
  Variants(gl_context(), "f32", 0).check("compute/tile:128x128x8-8x8", 0, {{131, 261, 21}});
  Variants(gl_context(), "f32", 2).check("compute/tile:128x4x", 0, {{131, 5, 41}});
  Variants(gl_context(), "c64", 1).check("compute/tile:16x128x", 0, {{19, 131, 21}});
}

TEST_CASE("product shaders are exact beyond llvmpipe's loop limit") {
  for (const char* start : {"compute/direct:32x32", "compute/split-direct:32x32", "compute/tile:16x32x",
                            "compute/split-tile:16x32x"}) {
    const int transposes = std::string_view(start).ends_with('x') ? 3 : 2;
    Variants(gl_context(), "f32", transposes).check(start, 0, {{3, 2, 100000}});
  }
  // More than one round of slices.
  Variants(gl_context(), "f32", 2).check("compute/split-direct:32x32", 0, {{1, 1, 2200000}});
}

TEST_CASE("a product that is cut into many dispatches is exact") {
  const Device device = capped_gl_device("work=100");
  Variants(device.state().context(), "f32", 7)
      .check("compute/split-tile:16x32x", 0, {{37, 70, 200}, {37, 70, 9}});
}

TEST_CASE("the probes catch a product that loses a few of 100,000 terms") {
  const matmul::Spec spec{parse_matrix_type("f32")};
  const matmul::Problem problem(spec, {4, 4, 100000});
  struct Forgetful : tuner::Solver {
    void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
      const int k = std::min(inputs[0].size().width, 99990);
      const std::array fewer = {inputs[0].region({0, 0, k, inputs[0].size().height}),
                                inputs[1].region({0, 0, inputs[1].size().width, k})};
      right->run(fewer, outputs);
    }
    std::string identity() const override { return "forgetful"; }
    std::unique_ptr<tuner::Solver> right;
  } solver;
  solver.right = problem.cpu_variants().front().build();
  std::set<std::string> caught_by;
  for (const tuner::Probe& probe : problem.probes()) {
    if (!tuner::ProbeOperands(nullptr, Storage::host, probe).validate(solver).passed())
      caught_by.insert(probe.name);
  }
  CHECK(caught_by == std::set<std::string>{"small integers"});
}

}  // namespace glconv::test
