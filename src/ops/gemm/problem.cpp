#include "ops/gemm/problem.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <fmt/core.h>

#include "core/random.hpp"
#include "core/values.hpp"
#include "ops/gemm/cpu/variants.hpp"
#include "ops/gemm/gl/variants.hpp"
#include "reference/gemm.hpp"

namespace glconv::matmul {
namespace {

enum class Entries : std::uint8_t { noise, integers };

/// The integers are 1 or 2, of either sign. None is zero, so every product counts; and their sums wander so
/// slowly that they are exact in float32 at any K.
Image random_matrix(Size size, Format format, Entries entries, Random& random) {
  constexpr std::array<double, 4> integers = {-2, -1, 1, 2};
  constexpr std::int64_t longest_run = 251;
  constexpr int pool_size = 4096;
  // As in noise_image(), runs from a pool stand in for fresh draws.
  Image pool = Image::uninitialized({pool_size, 1}, {format.type});
  for (int i = 0; i < pool_size; ++i)
    pool.set(i, 0, 0, entries == Entries::noise ? random.uniform(-11, 11) : integers[random.integer(0, 3)]);
  // Every value has its negative in the pool, so that long sums do not drift.
  for (int i = 0; i < pool_size / 2; ++i) pool.set(pool_size / 2 + i, 0, 0, -pool.at(i, 0));

  Image matrix = Image::uninitialized(size, format);
  const auto bytes = static_cast<std::int64_t>(size_of(format.type));
  const std::int64_t values = size.area() * format.channels;
  for (std::int64_t done = 0; done < values; done += longest_run) {
    std::copy_n(pool.view().address(random.integer(0, pool_size - longest_run), 0),
                std::min(longest_run, values - done) * bytes, matrix.view().data() + done * bytes);
  }
  return matrix;
}

std::vector<Image> random_operands(const Spec& spec, GemmShape shape, Entries entries) {
  Random random(shape.k);
  std::vector<Image> operands;
  const auto add = [&](bool transposed, Size size) {
    operands.push_back(random_matrix(transposed_if(transposed, size), spec.format, entries, random));
  };
  add(spec.transpose_a, {shape.k, shape.m});
  add(spec.transpose_b, {shape.n, shape.k});
  if (spec.has_c) add(spec.transpose_c, {shape.n, shape.m});
  return operands;
}

tuner::Probe probe(const Spec& spec, std::string name, std::vector<Image> operands, double most_products,
                   bool exact = false) {
  tuner::Probe made{std::move(name), std::move(operands), {}};
  made.outputs.push_back(expect(spec, probe_scalars(spec), made.inputs, most_products, exact));
  return made;
}

}  // namespace

int length_class(int length) { return static_cast<int>(std::bit_width(static_cast<unsigned>(length - 1))); }

reference::Product reference_for(const Spec& spec, const Scalars& scalars, std::span<const Image> inputs) {
  return {inputs[0],
          inputs[1],
          spec.has_c ? std::optional(inputs[2].view()) : std::nullopt,
          {scalars.alpha, scalars.beta, spec.transpose_a, spec.transpose_b, spec.transpose_c}};
}

tuner::Expectation expect(const Spec& spec, const Scalars& scalars, std::span<const Image> inputs,
                          double most_products, bool exact) {
  constexpr double fewest_elements = 16;
  const reference::Product product = reference_for(spec, scalars, inputs);
  const GemmShape shape = product.shape();
  const double per_element = (shape.k + 16.0) * (spec.complex() ? 4 : 1);
  const auto elements = static_cast<std::int64_t>(std::max(most_products / per_element, fewest_elements));
  return {{shape.n, shape.m}, spec.format, elements, [&](int column, int row) {
            std::vector<reference::Answer> answers = product.at(row, column);
            for (reference::Answer& answer : answers) answer.tolerance = exact ? 0 : answer.tolerance;
            return answers;
          }};
}

// C is left out, so that what tune_gemm() finds serves products with and without it.
std::string Problem::key() const {
  return fmt::format("gemm {} classes {} {} {}", describe_factors(spec_), length_class(shape_.m),
                     length_class(shape_.n), length_class(shape_.k));
}

std::vector<tuner::Variant> Problem::cpu_variants() const { return matmul::cpu_variants(spec_, shape_); }

std::vector<tuner::Variant> Problem::shader_variants(gl::Context& context) const {
  return matmul::shader_variants(context, spec_, shape_);
}

std::vector<tuner::Probe> Problem::probes() const {
  std::vector<tuner::Probe> probes;
  // More than one of the largest tiles each way, and a part of another.
  probes.push_back(probe(spec_, "noise", random_operands(spec_, {263, 531, 35}, Entries::noise), 1e5));

  // Beyond their ends, variants repeat the last values or meet padding. None of that may reach a sum.
  std::vector<Image> non_finite = random_operands(spec_, {7, 11, 301}, Entries::noise);
  non_finite[0].set(non_finite[0].width() - 1, non_finite[0].height() - 1, 0, INFINITY);
  non_finite[1].set(non_finite[1].width() - 1, non_finite[1].height() - 1, 0, -INFINITY);
  non_finite[1].set(2, 2, 0, NAN);
  probes.push_back(probe(spec_, "NaN and Inf", std::move(non_finite), 1e5));

  // The accuracy rule grows with K until it would let whole blocks of products go missing.
  const GemmShape slim{std::min(shape_.m, 13), std::min(shape_.n, 19), shape_.k};
  probes.push_back(
      probe(spec_, "small integers", random_operands(spec_, slim, Entries::integers), 2e5, true));
  return probes;
}

tuner::Probe Problem::workload() const {
  return probe(spec_, "noise", random_operands(spec_, shape_, Entries::noise), 4e6);
}

}  // namespace glconv::matmul
