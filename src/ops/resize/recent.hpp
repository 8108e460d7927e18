#pragma once

#include <deque>

#include "ops/resize/taps.hpp"

namespace glconv::resize {

/// The tables of the last few windows along an axis. The tiles of an image share their columns and their
/// rows, and making the tables for one can take longer than resizing it.
template <class Tables>
class Recent {
 public:
  /// Where they are not kept, calls fill(tables) on new ones or on the oldest.
  template <class Fill>
  const Tables& get(const AxisWindow& window, const Fill& fill) {
    constexpr std::size_t most = 32;
    for (const auto& [key, tables] : entries_) {
      if (key == window) return tables;
    }
    auto& [key, tables] = entries_.size() < most ? entries_.emplace_back() : entries_[replaced_++ % most];
    key = {};
    fill(tables);
    key = window;
    return tables;
  }

 private:
  std::deque<std::pair<AxisWindow, Tables>> entries_;
  std::size_t replaced_ = 0;
};

}  // namespace glconv::resize
