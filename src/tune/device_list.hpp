#pragma once

#include <optional>

#include "gl/context.hpp"

/// Finds and opens the devices that selectors name.
namespace glconv::tuner {

struct Opened {
  /// Null for the CPU.
  std::unique_ptr<gl::Context> context;
  DeviceInfo info;
};

/// Whether a hardware GPU of this name is a card of its own, and not part of the processor.
bool is_discrete(std::string_view renderer);

/// The first discrete GPU, or else the first of any kind. Nothing if there is none.
std::optional<Opened> open_gpu();

/// Takes any selector but "auto" and "cpu". If nothing matches, the error says what would not open, and why.
Opened open_selected(std::string_view selector);

}  // namespace glconv::tuner
