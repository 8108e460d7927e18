#include "pipeline/spot_check.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/tiling.hpp"

namespace glconv::pipeline {
namespace {

constexpr double share_of_time = 0.005;
/// Some drivers specialise a program after its first use.
constexpr int early_runs = 2;
constexpr int kinds_of_spot = 8;
/// What the device spends on a check, which the host's clock does not see.
constexpr double device_seconds = 30e-6;

/// The least of one axis of the input that gives the right output at one place.
AxisCut::Piece window_for(int output, int input_length, int output_length, int before, int after,
                          bool wraps) {
  const int halo = before + after;
  const int longest = input_length < AxisCut::shortest_piece(halo) ? input_length : halo + 1;
  return AxisCut{input_length, output_length, before, after, wraps, longest}.piece_from(output);
}

Size largest_window(Size input, Reach reach) {
  return {std::min(input.width, AxisCut::shortest_piece(reach.left + reach.right)),
          std::min(input.height, AxisCut::shortest_piece(reach.above + reach.below))};
}

/// Under a very large kernel even the two most telling pixels take milliseconds.
int affordable_spots(Size window, int channels) {
  constexpr std::int64_t most_values = 1 << 19;
  return static_cast<int>(
      std::clamp<std::int64_t>(most_values / (window.area() * channels), 2, kinds_of_spot));
}

}  // namespace

SpotCheck::SpotCheck(gl::Context& context, const tuner::Plan& plan)
    : context_(context), variant_(plan.variant), record_(plan.record), run_seconds_(plan.seconds) {}

void SpotCheck::follow(const StepPtr& step, const Surface& input, const Surface& result) {
  constexpr std::size_t most_under_way = 16;
  constexpr int fewest_early_spots = 2;
  credit_ += share_of_time * run_seconds_;
  while (is_under_way() && (under_way_.size() == most_under_way || under_way_.front().readback.ready()))
    finish_oldest();
  if (is_early_run(input.size())) {
    // A stream of ever new sizes is in debt, and gets the least.
    const bool affordable = sizes_.size() == 1 || credit_ >= kinds_of_spot * spot_seconds_;
    turn_ = 0;
    start(step, input, result, affordable ? kinds_of_spot : fewest_early_spots);
  } else if (!is_under_way() && credit_ >= spot_seconds_) {
    start(step, input, result, 1);
  }
}

bool SpotCheck::is_early_run(Size size) {
  constexpr std::size_t most_sizes = 64;
  const auto known = std::ranges::find(sizes_, size, &std::pair<Size, int>::first);
  if (known == sizes_.end()) {
    sizes_.emplace_front(size, 1);
    if (sizes_.size() > most_sizes) sizes_.pop_back();
    return true;
  }
  sizes_.splice(sizes_.begin(), sizes_, known);
  // A warm call allocates nothing, so its turn may have to wait for an earlier check's buffers.
  if (known->second == early_runs || idle_.empty()) return false;
  ++known->second;
  return true;
}

/// The most telling first: the last corner, a seeded pixel, the last row and column, the other corners.
glm::ivec2 SpotCheck::next_pixel(Size size, int turn) {
  const glm::ivec2 last(size.width - 1, size.height - 1);
  const int x = random_.integer(0, last.x);
  const int y = random_.integer(0, last.y);
  const std::array<glm::ivec2, kinds_of_spot> pixels = {
      {last, {x, y}, {x, last.y}, {last.x, y}, {0, 0}, {x, y}, {last.x, 0}, {0, last.y}}};
  return pixels[turn];
}

void SpotCheck::start(const StepPtr& step, const Surface& input, const Surface& result, int most_spots) {
  const double begun = tuner::wall_clock();
  const Reach reach = *step->reach();
  const Size size = input.size();
  const Size largest = largest_window(size, reach);
  const int room = affordable_spots(largest, input.format().channels);
  if (idle_.empty()) idle_.emplace_back(context_);
  Check& check = idle_.front();
  check.readback.reserve(room * (gl::Readback::bytes_for(largest, input.format()) +
                                 gl::Readback::bytes_for({1, 1}, result.format())),
                         input.storage());

  check.step = step;
  check.spots.clear();
  std::vector<gl::Readback::Part> parts;
  for (int i = 0; i < std::min(most_spots, room); ++i, turn_ = (turn_ + 1) % kinds_of_spot) {
    const glm::ivec2 pixel = next_pixel(result.size(), turn_);
    const AxisCut::Piece x =
        window_for(pixel.x, size.width, result.size().width, reach.left, reach.right, reach.wraps);
    const AxisCut::Piece y =
        window_for(pixel.y, size.height, result.size().height, reach.above, reach.below, reach.wraps);
    check.spots.push_back({pixel, {x.kept_from, y.kept_from}});
    parts.push_back({input, {x.input_first, y.input_first, x.input_length, y.input_length}});
    parts.push_back({result, {pixel.x, pixel.y, 1, 1}});
  }
  check.readback.start(parts);
  under_way_.splice(under_way_.end(), idle_, idle_.begin());
  // A software renderer ends the run's own work here, which is no cost of the check's.
  credit_ -= device_seconds + (context_.caps().software() ? 0 : std::min(tuner::wall_clock() - begun, 1e-3));
}

void SpotCheck::finish_oldest() {
  idle_.splice(idle_.begin(), under_way_, under_way_.begin());
  Check& check = idle_.front();
  const std::vector<Image> images = check.readback.finish();
  const double begun = tuner::wall_clock();
  for (std::size_t i = 0; i < check.spots.size() && fault_.empty(); ++i) {
    const Image& got = images[2 * i + 1];
    const auto answers = check.step->answers_at(check.spots[i].in_window, images[2 * i], got.type());
    for (int channel = 0; channel < got.channels() && fault_.empty(); ++channel)
      fault_ = tuner::disagreement(got.at(0, 0, channel), answers[channel], got.type(), check.spots[i].pixel,
                                   channel);
  }
  const double seconds = tuner::wall_clock() - begun;
  credit_ -= seconds;
  spot_seconds_ = device_seconds + seconds / static_cast<double>(check.spots.size());
  if (fault_.empty() || failed_) return;
  tuner::Memory(context_.caps().info).remember_record(record_, tuner::Record::barred);
  failed_ = true;
}

void SpotCheck::conclude() {
  context_.run([&] {
    while (is_under_way()) finish_oldest();
    if (!failed_) return;
    reported_ = true;
    fail<WrongResult>(
        "{} gave a wrong result on this device ({}), so its results so far cannot be trusted; "
        "the next call takes another variant",
        variant_, fault_);
  });
}

void SpotCheck::defer() {
  if (is_deferred_ || !is_under_way()) return;
  is_deferred_ = true;
  context_.defer([self = shared_from_this()] {
    self->is_deferred_ = false;
    if (!self->reported_) self->conclude();
  });
}

}  // namespace glconv::pipeline
