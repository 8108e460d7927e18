// The guided filter (He, Sun and Tang, 2013), as a formula of means.
#include <algorithm>
#include <array>
#include <cmath>

#include "glconv/kernels.hpp"
#include "ops/arithmetic/operation.hpp"
#include "ops/edge_preserving/definitions.hpp"
#include "ops/neighbourhood/operation.hpp"

namespace glconv::edge_preserving {
namespace {

using nodes::where;
using ops::Kind;

/// Null unless it was given.
const Argument* named(const ops::Composition& call, std::string_view name) {
  const auto found = std::ranges::find(call.given, name, &NamedArguments::value_type::first);
  return found == call.given.end() ? nullptr : &found->second;
}

/// Box means, under the size, the border and the way with missing pixels that were given.
class Means {
 public:
  explicit Means(const ops::Composition& call) : options_{{"size", odd_size(call)}, {"color", "keep_alpha"}} {
    if (const Argument* given = named(call, "missing")) options_.emplace_back("missing", *given);
    const Border border = call.values.border();
    if (const Argument* given = named(call, "border")) of_values_ = of_products_ = of_fits_ = *given;
    if (border.mode != BorderMode::constant || std::isnan(border.value)) return;
    // A number may be a parameter.
    const Node* number = std::get_if<Node>(&of_values_.value());
    const Node constant = number != nullptr ? *number : Node(border.value);
    of_products_ = constant * constant;
    // The constant is a value of the image, and neither a slope nor a level.
    of_fits_ = "replicate";
  }

  Node of(const Node& image) const { return box(image, of_values_); }
  Node covariance(const Node& a, const Node& b) const { return box(a * b, of_products_) - of(a) * of(b); }
  Node of_fits(const Node& fits) const { return box(fits, of_fits_); }

 private:
  /// A window without a middle would shift the result. Lengths with units come out odd anyway.
  static Argument odd_size(const ops::Composition& call) {
    const Argument* given = named(call, "size");
    if (const Node* side = given != nullptr ? std::get_if<Node>(&given->value()) : nullptr)
      return where((*side > 0) & glconv::call("equal", {*side % 2, 0}), *side + 1, *side);
    const std::string box = "box:size=" + call.values.word("size");
    if (needs_pixel_size(box)) return call.values.word("size");
    return to_string(size_with(sides_of(parse_kernel(box).size()) | 1));
  }

  Node box(const Node& image, const Argument& border) const {
    NamedArguments options = options_;
    options.emplace_back("border", border);
    return call("box", {image}, options);
  }

  NamedArguments options_;
  Argument of_values_ = "replicate";
  Argument of_products_ = "replicate";
  Argument of_fits_ = "replicate";
};

Node is_missing(const Node& image) { return call("isnan", {image}); }

/// Each window fits the image as slope * guide + level, and a pixel takes the mean fit of its windows.
Node by_each_channel(const Node& image, const Node& guide, const Node& epsilon, const Means& means) {
  const Node slope =
      means.covariance(guide, image) / (nodes::max(means.covariance(guide, guide), 0) + epsilon);
  return means.of_fits(slope) * guide + means.of_fits(means.of(image) - slope * means.of(guide));
}

/// The same with a slope for each of three channels, by elimination. A determinant would lose all its digits
/// where the channels are alike, as in grey parts.
Node by_three_channels(const Node& image, const Node& guide, const Node& epsilon, const Means& means) {
  constexpr int count = 3;
  const auto channel = [&](int i) { return call("channel", {guide, i}); };
  const std::array channels = {channel(0), channel(1), channel(2)};
  // Row i holds the covariances of channel i with itself and the later ones, and then with the image.
  std::array<std::vector<Node>, count> rows;
  for (int i = 0; i < count; ++i) {
    for (int j = i; j <= count; ++j)
      rows[i].push_back(means.covariance(channels[i], j < count ? channels[j] : image));
  }
  for (int i = 0; i < count; ++i) {
    rows[i].front() = nodes::max(rows[i].front(), 0) + epsilon;
    for (int later = i + 1; later < count; ++later) {
      const Node factor = rows[i][later - i] / rows[i].front();
      for (int j = later; j <= count; ++j)
        rows[later][j - later] = rows[later][j - later] - factor * rows[i][j - i];
    }
  }
  Node level = means.of(image);
  std::optional<Node> sloped;
  for (int i = count - 1; i >= 0; --i) {
    const Node slope = rows[i].back() / rows[i].front();
    for (int earlier = 0; earlier < i; ++earlier)
      rows[earlier].back() = rows[earlier].back() - slope * rows[earlier][i - earlier];
    level = level - slope * means.of(channels[i]);
    const Node term = means.of_fits(slope) * channels[i];
    sloped = sloped ? *sloped + term : term;
  }
  return *sloped + means.of_fits(level);
}

std::optional<Node> guided(const ops::Composition& given) {
  const Means means(given);
  const Node epsilon = std::get<Node>(named(given, "epsilon")->value());

  const bool is_joint = given.values.flag("joint");
  Node image = call("precise", {given.images.front()});
  Node guide = image;
  if (given.images.size() > 1 || is_joint) {
    // All means have to be over the same pixels.
    guide = call("precise", {call("colors", {given.images.back()})});
    if (is_joint) guide = guide * call("merge", {1, 1, 1});
    const auto gaps_in = [&](const Node& one) {
      return is_joint ? call("channel_max", {is_missing(call("colors", {one}))})
                      : is_missing(call("colors", {one}));
    };
    const Node is_gap = gaps_in(image) | gaps_in(guide);
    image = where(is_gap, NAN, image);
    guide = where(is_gap, NAN, guide);
  }
  const Node fitted = (is_joint ? by_three_channels : by_each_channel)(image, guide, epsilon, means);
  return where(is_missing(is_joint ? call("channel", {guide, 0}) : guide), means.of(image), fitted);
}

}  // namespace

ops::Definitions guided_definitions() {
  return {
      {.info = {"guided",
                "Smooths the image, but keeps the edges of a guide",
                {{"image"},
                 {"guide", Kind::image, "none", "By default the image itself"},
                 {"epsilon", Kind::number, "", "The variance of the guide below which it is smoothed", 1e-60,
                  1e60},
                 {"size", Kind::word, "9", "Of the windows: N, WxH or WxHxD. An even side grows by one"},
                 {"joint", Kind::flag, "false", "Fit all three colours of the guide at once"},
                 ops::border_parameter,
                 neighbourhood::missing_parameter}},
       .compose = guided},
      arithmetic::define({"precise",
                          "The same values. What is computed from them is float64, unless they have 8 bits",
                          {{"image"}}},
                         [](arithmetic::Builder&, arithmetic::Pixels inputs) { return inputs[0]; },
                         {.treats_channels_alike = true, .widens = true})};
}

}  // namespace glconv::edge_preserving
