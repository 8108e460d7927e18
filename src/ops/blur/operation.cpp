#include "ops/blur/operation.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "core/fail.hpp"
#include "core/numbers.hpp"
#include "ops/blur/problem.hpp"

namespace glconv {

class LiveGaze::State {
 public:
  Gaze get() const {
    const std::lock_guard lock(mutex_);
    return gaze_;
  }

  void change(FunctionRef<void(Gaze&)> edit) {
    const std::lock_guard lock(mutex_);
    Gaze gaze = gaze_;
    edit(gaze);
    // Within this, squared distances cannot overflow.
    constexpr float farthest = 1e9;
    if (!(std::abs(gaze.x) <= farthest && std::abs(gaze.y) <= farthest)) {
      fail<InvalidArgument>("the gaze cannot be at {},{}", gaze.x, gaze.y);
    }
    for (const float width : {gaze.radius, gaze.slope, gaze.max_sigma}) {
      if (width >= 0 && std::isfinite(width)) continue;
      fail<InvalidArgument>("a gaze's radius, slope and largest sigma are finite and not negative, not {}",
                            width);
    }
    gaze_ = gaze;
  }

 private:
  mutable std::mutex mutex_;
  Gaze gaze_;
};

LiveGaze::LiveGaze(Gaze gaze) : state_(std::make_shared<State>()) { set(gaze); }

void LiveGaze::set(Gaze gaze) {
  state_->change([&](Gaze& held) { held = gaze; });
}

void LiveGaze::look_at(double x, double y) {
  state_->change([&](Gaze& held) {
    held.x = static_cast<float>(x);
    held.y = static_cast<float>(y);
  });
}

Gaze LiveGaze::get() const { return state_->get(); }

namespace blur {
namespace {

using ops::Arguments;
using ops::Kind;

/// By a gaze or, if it has a second input, by that map.
class Blur final : public ops::Operation {
 public:
  Blur(LiveGaze gaze, double map_scale) : gaze_(std::move(gaze)), map_scale_(map_scale) {}

  Size size(std::span<const Size> inputs) const override {
    if (inputs.back() != inputs.front())
      fail("the blur map is {}, but the image is {}", to_string(inputs.back()), to_string(inputs.front()));
    return inputs.front();
  }

  Format format(std::span<const Format> inputs) const override {
    if (inputs.size() > 1 && inputs[1].channels != 1)
      fail<InvalidArgument>("a blur map has one channel, not {}", inputs[1].channels);
    return inputs.front();
  }

  /// Colour is 0 where alpha is.
  ops::Interval range(std::span<const ops::Interval> inputs, std::span<const Format> formats) const override {
    ops::Interval range = inputs.front();
    if (formats.front().alpha) range.include({0, 0});
    range.is_whole = false;
    return range;
  }

  bool keeps_levels() const override { return true; }

  // A window has the same pyramid as the whole image if it starts on a pixel of the top level.
  void choose_windows(ops::Call& call) const override {
    constexpr int top_pixel = 1 << top_level;
    constexpr int reach = 4 * top_pixel;
    const ops::Operand wanted = call.outputs.front();
    const int x = std::max(wanted.window.x - reach, 0) / top_pixel * top_pixel;
    const int y = std::max(wanted.window.y - reach, 0) / top_pixel * top_pixel;
    const Rect window{x, y, std::min(wanted.window.x + wanted.window.width + reach, wanted.whole.width) - x,
                      std::min(wanted.window.y + wanted.window.height + reach, wanted.whole.height) - y};
    for (ops::Operand& input : call.inputs) input.window = window;
    call.outputs.front().window = window;
  }

  std::unique_ptr<tuner::Problem> problem(const ops::Call& call) const override {
    const std::optional<Format> map =
        call.inputs.size() > 1 ? std::optional(call.inputs[1].format) : std::nullopt;
    return make_problem({call.inputs[0].format, call.outputs[0].format.type, map}, call.inputs[0].size());
  }
  const void* plan_identity() const override { return &typeid(Blur); }
  void prepare(tuner::Solver& solver, const ops::Call& call) const override {
    static_cast<Solver&>(solver).set(widths(call));
  }
  bool has_live_values() const override { return true; }

