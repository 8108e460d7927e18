#pragma once

#include <memory>

#include "io/stack.hpp"
#include "viewer/model/messages.hpp"

namespace glconv::viewer {

/// One plane of a file.
struct Place {
  int series = 0;
  /// One for each of that series' axes.
  std::vector<int> indices = {};

  bool operator==(const Place&) const = default;
};

/// Which plane is shown, and how that changes. Axes count as the sliders stand: Z, time, channel, others.
class Navigation {
 public:
  using Contents = std::shared_ptr<const std::vector<io::Series>>;

  /// Of a single image.
  Navigation();
  /// Starts at this page.
  Navigation(Contents contents, int page);

  const std::vector<io::Series>& all_series() const { return *contents_; }
  const io::Series& series() const { return all_series()[place_.series]; }
  const Place& place() const { return place_; }
  int page() const { return series().page_at(place_.indices); }
  /// Where one more step leads, if the present plane is one step from `before`.
  std::optional<int> page_beyond(const Place& before) const;

  int count_axes() const { return static_cast<int>(order_.size()); }
  /// With the present index.
  Axis axis(int number) const;
  /// Stops at the ends. That axis becomes the one that plays.
  void move_to(int axis, std::int64_t index);
  /// Does nothing if there is no such axis.
  void step(int axis, int direction);
  /// It keeps its place where the axes are alike.
  void choose_series(int series);

  std::optional<int> playing_axis() const { return is_playing_ ? std::optional(latest_axis_) : std::nullopt; }
  /// By default along the axis that was moved last, or else time.
  void toggle_play(std::optional<int> axis = {});
  /// Goes on to the next plane, and round from the last, if one is due. Returns whether it did.
  bool play(Clock::time_point now);
  Clock::time_point next_due() const { return due_; }

  /// In planes a second.
  double rate = 25;

 private:
  void order_axes();

  Contents contents_;
  Place place_;
  /// The series' axis for each slider.
  std::vector<int> order_;
  int latest_axis_ = 0;
  bool is_playing_ = false;
  Clock::time_point due_;
};

/// As in "Z", "Time" or "Plane".
std::string_view axis_name(Axis::Kind kind);
/// Its name or its number, and its role unless it is a picture.
std::string series_title(const io::Series& series);

}  // namespace glconv::viewer
