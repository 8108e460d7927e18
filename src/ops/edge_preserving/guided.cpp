// The guided filter (He, Sun and Tang, 2013), as a formula of means.
#include <algorithm>
#include <array>

#include "ops/arithmetic/operation.hpp"
#include "ops/edge_preserving/definitions.hpp"
#include "ops/neighbourhood/operation.hpp"

namespace glconv::edge_preserving {
namespace {

using nodes::where;
using ops::Kind;
using Mean = FunctionRef<Node(const Node&)>;

Node is_missing(const Node& image) { return call("isnan", {image}); }

/// Each window fits the image as slope * guide + level, and a pixel takes the mean fit of its windows.
Node by_each_channel(const Node& image, const Node& guide, const Node& epsilon, Mean mean) {
  const Node usual = mean(guide);
  const Node variance = nodes::max(mean(guide * guide) - usual * usual, 0);
  const Node slope = (mean(guide * image) - usual * mean(image)) / (variance + epsilon);
  return mean(slope) * guide + mean(mean(image) - slope * usual);
}

/// The same with a slope for each of three channels, by Cramer's rule.
Node by_three_channels(const Node& image, const Node& guide, const Node& epsilon, Mean mean) {
  const auto channel = [&](int i) { return call("channel", {guide, i % 3}); };
  const auto covariance = [&](const Node& a, const Node& b) { return mean(a * b) - mean(a) * mean(b); };
  const auto entry = [&](int i, int j) {
    const Node plain = covariance(channel(std::min(i % 3, j % 3)), channel(std::max(i % 3, j % 3)));
    return i % 3 == j % 3 ? plain + epsilon : plain;
  };
  const auto cofactor = [&](int i, int j) {
    return entry(i + 1, j + 1) * entry(i + 2, j + 2) - entry(i + 1, j + 2) * entry(i + 2, j + 1);
  };
  const auto sum_of = [](const auto& term) { return term(0) + term(1) + term(2); };
  const Node determinant = sum_of([&](int j) { return entry(0, j) * cofactor(0, j); });
  const auto slope = [&](int i) {
    return sum_of([&](int j) { return cofactor(i, j) * covariance(image, channel(j)); }) / determinant;
  };
  return sum_of([&](int i) { return mean(slope(i)) * channel(i); }) +
         mean(mean(image) - sum_of([&](int i) { return slope(i) * mean(channel(i)); }));
}

std::optional<Node> guided(const ops::Composition& given) {
  NamedArguments of_means = given.given;
  std::erase_if(of_means,
                [](const auto& named) { return named.first == "epsilon" || named.first == "joint"; });
  if (std::ranges::count(of_means, "size", &NamedArguments::value_type::first) == 0)
    of_means.emplace_back("size", given.values.number("size"));
  of_means.emplace_back("color", "keep_alpha");
  const auto mean = [&](const Node& image) { return call("box", {image}, of_means); };
  const Node epsilon = std::get<Node>(
      std::ranges::find(given.given, "epsilon", &NamedArguments::value_type::first)->second.value());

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
  const Node fitted = (is_joint ? by_three_channels : by_each_channel)(image, guide, epsilon, mean);
  return where(is_missing(is_joint ? call("channel", {guide, 0}) : guide), mean(image), fitted);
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
                 {"size", Kind::word, "9", "Of the windows: N, WxH or WxHxD"},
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
