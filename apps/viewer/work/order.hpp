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
  /// The same for all planes of a volume.
  Subject at_first_z() const {
    Subject first = *this;
    for (std::size_t i = 0; i < place.indices.size(); ++i) {
      if (series().axes[i].kind == Axis::Kind::z) first.place.indices[i] = 0;
    }
    return first;
  }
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
  /// Then a plane waits for its result, however long that takes.
  bool is_playing = false;

  bool operator==(const Order&) const = default;
};

}  // namespace glconv::viewer
