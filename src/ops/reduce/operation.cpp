#include "ops/reduce/operation.hpp"

#include "core/fail.hpp"
#include "core/names.hpp"
#include "glconv/convolution.hpp"
#include "ops/reduce/problem.hpp"

namespace glconv::reduce {
namespace {

using ops::Arguments;
using ops::Kind;

/// Of each channel, alpha included.
class Reduction final : public ops::Operation {
 public:
  Reduction(Statistic statistic, bool skips_nan) : statistic_(statistic), skips_nan_(skips_nan) {}

  Size size(std::span<const Size>) const override { return {1, 1}; }
  bool gives_statistic() const override { return true; }
  ops::Interval range(std::span<const ops::Interval> inputs, std::span<const Format>) const override {
    ops::Interval range = statistic_ == Statistic::sum ? ops::Interval::anything() : inputs.front();
    range.is_whole &= statistic_ != Statistic::mean;
    return range;
  }

  std::unique_ptr<tuner::Problem> problem(const ops::Call& call) const override {
    return make_problem(spec_of(call), call.inputs[0].size());
  }
  std::vector<tuner::Expectation> expect(std::span<const Image> inputs,
                                         const ops::Call& call) const override {
    return {reduce::expect(spec_of(call), inputs[0])};
  }
  bool answers_for_pixels() const override { return false; }

 private:
  Spec spec_of(const ops::Call& call) const {
    return {statistic_, skips_nan_, call.inputs[0].format, call.outputs[0].format.type};
  }

  Statistic statistic_;
  bool skips_nan_;
};

constexpr std::array<std::string_view, 4> names = {"min", "max", "sum", "mean"};

bool skips_nan(const Arguments& arguments) {
  const Missing missing = parse_missing(arguments.word("missing"));
  return arguments.flag("skip_nan") || missing == Missing::keep || missing == Missing::interpolate;
}

template <Statistic statistic>
std::optional<Node> over_channels(std::span<const Node> images, const Arguments& arguments) {
  enum class Channels : std::uint8_t { all, each, each_with_alpha };
  constexpr std::array<std::string_view, 3> choices = {"all", "each", "each_with_alpha"};
  const auto channels = parse_name<Channels>("choice of channels", choices, arguments.word("channels"));
  if (channels == Channels::each_with_alpha) return std::nullopt;
  const std::string name(names[static_cast<std::size_t>(statistic)]);
  NamedArguments named = {{"channels", "each_with_alpha"}};
  if (skips_nan(arguments)) named.emplace_back("skip_nan", true);
  if (parse_missing(arguments.word("missing")) == Missing::spread) named.emplace_back("missing", "spread");
  const Node each = call("colors", {call(name, {images[0]}, named)});
  if (channels == Channels::each) return each;
  if (!skips_nan(arguments) || statistic == Statistic::sum) return call("channel_" + name, {each});
  // A channel may hold nothing but NaN, or more of them than another.
  if (statistic == Statistic::mean)
    return call("sum", {images[0]}, {{"skip_nan", true}}) / call("sum", {~call("isnan", {images[0]})});
  const Node is_empty = call("isnan", {each});
  const Node found =
      call("channel_" + name,
           {nodes::where(is_empty, statistic == Statistic::minimum ? INFINITY : -INFINITY, each)});
  return nodes::where(call("channel_min", {is_empty}), NAN, found);
}

template <Statistic statistic>
ops::Definition row(std::string_view summary) {
  return {.info = {names[static_cast<std::size_t>(statistic)],
                   summary,
                   {{"image"},
                    {"channels", Kind::word, "all",
                     "all: one value for the colours together; each; or each_with_alpha"},
                    {"skip_nan", Kind::flag, "false", "Leave NaN out"},
                    {"missing", Kind::word, "auto", "keep and interpolate leave NaN out too"}}},
          .make =
              [](const Arguments& arguments) {
                return std::make_shared<Reduction>(statistic, skips_nan(arguments));
              },
          .expand = over_channels<statistic>};
}

}  // namespace

ops::Definitions definitions() {
  return {row<Statistic::minimum>("The least value of one image"),
          row<Statistic::maximum>("The greatest value of one image"),
          row<Statistic::sum>("The sum of an image"), row<Statistic::mean>("The mean of an image")};
}

}  // namespace glconv::reduce
