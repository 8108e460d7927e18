#include "glconv/gemm.hpp"

#include <utility>

#include "api/default_device.hpp"
#include "api/device_image.hpp"
#include "graph/executor.hpp"
#include "ops/gemm/operation.hpp"
#include "ops/gemm/problem.hpp"

namespace glconv {
namespace {

/// A matrix, and whether its transpose is meant.
struct Operand {
  Surface surface;
  bool transposed = false;

  /// The same matrix, described as the transpose of its transpose.
  Operand turned() const {
    const MutableView& view = surface.host();
    const Strides strides = view.strides();
    return {MutableView(view.data(), transposed_if(true, view.size()), view.format(),
                        {strides.pixel, strides.row, strides.channel}),
            !transposed};
  }

  bool lies_by_columns() const {
    return surface.storage() == Storage::host && !surface.host().has_packed_rows() &&
           turned().surface.host().has_packed_rows();
  }

  /// Read by rows, column-major matrices need no gathering, and a column vector no padding for each value.
  Operand by_rows() const {
    const bool vector = surface.storage() == Storage::host && surface.size().width == 1;
    return lies_by_columns() || (vector && turned().surface.host().has_packed_rows()) ? turned() : *this;
  }
};

Size result_size(const MatrixInfo& a, const MatrixInfo& b, const GemmOptions& options) {
  const GemmShape shape = checked_shape(a, b, {}, {}, options);
  return {shape.n, shape.m};
}

}  // namespace

class Gemm::State {
 public:
  State(Device device, PlanOptions options) : executor_(std::move(device), std::move(options)) {}

  graph::Executor& executor() { return executor_; }

  void run(const Surface& a, const Surface& b, const std::optional<Surface>& c, const Surface& d,
           const GemmOptions& options) {
    checked_shape(info_of(a), info_of(b), info_of(c), info_of(d), options);
    const bool has_c = c && options.beta != 0.0;
    std::array<Operand, 3> operands = {
        {{a, options.transpose_a}, {b, options.transpose_b}, {has_c ? *c : d, has_c && options.transpose_c}}};
    Operand result{d};
    if (result.lies_by_columns()) {
      // The transpose of a product is the product of the transposes, in the other order.
      result = result.turned();
      std::swap(operands[0], operands[1]);
      for (Operand& operand : operands) operand.transposed = !operand.transposed;
    }
    for (Operand& factor : std::span(operands).first(2)) factor = factor.by_rows();
    if (operands[2].lies_by_columns()) operands[2] = operands[2].turned();
    solve(
        {a.format(), operands[0].transposed, operands[1].transposed, has_c && operands[2].transposed, has_c},
        {options.alpha, options.beta}, {operands[0].surface, operands[1].surface, operands[2].surface},
        result.surface);
  }

 private:
  void solve(const matmul::Spec& spec, const matmul::Scalars& scalars, const std::array<Surface, 3>& inputs,
             const Surface& d) {
    const GemmShape shape = spec.shape_of(inputs, d);
    const graph::Job::Key key = {matmul::length_class(shape.m),
                                 matmul::length_class(shape.n),
                                 shape.k,
                                 spec.transpose_a,
                                 spec.transpose_b,
                                 spec.transpose_c};
    executor_.run([&] { return matmul::product(spec); }, key, std::span(inputs).first(spec.has_c ? 3 : 2),
                  {&d, 1}, matmul::numbers_for(scalars));
  }

  graph::Executor executor_;
};

Gemm::Gemm(Device device, PlanOptions options)
    : state_(std::make_unique<State>(std::move(device), std::move(options))) {}
Gemm::Gemm(Gemm&& other) noexcept = default;
Gemm& Gemm::operator=(Gemm&& other) noexcept = default;
Gemm::~Gemm() = default;

Gemm& Gemm::verify(bool on) {
  state_->executor().verify(on);
  return *this;
}

Image Gemm::operator()(ImageView a, ImageView b, const std::optional<ImageView>& c,
                       const GemmOptions& options) {
  Image d = Image::uninitialized(result_size(info_of(a), info_of(b), options), a.format());
  (*this)(a, b, c, d, options);
  return d;
}

void Gemm::operator()(ImageView a, ImageView b, const std::optional<ImageView>& c, MutableView d,
                      const GemmOptions& options) {
  state_->run(a, b, c, d, options);
}

DeviceImage Gemm::operator()(const DeviceImage& a, const DeviceImage& b, const std::optional<DeviceImage>& c,
                             const GemmOptions& options) {
  DeviceImage d(std::make_shared<detail::DeviceImageState>(
      state_->executor().device(), result_size(info_of(a), info_of(b), options), a.format()));
  (*this)(a, b, c, d, options);
  return d;
}

void Gemm::operator()(const DeviceImage& a, const DeviceImage& b, const std::optional<DeviceImage>& c,
                      const DeviceImage& d, const GemmOptions& options) {
  const auto surface = [&](const DeviceImage& image) {
    return detail::surface_on(state_->executor().device(), image);
  };
  state_->run(surface(a), surface(b), c ? std::optional(surface(*c)) : std::nullopt, surface(d), options);
}

const StepReport& Gemm::last_run() const { return state_->executor().first_report(); }

Image gemm(ImageView a, ImageView b, const std::optional<ImageView>& c, const GemmOptions& options) {
  Image d;
  with_default<Gemm>(bytes_in(a) + bytes_in(b), [&](Gemm& product) { d = product(a, b, c, options); });
  return d;
}

TuneReport tune_gemm(const Device& device, GemmShape shape, Format format, const GemmOptions& options,
                     const PlanOptions& plan) {
  checked_shape({{shape.k, shape.m}, format}, {{shape.n, shape.k}, format}, {}, {}, {});
  // Gemm reads a host matrix of one column as the transpose of a row.
  const bool transpose_a = options.transpose_a ? shape.m > 1 : shape.k == 1;
  const bool transpose_b = options.transpose_b ? shape.k > 1 : shape.n == 1;
  return tuner::tune(device.state(), matmul::Problem({format, transpose_a, transpose_b}, shape), plan);
}

}  // namespace glconv
