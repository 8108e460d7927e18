#include "graph/spot_check.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/tiling.hpp"
#include "graph/operands.hpp"

namespace glconv::graph {
namespace {

constexpr double share_of_time = 0.005;
/// Some drivers specialise a program after its first use.
constexpr int early_runs = 2;
constexpr int kinds_of_spot = 8;
constexpr int first_corner = 4;
/// What the device spends on a check, which the host's clock does not see.
constexpr double device_seconds = 30e-6;

Rect rect_of(glm::ivec3 pixel) { return {pixel.x, pixel.y, 1, 1, pixel.z}; }

ops::Call call_for(const ops::Operation& operation, ops::Call call, glm::ivec3 pixel) {
  for (ops::Operand& output : call.outputs) output.window = rect_of(pixel);
  operation.choose_windows(call);
  return call;
}

std::int64_t bytes_for(const ops::Call& call) {
  std::int64_t bytes = gl::Readback::bytes_for({1, 1}, {PixelType::f64, 4});
  for (const ops::Operand& input : call.inputs) bytes += gl::Readback::bytes_for(input.size(), input.format);
  return bytes;
}

/// Under a very large kernel even the two most telling pixels take milliseconds. With a whole image as a
/// table, none is worth its download.
int affordable_spots(std::int64_t bytes_each) {
  constexpr std::int64_t usual_bytes = 2 << 20;
  constexpr std::int64_t most_bytes = 8 << 20;
  return bytes_each > most_bytes
             ? 0
             : static_cast<int>(std::clamp<std::int64_t>(usual_bytes / bytes_each, 2, kinds_of_spot));
}

}  // namespace

SpotCheck::SpotCheck(gl::Context& context, const tuner::Plan& plan)
    : context_(context), variant_(plan.variant), record_(plan.record), run_seconds_(plan.seconds) {}

void SpotCheck::follow(const ops::OperationPtr& operation, const ops::Call& call, Rect wanted,
                       std::span<const Surface> inputs, std::span<const Surface> outputs) {
  constexpr std::size_t most_under_way = 16;
  constexpr int fewest_early_spots = 2;
  credit_ += share_of_time * run_seconds_;
  while (is_under_way() && (under_way_.size() == most_under_way || under_way_.front().readback.ready()))
    finish_oldest();
  // What an operation has written over cannot be read any more.
  for (const Surface& output : outputs) {
    if (std::ranges::any_of(inputs, [&](const Surface& input) { return may_overlap(input, output); })) return;
  }
  const Run run{operation, call, wanted, inputs, outputs};
  if (is_early_run(outputs.front().size())) {
    // A stream of ever new sizes is in debt, and gets the least.
    const bool affordable = sizes_.size() == 1 || credit_ >= kinds_of_spot * spot_seconds_;
    turn_ = 0;
    start(run, affordable ? kinds_of_spot : fewest_early_spots);
  } else if (!is_under_way() && credit_ >= spot_seconds_) {
    start(run, 1);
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
glm::ivec3 SpotCheck::next_pixel(Rect rect, int turn) {
  const glm::ivec2 last(rect.width - 1, rect.height - 1);
  const int x = random_.integer(0, last.x);
  const int y = random_.integer(0, last.y);
  const std::array<glm::ivec2, kinds_of_spot> pixels = {
      {last, {x, y}, {x, last.y}, {last.x, y}, {0, 0}, {x, y}, {last.x, 0}, {0, last.y}}};
  const bool is_corner = turn == 0 || turn == first_corner;
  const int z =
      is_corner || rect.depth == 1 ? (turn == 0 ? rect.depth - 1 : 0) : random_.integer(0, rect.depth - 1);
  return {pixels[turn] + glm::ivec2(rect.x, rect.y), rect.z + z};
}

void SpotCheck::start(const Run& run, int most_spots) {
  const double begun = tuner::wall_clock();
  // Windows are largest in the corners.
  const auto bytes_at = [&](int turn) {
    return bytes_for(call_for(*run.operation, run.call, next_pixel(run.wanted, turn)));
  };
  const std::int64_t bytes_each = std::max({bytes_at(0), bytes_at(1), bytes_at(first_corner)});
  const int room = affordable_spots(bytes_each);
  if (room == 0) {
    spot_seconds_ = INFINITY;
    return;
  }
  if (idle_.empty()) idle_.emplace_back(context_);
  Check& check = idle_.front();
  check.operation = run.operation;
  check.spots.clear();
  std::vector<gl::Readback::Part> parts;
  std::int64_t bytes = 0;
  for (int i = 0; i < std::min(most_spots, room); ++i, turn_ = (turn_ + 1) % kinds_of_spot) {
    const glm::ivec3 pixel = next_pixel(run.wanted, turn_);
    const Spot& spot =
        check.spots.emplace_back(Spot{pixel, random_.integer(0, static_cast<int>(run.outputs.size()) - 1),
                                      call_for(*run.operation, run.call, pixel)});
    const auto fetch = [&](const Surface& image, Rect held, Rect rect) {
      parts.push_back({image, relative_to(held, rect)});
    };
    for (std::size_t input = 0; input < run.inputs.size(); ++input)
      fetch(run.inputs[input], run.call.inputs[input].window, spot.call.inputs[input].window);
    fetch(run.outputs[spot.output], run.call.outputs.front().window, rect_of(pixel));
    bytes += bytes_for(spot.call);
  }
  check.readback.reserve(std::max(bytes, room * bytes_each), run.outputs.front().storage());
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
  std::span rest(images);
  for (const Spot& spot : check.spots) {
    const std::span inputs = rest.first(spot.call.inputs.size());
    const Image& got = rest[inputs.size()];
    rest = rest.subspan(inputs.size() + 1);
    const Rect window = spot.call.outputs.front().window;
    const auto answers = check.operation->answers_at(
        spot.output, spot.pixel - glm::ivec3(window.x, window.y, window.z), inputs, spot.call);
    for (int channel = 0; channel < got.channels() && fault_.empty(); ++channel)
      fault_ = tuner::disagreement(got.at(0, 0, channel), answers[channel], got.type(), spot.pixel, channel);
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

}  // namespace glconv::graph
