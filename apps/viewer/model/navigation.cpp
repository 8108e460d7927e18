#include "viewer/model/navigation.hpp"

#include <algorithm>
#include <array>

namespace glconv::viewer {

Navigation::Navigation()
    : Navigation(std::make_shared<std::vector<io::Series>>(1, io::Series{"", Role::picture, {}, {0}}), 0) {}

Navigation::Navigation(Contents contents, int page) : contents_(std::move(contents)) {
  while (std::ranges::count(series().pages, page) == 0) ++place_.series;
  place_.indices = series().place_of(page);
  order_axes();
}

void Navigation::order_axes() {
  const std::vector<Axis>& axes = series().axes;
  order_.clear();
  latest_axis_ = 0;
  for (const Axis::Kind kind : {Axis::Kind::z, Axis::Kind::time, Axis::Kind::channel, Axis::Kind::other}) {
    for (int i = 0; i < std::ssize(axes); ++i) {
      if (axes[i].kind != kind) continue;
      if (kind == Axis::Kind::time) latest_axis_ = count_axes();
      order_.push_back(i);
    }
  }
  is_playing_ = is_playing_ && !axes.empty();
}

std::optional<int> Navigation::page_beyond(const Place& before) const {
  if (before.series != place_.series) return std::nullopt;
  std::vector<int> next = place_.indices;
  for (std::size_t i = 0; i < next.size(); ++i) {
    const int step = next[i] - before.indices[i];
    next[i] += step;
    if (std::abs(step) > 1 || next[i] < 0 || next[i] >= series().axes[i].length) return std::nullopt;
  }
  return series().page_at(next);
}

Axis Navigation::axis(int number) const {
  Axis axis = series().axes[order_.at(number)];
  axis.index = place_.indices[order_[number]];
  return axis;
}

void Navigation::move_to(int axis, std::int64_t index) {
  place_.indices[order_.at(axis)] =
      static_cast<int>(std::clamp<std::int64_t>(index, 0, this->axis(axis).length - 1));
  if (!is_playing_) latest_axis_ = axis;
}

void Navigation::step(int axis, int direction) {
  if (axis < count_axes()) move_to(axis, this->axis(axis).index + direction);
}

void Navigation::choose_series(int series) {
  const std::vector<Axis>& before = this->series().axes;
  place_.series = std::clamp<int>(series, 0, std::ssize(all_series()) - 1);
  if (std::ranges::equal(before, this->series().axes, {}, &Axis::length, &Axis::length)) return;
  place_.indices.assign(this->series().axes.size(), 0);
  order_axes();
}

void Navigation::toggle_play(std::optional<int> axis) {
  is_playing_ = count_axes() > 0 && playing_axis() != axis.value_or(latest_axis_);
  latest_axis_ = axis.value_or(latest_axis_);
}

bool Navigation::play(Clock::time_point now) {
  if (!is_playing_ || now < due_) return false;
  const Axis played = axis(latest_axis_);
  move_to(latest_axis_, (played.index + 1) % played.length);
  // It makes up for one late plane, but not for a pause.
  const auto period = std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(1 / rate));
  due_ = now - due_ > 2 * period ? now + period : due_ + period;
  return true;
}

std::string_view axis_name(Axis::Kind kind) {
  constexpr std::array names = {"Z", "Channel", "Time", "Plane"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string series_title(const io::Series& series) {
  const std::string name = series.name.empty() ? fmt::format("Page {}", series.pages.front()) : series.name;
  return series.role == Role::picture ? name : fmt::format("{} ({})", name, to_string(series.role));
}

}  // namespace glconv::viewer