  bool answers_for_pixels() const override { return false; }
  std::vector<tuner::Expectation> expect(std::span<const Image> inputs,
                                         const ops::Call& call) const override {
    constexpr int most_pixels = 1 << 18;
    return {blur::expect(inputs, widths(call), call.outputs[0].format.type, most_pixels)};
  }

 private:
  Widths widths(const ops::Call& call) const {
    Gaze gaze = gaze_.get();
    gaze.x -= static_cast<float>(call.inputs[0].window.x);
    gaze.y -= static_cast<float>(call.inputs[0].window.y);
    return {gaze, map_scale_};
  }

  LiveGaze gaze_;
  double map_scale_;
};

/// A LiveGaze stands in for all five numbers.
LiveGaze gaze_of(const Arguments& arguments) {
  if (const auto* live = arguments.get_if<LiveGaze>("x")) return *live;
  const auto number = [&](std::string_view name) { return static_cast<float>(arguments.number(name)); };
  return Gaze{number("x"), number("y"), number("radius"), number("slope"), number("max_sigma")};
}

// The blur is round on the lattice, so on an oblong cell it can only have the right area.
double side_of_cell(const Lattice& lattice) { return std::sqrt(lattice.cell.area()); }

/// The place looked at stays a parameter if it is one, so that it can move from frame to frame.
Node gaze_on_lattice(const ops::LatticeCall& on) {
  const Gaze gaze = gaze_of(on.values).get();
  const Lattice& lattice = on.lattice;
  const auto place = [&](std::string_view name, double present) {
    const auto given = std::ranges::find(on.given, name, &NamedArguments::value_type::first);
    const bool is_live = on.values.get_if<LiveGaze>("x") != nullptr;
    return given == on.given.end() || is_live ? Node(present) : std::get<Node>(given->second.value());
  };
  const Node x = place("x", gaze.x) - lattice.x;
  const Node y = place("y", gaze.y) - lattice.y;
  const double cell = side_of_cell(lattice);
  if (lattice.cell.width == lattice.cell.height)
    return call("gaze_blur",
                {on.images[0], x / cell, y / cell, gaze.radius / cell, gaze.slope, gaze.max_sigma / cell});
  const Node distance = nodes::hypot(call("x", on.images) * lattice.cell.width - x,
                                     call("y", on.images) * lattice.cell.height - y);
  return call("map_blur",
              {on.images[0], nodes::min((distance - gaze.radius) * gaze.slope, gaze.max_sigma), 1 / cell});
}

Node map_on_lattice(const ops::LatticeCall& on) {
  return call("map_blur", on.images, {{"scale", on.values.number("scale") / side_of_cell(on.lattice)}});
}

}  // namespace

ops::Definitions definitions() {
  constexpr double largest = std::numeric_limits<float>::max();
  return {
      {.info = {"gaze_blur",
                "A blur by sigma = min(slope * (distance from x, y - radius), max_sigma)",
                {{"image"},
                 {"x", Kind::number, "", "The column looked at"},
                 {"y", Kind::number, "0", "The row looked at"},
                 {"radius", Kind::number, "0", "Of the part that stays sharp"},
                 {"slope", Kind::number, "0.02", "Sigma for each pixel of distance"},
                 {"max_sigma", Kind::number, "200", "Where it stops growing"}}},
       .make = [](const Arguments& arguments) { return std::make_shared<Blur>(gaze_of(arguments), 1); },
       .on_lattice = gaze_on_lattice},
      {.info = {"map_blur",
                "A blur by each pixel's own sigma",
                {{"image"},
                 {"sigmas"},
                 {"scale", Kind::number, "1", "Multiplies the sigmas", -largest, largest}}},
       .make =
           [](const Arguments& arguments) {
             return std::make_shared<Blur>(Gaze(), arguments.number("scale"));
           },
       .on_lattice = map_on_lattice},
  };
}

}  // namespace blur

Step steps::gaze_blur(const LiveGaze& gaze) { return call("gaze_blur", {Node::input(), gaze}); }

Step steps::map_blur(SideImage map, double scale) {
  if (map.format().channels != 1)
    fail<InvalidArgument>("a blur map has one channel, not {}", map.format().channels);
  return call("map_blur", {Node::input(), Node(std::move(map)), scale});
}

}  // namespace glconv
