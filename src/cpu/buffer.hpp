#pragma once

#include <algorithm>
#include <cstddef>

#include "core/interruption.hpp"
#include "core/numbers.hpp"
#include "cpu/scratch.hpp"
#include "glconv/image.hpp"

namespace glconv::cpu {

/// Fresh pages can take seconds, so this may be interrupted.
template <class T>
void fill_with_zeros(T* values, std::ptrdiff_t count) {
  constexpr std::ptrdiff_t between_looks = 1 << 21;
  for (std::ptrdiff_t done = 0; done < count; done += between_looks) {
    if (done > 0) stop_if_interrupted();
    std::fill_n(values + done, std::min(between_looks, count - done), T{0});
  }
}

/// One thread's scratch rows of float or double, aligned for any vector. It allocates only to grow.
template <class T>
class Buffer {
 public:
  /// New memory holds zeros. Rows lie an odd number of cache lines apart, so that they share no cache set.
  void reshape(int rows, std::ptrdiff_t values) {
    const std::ptrdiff_t before = capacity_;
    reshape_unfilled(rows, values);
    if (capacity_ == before) return;
    // It has no room until it is filled.
    const std::ptrdiff_t made = std::exchange(capacity_, 0);
    fill_with_zeros(data_, made);
    capacity_ = made;
  }

  /// For a user that writes all that it reads.
  void reshape_unfilled(int rows, std::ptrdiff_t values) {
    constexpr std::ptrdiff_t line = 64 / sizeof(T);
    pitch_ = (ceil_div(values, line) | 1) * line;
    if (rows * pitch_ > capacity_) allocate(rows * pitch_);
  }

  T* row(int index = 0) const { return data_ + index * pitch_; }
  std::ptrdiff_t pitch() const { return pitch_; }

 private:
  void allocate(std::ptrdiff_t values) {
    capacity_ = 0;
    memory_ = {};
    memory_ = Scratch(values * sizeof(T));
    data_ = reinterpret_cast<T*>(memory_.data());
    capacity_ = values;
  }

  Scratch memory_;
  T* data_ = nullptr;
  std::ptrdiff_t capacity_ = 0;
  std::ptrdiff_t pitch_ = 0;
};

}  // namespace glconv::cpu
