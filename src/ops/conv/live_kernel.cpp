#include "ops/conv/live_kernel.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "ops/conv/operation.hpp"

namespace glconv {
namespace conv {
namespace {

/// The next of 1, 3, 5, 7, 9, 13, 17, 25, 33, ...
int class_side(int side, int room) {
  if (side <= room) return room;
  const auto radius = static_cast<unsigned>(side / 2);
  if (radius <= 2) return 2 * static_cast<int>(radius) + 1;
  const unsigned power = std::bit_ceil(radius);
  return 2 * static_cast<int>(radius <= power / 4 * 3 ? power / 4 * 3 : power) + 1;
}

std::vector<double> padded(std::span<const double> weights, int before, int length) {
  std::vector<double> result(length);
  std::ranges::copy(weights, result.begin() + before);
  return result;
}

Kernel padded(const Kernel& kernel, glm::ivec2 before, Size size) {
  if (kernel.is_pair()) {
    return Kernel::separable(padded(kernel.column_factor(), before.y, size.height),
                             padded(kernel.row_factor(), before.x, size.width));
  }
  std::vector<double> weights(size.area());
  for (int y = 0; y < kernel.height(); ++y) {
    for (int x = 0; x < kernel.width(); ++x) {
      weights[static_cast<std::size_t>(y + before.y) * size.width + x + before.x] = kernel.at(x, y);
    }
  }
  return {size, std::move(weights)};
}

}  // namespace

ops::OperationPtr changing_convolution(Kernel weights, ConvOptions options, Size room) {
  // Zeros around the kernel would change the size of the other shapes.
  if (options.shape == Shape::same && weights.depth() == 1) {
    const Size size{class_side(weights.width(), room.width), class_side(weights.height(), room.height)};
    glm::ivec2 before(0);
    if (options.anchor) {
      // This checks the anchor against the kernel as it was written.
      make_geometry(weights.size(), options);
    } else {
      if (std::exchange(options.correlate, false)) weights = weights.flipped();
      before = {size.width / 2 - weights.width() / 2, size.height / 2 - weights.height() / 2};
    }
    weights = padded(weights, before, size);
  }
  return operation_for(std::move(weights), options, true);
}

}  // namespace conv

void LiveKernel::State::set(Kernel kernel) {
  const std::lock_guard lock(mutex_);
  if (!kernel_ || *kernel_ != kernel) kernel_ = std::make_shared<const Kernel>(std::move(kernel));
}

std::shared_ptr<const Kernel> LiveKernel::State::kernel() const {
  const std::lock_guard lock(mutex_);
  return kernel_;
}

LiveKernel::LiveKernel(Kernel kernel, Size room) : state_(std::make_shared<State>(room)) {
  set(std::move(kernel));
}

void LiveKernel::set(Kernel kernel) { state_->set(std::move(kernel)); }

}  // namespace glconv
