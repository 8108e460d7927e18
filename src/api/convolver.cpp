#include "glconv/convolver.hpp"

#include <bit>
#include <tuple>

#include "api/idle_pool.hpp"

namespace glconv {
namespace {

/// Numbers are compared by their bits, since a border's value may be NaN.
bool same(const ConvOptions& a, const ConvOptions& b) {
  const auto fields = [](const ConvOptions& options) {
    const auto& [border, shape, color, correlate, anchor, normalize, scale, offset, missing, anchor_plane] =
        options;
    return std::tuple(border.mode, std::bit_cast<std::uint64_t>(border.value), shape, color, correlate,
                      anchor, normalize, scale, offset, missing, anchor_plane);
  };
  return fields(a) == fields(b);
}

struct Kept {
  Kernel kernel;
  ConvOptions options;
  std::optional<PixelType> type;
  Pipeline pipeline;
};

}  // namespace

class Convolver::State {
 public:
  State(Device device, PlanOptions plan) : device_(std::move(device)), plan_(std::move(plan)) {}

  template <class Input, class Use>
  void lend(const Input& input, const Kernel& kernel, const ConvOptions& options,
            std::optional<PixelType> type, Use use) {
    const auto fits = [&](const Kept& kept) {
      return kept.type == type && same(kept.options, options) && kept.kernel == kernel;
    };
    const auto make = [&] {
      Kept kept{kernel, options, type, Pipeline(device_, plan_)};
      kept.pipeline.convolve(kernel, options);
      if (type) kept.pipeline.output_type(*type);
      return kept;
    };
    const std::size_t weights = kernel.is_pair() ? 0 : kernel.size().volume();
    pool_.lend(bytes_in(input) + bytes_for_a_weight * weights, fits, make,
               [&](Kept& kept) { use(kept.pipeline); });
  }

 private:
  Device device_;
  PlanOptions plan_;
  IdlePool<Kept> pool_;
};

Convolver::Convolver(Device device, PlanOptions options)
    : state_(std::make_unique<State>(std::move(device), std::move(options))) {}
Convolver::Convolver(Convolver&& other) noexcept = default;
Convolver& Convolver::operator=(Convolver&& other) noexcept = default;
Convolver::~Convolver() = default;

Image Convolver::operator()(ImageView input, const Kernel& kernel, const ConvOptions& options,
                            std::optional<PixelType> type) const {
  Image output;
  state_->lend(input, kernel, options, type, [&](Pipeline& pipeline) { output = pipeline(input); });
  return output;
}

void Convolver::operator()(ImageView input, const Kernel& kernel, const ConvOptions& options,
                           MutableView output) const {
  state_->lend(input, kernel, options, {}, [&](Pipeline& pipeline) { pipeline(input, output); });
}

DeviceImage Convolver::operator()(const DeviceImage& input, const Kernel& kernel, const ConvOptions& options,
                                  std::optional<PixelType> type) const {
  DeviceImage output = input;
  state_->lend(input, kernel, options, type, [&](Pipeline& pipeline) { output = pipeline(input); });
  return output;
}

void Convolver::operator()(const DeviceImage& input, const Kernel& kernel, const ConvOptions& options,
                           const DeviceImage& output) const {
  state_->lend(input, kernel, options, {}, [&](Pipeline& pipeline) { pipeline(input, output); });
}

}  // namespace glconv
