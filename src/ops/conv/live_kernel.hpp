#pragma once

#include <mutex>

#include "ops/operation.hpp"

namespace glconv {

class LiveKernel::State {
 public:
  explicit State(Size room) : room_(room) {}

  Size room() const { return room_; }
  void set(Kernel kernel);
  /// Another object whenever the weights have changed.
  std::shared_ptr<const Kernel> kernel() const;

 private:
  Size room_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Kernel> kernel_;
};

namespace conv {

/// A convolution whose programs also serve other weights of its size class, or up to `room`.
ops::OperationPtr changing_convolution(Kernel weights, ConvOptions options, Size room);

}  // namespace conv
}  // namespace glconv
