#include "ops/resize/spec.hpp"

#include "core/names.hpp"
#include "ops/resize/taps.hpp"

namespace glconv::resize {
namespace {

constexpr std::array<std::string_view, 5> names = {"nearest", "linear", "cubic", "lanczos", "area"};

bool contains(Rect outer, Rect inner) {
  return inner.x >= outer.x && inner.y >= outer.y && inner.x + inner.width <= outer.x + outer.width &&
         inner.y + inner.height <= outer.y + outer.height;
}

void check_place(const Spec& spec, const Place& place) {
  check_sizes(spec.method, place.input, place.output);
  const Rect window = place.output_window;
  if (window.size().empty() || !contains(Place::whole(place.input, place.output).output_window, window))
    fail<InvalidArgument>("a resize's window has to lie inside its output");
  if (!contains(place.input_window,
                input_window(spec.method, spec.antialias, place.input, place.output, window)))
    fail<InvalidArgument>("a resize's input lacks pixels that its output needs");
}

}  // namespace

std::string_view to_string(Method method) {
  if (method >= Method::pyramid_down) return method == Method::pyramid_down ? "pyramid_down" : "pyramid_up";
  return names[static_cast<std::size_t>(method)];
}

Method parse_method(std::string_view name) { return parse_name<Method>("method", names, name); }

void check_sizes(Method method, Size input, Size output) {
  // Products of two lengths have to fit 64 bits with room to spare.
  constexpr int longest = 1 << 30;
  const bool too_long =
      std::max(std::max(input.width, input.height), std::max(output.width, output.height)) > longest;
  if (input.empty() || output.empty() || too_long ||
      (method == Method::pyramid_down && output != halved(input)) ||
      (method == Method::pyramid_up && input != halved(output))) {
    fail<InvalidArgument>("{} cannot make {} from {}", to_string(method), to_string(output),
                          to_string(input));
  }
}

Rect input_window(Method method, bool antialias, Size input, Size output, Rect output_window) {
  const Spec spec{method, antialias, {}};
  const Place place{input, output, {}, output_window};
  const auto reach = [](const AxisWindow& window) { return window.axis.reach(window.outputs); };
  const Span x = reach(across(spec, place));
  const Span y = reach(down(spec, place));
  return {x.first, y.first, x.length(), y.length()};
}

void Solver::run(std::span<const Surface> inputs, std::span<const Surface> outputs) {
  const Place place = place_.value_or(Place::whole(inputs[0].size(), outputs[0].size()));
  if (inputs[0].size() != place.input_window.size() || outputs[0].size() != place.output_window.size())
    fail<InvalidArgument>("a resize's operands have to be of its windows' sizes");
  if (prepared_ != place) {
    check_place(spec_, place);
    prepared_.reset();
    prepare(place);
    prepared_ = place;
  }
  resample(inputs[0], outputs[0]);
}

}  // namespace glconv::resize
