#include "ops/resize/operation.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/numbers.hpp"
#include "ops/resize/problem.hpp"

namespace glconv::resize {
namespace {

using ops::Arguments;
using ops::Kind;

/// The size of the result is the second input's, or else fixed, or else in proportion to the first's.
class Resampling final : public ops::Operation {
 public:
  struct Target {
    std::optional<Size> size = {};
    double across = 1;
    double down = 1;
  };

  Resampling(Method method, bool antialias, Target target)
      : method_(method), antialias_(antialias), target_(target) {}

  Size size(std::span<const Size> inputs) const override {
    const auto scaled = [](int length, double scale) {
      const double result = std::max(std::floor(length * scale + 0.5), 1.0);
      if (result > INT32_MAX) fail<InvalidArgument>("the result would be {} pixels long", result);
      return static_cast<int>(result);
    };
    const Size input = inputs.front();
    const Size size = inputs.size() > 1 ? inputs[1]
                      : target_.size
                          ? *target_.size
                          : Size{scaled(input.width, target_.across), scaled(input.height, target_.down)};
    check_sizes(method_, input, size);
    return size;
  }

  Placement placement(Size input, Size result) const override {
    // A pyramid's coarse pixels lie on the even fine ones.
    if (method_ == Method::pyramid_down) return {{0.5, 0.25}, {0.5, 0.25}};
    if (method_ == Method::pyramid_up) return {{2, -0.5}, {2, -0.5}};
    return {{1.0 * result.width / input.width}, {1.0 * result.height / input.height}};
  }
  bool keeps_levels() const override { return true; }

  /// Cubic and Lanczos overshoot.
  ops::Interval range(std::span<const ops::Interval> inputs, std::span<const Format> formats) const override {
    ops::Interval range = inputs.front();
    if (formats.front().alpha) range.include({0, 0});
    range.is_whole = inputs.front().is_whole && method_ == Method::nearest;
    if (method_ != Method::cubic && method_ != Method::lanczos) return range;
    const double span = range.high - range.low;
    return std::isfinite(span) ? ops::Interval{range.low - span, range.high + span, range.may_be_nan}
                               : ops::Interval::anything();
  }

  ops::Use use(int input) const override { return input == 0 ? ops::Use::pixels : ops::Use::layout; }
  void choose_windows(ops::Call& call) const override {
    call.inputs[0].window = input_window(method_, antialias_, call.inputs[0].whole, call.outputs[0].whole,
                                         call.outputs[0].window);
  }

  std::unique_ptr<tuner::Problem> problem(const ops::Call& call) const override {
    // A pyramid's windows are not in the proportion that it insists on for whole images.
    const Size output = call.outputs[0].size();
    const Size input = method_ == Method::pyramid_up ? halved(output) : call.inputs[0].size();
    return make_problem(spec_of(call), input, method_ == Method::pyramid_down ? halved(input) : output);
  }
  void prepare(tuner::Solver& solver, const ops::Call& call) const override {
    static_cast<Solver&>(solver).set(place_of(call));
  }

  std::vector<tuner::Expectation> expect(std::span<const Image> inputs,
                                         const ops::Call& call) const override {
    return {resize::expect(spec_of(call), inputs[0], place_of(call))};
  }
  std::vector<reference::Answer> answers_at(int, glm::ivec3 pixel, std::span<const Image> inputs,
                                            const ops::Call& call) const override {
    return resize::answers_at(spec_of(call), inputs[0], place_of(call), pixel);
  }

 private:
  Spec spec_of(const ops::Call& call) const {
    return {method_, antialias_, call.inputs[0].format, call.outputs[0].format.type};
  }
  static Place place_of(const ops::Call& call) {
    return {call.inputs[0].whole, call.outputs[0].whole, call.inputs[0].window, call.outputs[0].window};
  }

  Method method_;
  bool antialias_;
  Target target_;
};

ops::OperationPtr make_resize(const Arguments& arguments) {
  if (arguments.images + (arguments.has("scale") ? 1 : 0) + (arguments.has("size") ? 1 : 0) != 2)
    fail<InvalidArgument>("it needs just one of scale, size and like");
  Resampling::Target target;
  if (arguments.has("size")) target.size = parse_size(arguments.word("size"));
  if (arguments.has("scale")) {
    const std::vector<double> scale = arguments.numbers("scale");
    if (scale.size() > 2 ||
        !std::ranges::all_of(scale, [](double one) { return one > 0 && std::isfinite(one); }))
      fail<InvalidArgument>("scale is a positive number, or one across and one down");
    target = {.across = scale.front(), .down = scale.back()};
  }
  return std::make_shared<Resampling>(parse_method(arguments.word("method")), arguments.flag("antialias"),
                                      target);
}

/// Subsampled chroma has to come out as that of the resized picture.
Node resize_on_lattice(const ops::LatticeCall& on) {
  if (on.images.size() > 1) return call("resize", on.images, on.given);
  Size& picture = on.lattice.picture;
  picture = on.operation.size({&picture, 1});
  NamedArguments given = on.given;
  std::erase_if(given, [](const auto& named) { return named.first == "scale" || named.first == "size"; });
  const Size cell = on.lattice.cell;
  given.emplace_back(
      "size", to_string(Size{ceil_div(picture.width, cell.width), ceil_div(picture.height, cell.height)}));
  return call("resize", on.images, given);
}

Node gaussian_level(Node image, int level) {
  for (int i = 0; i < level; ++i) image = call("pyramid_down", {image});
  return image;
}

}  // namespace

ops::Definitions definitions() {
  constexpr ParameterInfo level{
      "level", Kind::integer, "", "0 has the image's size, and each other half that of the last", 0, 31};
  return {
      {.info = {"resize",
                "The image at another size",
                {{"image"},
                 {"like", Kind::image, "none", "An image whose size it takes"},
                 {"scale", Kind::numbers, "none", "A factor, or one across and one down"},
                 {"size", Kind::word, "none", "As in 640x480"},
                 {"method", Kind::word, "linear", "nearest, linear, cubic, lanczos or area"},
                 {"antialias", Kind::flag, "true", "Widen the filter when shrinking"}}},
       .make = make_resize,
       .on_lattice = resize_on_lattice},
      {{"pyramid_down", "A blur, at every second pixel", {{"image"}}},
       [](const Arguments&) {
         return std::make_shared<Resampling>(Method::pyramid_down, true, Resampling::Target{{}, 0.5, 0.5});
       }},
      {{"pyramid_up", "From the size that pyramid_down gives, back to that of `like`", {{"image"}, {"like"}}},
       [](const Arguments&) {
         return std::make_shared<Resampling>(Method::pyramid_up, true, Resampling::Target());
       }},
      {.info = {"gaussian_pyramid", "One level of it", {{"image"}, level}},
       .expand = [](std::span<const Node> images, const Arguments& arguments) -> std::optional<Node> {
         return gaussian_level(images[0], arguments.integer("level"));
       }},
      {.info = {"laplacian_pyramid",
                "One level of it: the Gaussian level, less the next brought up",
                {{"image"}, level}},
       .expand = [](std::span<const Node> images, const Arguments& arguments) -> std::optional<Node> {
         const Node fine = gaussian_level(images[0], arguments.integer("level"));
         return fine - call("pyramid_up", {gaussian_level(fine, 1), fine});
       }},
  };
}

}  // namespace glconv::resize
