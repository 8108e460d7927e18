#pragma once

#include "viewer/model/design.hpp"
#include "viewer/work/original.hpp"

namespace glconv::viewer {

/// All that a result depends on.
struct Subject {
  std::shared_ptr<Original> original = {};
  Place place = {};
  /// Its formula ends at the image that is shown.
  Design design = {};
  /// What the command line gave.
  PixelSize pixel_size = {};
  /// Counts changes to the files that the design names.
  int revision = 0;

  const io::Series& series() const { return original->contents()->at(place.series); }
  int page() const { return series().page_at(place.indices); }
  bool operator==(const Subject&) const = default;
};

/// What the window asks of the thread that filters.
struct Order {
  Subject subject = {};
  /// With what follows the image that is shown.
  std::string whole_formula = {};
  /// A formula of the one convolution whose kernel is drawn, or nothing.
  std::string plotted = {};
  /// Of the channels that go into textures.
  int first_channel = 0;
  bool wants_difference = false;
  /// Even where the CPU would be faster.
  bool wants_shaders = false;
  /// While something moves, statistics may be estimates, or lag behind.
  bool hurried = false;

  bool operator==(const Order&) const = default;
};

}  // namespace glconv::viewer
