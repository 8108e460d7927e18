#include "ops/deconv/richardson_lucy.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/kernels/psf.hpp"
#include "core/names.hpp"
#include "glconv/deconvolution.hpp"
#include "ops/recurrence.hpp"

// The estimate reaches beyond the image by the PSF's size, so nothing has to be assumed of what lies there
// and the edges do not ring (Bertero and Boccacci, 2005). Values are scaled as unit_for() says.
namespace glconv {
namespace deconv {
namespace {

using nodes::max;
using nodes::where;
using ops::Kind;
using Numbers = ops::Recurrence::Numbers;
using Outputs = std::vector<Step::Output>;

constexpr std::array<std::string_view, 2> method_names = {"plain", "accelerated"};

/// The estimate stays above this, which keeps quotients finite and its range within a transform's.
constexpr double darkest = 0x1p-28;
/// Powers of two by which the unit may lie above the typical level, and below the peak.
constexpr int most_above_typical = 16;
constexpr int most_below_peak = 90;
/// A place of which the image sees less than this share is not estimated,
constexpr double least_seen = 1e-6;
/// and one below this share takes shorter steps, since its correction is mostly rounding.
constexpr double well_seen = 0.01;

/// A float32 transform is accurate enough only where all sums are alike, so estimates are lifted by the
/// image's peak. That is done only if the blurred image is nowhere below this share of it, so that the
/// model's error stays far below noise.
constexpr double darkest_for_pedestal = 1e-3;

/// The part of an estimate that lies under the image.
Node cropped(const Node& estimate, Size psf) {
  const auto impulse = [](int length) {
    std::vector<double> weights(length);
    weights[length / 2] = 1;
    return weights;
  };
  return nodes::convolve(estimate,
                         Kernel::separable(impulse(psf.height), impulse(psf.width), impulse(psf.depth)),
                         {.shape = Shape::valid});
}

Node spread_back(const Node& image, const Kernel& psf, double outside) {
  return nodes::convolve(image, psf,
                         {.border = Border::constant(outside), .shape = Shape::full, .correlate = true});
}

/// From a flat start, the first iteration gives the mean of the pixels that see each place.
Step first_iteration(const Kernel& psf) {
  const Node data = Node::input("data");
  const Node is_missing = call("isnan", {data});
  const Node seen = spread_back(where(is_missing, darkest, 1), psf, darkest);
  const Node light = spread_back(where(is_missing, darkest, max(data, darkest)), psf, darkest);
  // What stood in for the unknown pixels is no light.
  const Node mean = max((light - darkest * (1 - seen)) / seen, darkest);
  return Step(Outputs{{"estimate", where(seen > least_seen, mean, darkest)},
                      {"gain", where(seen > least_seen, 1 / max(seen, well_seen), 0)}});
}

/// What the next iteration starts from.
Step state(const Node& estimate, const Node& guess, bool accelerated, bool has_estimate = false) {
  Outputs outputs = {{"lifted", guess + Node::parameter("pedestal", 0)}};
  if (!has_estimate) outputs.push_back({"estimate", estimate});
  if (accelerated) outputs.push_back({"guess", guess});
  return Step(outputs);
}

Step next_iteration(const Kernel& psf, bool accelerated) {
  const Node data = Node::input("data");
  const Node last = Node::input("estimate");
  const Node guess = accelerated ? Node::input("guess") : last;
  const Node lift = Node::parameter("pedestal", 0);
  const Node blurred = nodes::convolve(Node::input("lifted"), psf, {.shape = Shape::valid});
  const Node model = max(blurred + (Node::parameter("background", 0) - lift), 1e-6 * lift + darkest / 2);
  // Where nothing is known the ratio is 1, which corrects nothing. Adding 1 keeps its sums away from 0.
  const Node ratio = where(call("isnan", {data}), 2, data / model + 1);
  const Node estimate =
      max(guess + guess * ((spread_back(ratio, psf, 2) - 2) * Node::input("gain")), darkest);
  if (!accelerated) return state(estimate, estimate, false);
  // Momentum with an overshoot, after Kim and Fessler (2016). A step down is taken as a factor, so it stays
  // positive.
  const Node step = Node::parameter("momentum", 0) * (estimate - last) +
                    Node::parameter("overshoot", 0) * (estimate - guess);
  const Node lowered = max(estimate * (estimate / (estimate - step)), darkest);
  return state(estimate, where(step > 0, estimate + step, lowered), true);
}

Step result(Size psf, Missing missing) {
  const Node estimate = cropped(Node::input("estimate"), psf);
  Node is_known = call("isfinite", {Node::input()});
  if (missing != Missing::keep) is_known = is_known | (cropped(Node::input("gain"), psf) > 0);
  return where(is_known, where(estimate > 2 * darkest, estimate * Node::parameter("unit", 1), 0), NAN);
}

/// How many powers of two the typical level of each channel lies below 1. That level is the geometric mean of
/// what has light, which a few hot pixels hardly move.
Node dimness(const Node& colors) {
  const Node is_lit = call("isfinite", {colors}) & (colors > 0);
  const auto sum = [](const Node& image) { return call("sum", {image}, {{"channels", "each"}}); };
  const Node count = sum(where(is_lit, 1, 0));
  return where(count > 0, -sum(call("log2", {where(is_lit, colors, 1)})) / count, -1e4);
}

/// What becomes 1: the peak, unless the darkest estimate would then be too bright for the rest of the image.
double unit_for(double peak, double dimness) {
  if (peak <= 1e-300) return 0;
  const int highest = std::ilogb(peak);
  const double wanted = std::clamp<double>(most_above_typical - dimness, highest - most_below_peak, highest);
  return std::max(std::exp2(std::floor(wanted)), 0x1p-1000);
}

Numbers numbers_for(const Numbers& measured, double background, int repeat) {
  const double peak = measured.contains("peak") ? measured.at("peak") : 0;
  const double unit = measured.contains("dimness") ? unit_for(peak, measured.at("dimness")) : 0;
  const double scale = unit > 0 ? 1 / unit : 0;
  const bool is_even =
      measured.contains("darkness") && -measured.at("darkness") >= darkest_for_pedestal * peak * scale;
  return {
      {"unit", unit},
      {"scale", scale},
      {"background", background * scale < darkest * darkest ? 0 : std::min(background, 1e7 * peak) * scale},
      {"pedestal", is_even ? peak * scale : 0},
      {"momentum", repeat / (repeat + 2.0)},
      {"overshoot", 0.8 * repeat / (repeat + 1.0)}};
}

ops::Recurrence recurrence_for(const Kernel& psf, const RichardsonLucyOptions& options) {
  const Node colors = call("colors", {Node::input()});
  const Node is_finite = call("isfinite", {colors});
  const Node estimate = Node::input("estimate");
  const Node gain = Node::input("gain");
  const auto one = [](const char* name, const Node& node) { return Step(Outputs{{name, node}}); };
  return {.before = {one("peak", call("max", {where(is_finite, colors, 0)})), one("dimness", dimness(colors)),
                     one("data", where(is_finite, max(colors * Node::parameter("scale", 1), 0), NAN)),
                     first_iteration(psf),
                     one("darkness", call("max", {where((gain > 0) & (gain < 4), -estimate, -1e30)})),
                     state(estimate, estimate, options.accelerated, true)},
          .repeated = next_iteration(psf, options.accelerated),
          .repeats = options.iterations - 1,
          .after = result(psf.size(), options.missing),
          .numbers = [background = options.background](const Numbers& measured, int repeat) {
            return numbers_for(measured, background, repeat);
          }};
}

class RichardsonLucy final : public ops::Operation {
 public:
  RichardsonLucy(const Kernel& psf, const RichardsonLucyOptions& options)
      : psf_size_(psf.size()),
        keeps_levels_(options.background == 0),
        recurrence_(recurrence_for(without_negatives(normalized_psf(psf)), options)) {}

