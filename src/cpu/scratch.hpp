#pragma once

#include <cstddef>
#include <utility>

namespace glconv::cpu {

/// Memory with any contents, aligned for any vector. Some that was given up is kept for the next to ask,
/// since fresh pages cost a short job more than its arithmetic does.
class Scratch {
 public:
  struct Block {
    std::byte* data = nullptr;
    std::size_t pages = 0;
  };

  Scratch() = default;
  explicit Scratch(std::size_t bytes);
  Scratch(Scratch&& other) noexcept : block_(std::exchange(other.block_, {})) {}
  Scratch& operator=(Scratch other) noexcept {
    std::swap(block_, other.block_);
    return *this;
  }
  ~Scratch();

  std::byte* data() const { return block_.data; }

 private:
  Block block_;
};

}  // namespace glconv::cpu