  Size size(std::span<const Size> inputs) const override {
    if (spans_planes() && inputs.front().depth == 1)
      fail<InvalidArgument>("the PSF is 3-D ({}), but the image has one plane", to_string(psf_size_));
    return inputs.front();
  }
  bool keeps_levels() const override { return keeps_levels_; }
  bool spans_planes() const override { return psf_size_.depth > 1; }
  const ops::Recurrence* recurrence() const override { return &recurrence_; }

 private:
  Size psf_size_;
  bool keeps_levels_;
  ops::Recurrence recurrence_;
};

ops::OperationPtr richardson_lucy(const ops::Arguments& arguments) {
  return std::make_shared<RichardsonLucy>(
      arguments.matrix("psf"),
      RichardsonLucyOptions{arguments.integer("iterations"),
                            parse_name<int>("method", method_names, arguments.word("method")) == 1,
                            arguments.number("background"), parse_missing(arguments.word("missing"))});
}

}  // namespace

ops::Definitions richardson_lucy_definitions() {
  return {
      {{"richardson_lucy",
        "Deconvolution of counted light",
        {{"image"},
         {"psf", Kind::kernel, "", "The point-spread function: a matrix, a generator's text or a file"},
         {"iterations", Kind::integer, "30", "More give more detail, and more noise", 1, 1e6},
         {"method", Kind::word, "accelerated", "accelerated, or plain for the textbook iteration"},
         {"background", Kind::number, "0", "The level without any light, which the result leaves out", 0,
          1e300},
         {"missing", Kind::word, "auto", "Missing pixels are ignored, and filled in unless this is keep"}}},
       richardson_lucy}};
}

}  // namespace deconv

Step steps::richardson_lucy(Kernel psf, const RichardsonLucyOptions& options) {
  return call("richardson_lucy", {Node::input(), std::move(psf)},
              {{"iterations", options.iterations},
               {"method", std::string(deconv::method_names[options.accelerated ? 1 : 0])},
               {"background", options.background},
               {"missing", std::string(to_string(options.missing))}});
}

}  // namespace glconv
