#include <algorithm>

#include <fmt/core.h>

#include "core/fail.hpp"
#include "glconv/kernels.hpp"
#include "ops/neighbourhood/operation.hpp"
#include "ops/rank/operation.hpp"

namespace glconv::rank {
namespace {

using ops::Arguments;
using ops::Kind;
using Images = std::span<const Node>;

/// The arguments that stand for a footprint, as the text of a generator.
std::string shorthand(const Arguments& arguments) {
  const bool is_round = arguments.has("radius");
  if ((arguments.has("size") ? 1 : 0) + (is_round ? 1 : 0) + (arguments.has("footprint") ? 1 : 0) > 1)
    fail<InvalidArgument>("give just one of size, radius and footprint");
  if (arguments.has("radius_z") && !is_round) fail<InvalidArgument>("radius_z needs a radius");
  if (!is_round) return fmt::format("box:size={}", arguments.has("size") ? arguments.word("size") : "3");
  if (!arguments.has("radius_z")) return fmt::format("disk:radius={},whole=1", arguments.word("radius"));
  return fmt::format("ball:radius={},radius_z={},whole=1", arguments.word("radius"),
                     arguments.word("radius_z"));
}

Footprint footprint_of(const Arguments& arguments) {
  const std::string text = shorthand(arguments);
  // Until compose() has turned units into a kernel's text, any footprint will do.
  Footprint footprint(arguments.has("footprint") ? arguments.matrix("footprint")
                      : needs_pixel_size(text)   ? Kernel{{1.0}}
                                                 : parse_kernel(text));
  if (!arguments.has("anchor")) return footprint;
  const std::vector<double> place = arguments.numbers("anchor");
  const auto is_whole = [](double value) { return std::abs(value) < 1e9 && value == std::rint(value); };
  if (place.size() < 2 || place.size() > 3 || !std::ranges::all_of(place, is_whole))
    fail<InvalidArgument>("the anchor is a column, a row and perhaps a plane, as in [0 2]");
  return footprint.anchored_at({place[0], place[1], place.size() > 2 ? place[2] : footprint.anchor().z});
}

using RankRule = int (*)(const Arguments&, int count);

int middle(const Arguments&, int count) { return count / 2; }
int first(const Arguments&, int) { return 0; }
int last(const Arguments&, int count) { return count - 1; }

int by_percent(const Arguments& arguments, int count) {
  return std::min(static_cast<int>(count * arguments.number("percent") / 100), count - 1);
}

int by_number(const Arguments& arguments, int count) {
  const int rank = arguments.integer("rank");
  if (rank < -count || rank >= count)
    fail<InvalidArgument>("the footprint has {} pixels, so the rank cannot be {}", count, rank);
  return rank < 0 ? rank + count : rank;
}

FunctionInfo info_for(std::string_view name, std::string_view summary,
                      std::optional<ParameterInfo> own = {}) {
  FunctionInfo info{
      name,
      summary,
      {{"image"},
       {"size", Kind::word, "none", "A box: N, WxH or WxHxD. It is 3 unless radius or footprint is given"},
       {"radius", Kind::word, "none", "A disc, of the pixels whose centres lie within it"},
       {"radius_z", Kind::word, "none", "Makes that a ball, which reaches so far across planes"},
       {"footprint", Kind::kernel, "none",
        "Any shape: the non-zero values of a matrix, a generator or a file"},
       ops::border_parameter,
       neighbourhood::missing_parameter,
       {"anchor", Kind::numbers, "none",
        "The column, row and plane of the footprint that lie over the output"}}};
  if (own) info.parameters.insert(info.parameters.begin() + 1, *own);
  return info;
}

/// Only a kernel's text is resolved once the pixel size is known, so lengths with units become one.
std::optional<Node> with_units_in_footprint(std::string_view name, const ops::Composition& call) {
  const std::string text = shorthand(call.values);
  if (!needs_pixel_size(text)) return std::nullopt;
  NamedArguments given = call.given;
  std::erase_if(given,
                [](const auto& named) { return named.first == "size" || named.first.starts_with("radius"); });
  given.emplace_back("footprint", text);
  return glconv::call(name, {call.images[0]}, given);
}

ops::Definition filter(FunctionInfo info, RankRule rule, bool reflects = false) {
  const auto make = [=](const Arguments& arguments) {
    const Footprint footprint = footprint_of(arguments);
    return operation_for(
        neighbourhood::neighbourhood_for(reflects ? footprint.reflected() : footprint, arguments),
        rule(arguments, footprint.count()));
  };
  const auto compose = [name = info.name](const ops::Composition& call) {
    return with_units_in_footprint(name, call);
  };
  return {.info = std::move(info), .make = make, .compose = compose};
}

/// Applies a function under the footprint that was given.
using Under = FunctionRef<Node(std::string_view function, const Node& image)>;

ops::Definition compound(std::string_view name, std::string_view summary, Node (*rule)(const Node&, Under)) {
  return {.info = info_for(name, summary),
          .compose = [rule](const ops::Composition& given) -> std::optional<Node> {
            return rule(given.images[0], [&](std::string_view function, const Node& image) {
              return call(function, {image}, given.given);
            });
          }};
}

/// It can be negative only beside a border, or without the anchor, and would then rule out unsigned types.
Node excess(const Node& larger, const Node& smaller) { return call("excess", {larger, smaller}); }

}  // namespace

ops::Definitions definitions() {
  return {
      filter(info_for("median", "The middle value under a footprint"), middle),
      filter(info_for(
                 "percentile", "The value that a share of those under a footprint lie below",
                 ParameterInfo{"percent", Kind::number, "", "0 is the minimum and 100 the maximum", 0, 100}),
             by_percent),
      filter(info_for(
                 "rank", "The value that so many of those under a footprint lie below",
                 ParameterInfo{"rank", Kind::integer, "", "0 is the minimum and -1 the maximum", -1e9, 1e9}),
             by_number),
      filter(info_for("minimum", "The least value under a footprint"), first),
      filter(info_for("maximum", "The greatest value under a footprint"), last),
      filter(info_for("erode", "Shrinks what is bright: the minimum"), first),
      filter(info_for("dilate", "Grows what is bright: the maximum under the reflected footprint"), last,
             true),
      compound("opening", "Removes bright details that the footprint does not fit into",
               [](const Node& in, Under under) { return under("dilate", under("erode", in)); }),
      compound("closing", "Fills dark details that the footprint does not fit into",
               [](const Node& in, Under under) { return under("erode", under("dilate", in)); }),
      compound("top_hat", "The bright details that an opening removes",
               [](const Node& in, Under under) { return excess(in, under("opening", in)); }),
      compound("black_hat", "The dark details that a closing fills",
               [](const Node& in, Under under) { return excess(under("closing", in), in); }),
      compound("morphological_gradient", "The dilation less the erosion",
               [](const Node& in, Under under) { return excess(under("dilate", in), under("erode", in)); }),
      compound("local_maxima", "1 where nothing under the footprint is higher, and something is lower",
               [](const Node& in, Under under) {
                 const Node top = under("maximum", in);
                 // A comparison would turn what is missing into 0.
                 return nodes::max((in >= top) & (in > under("minimum", in)),
                                   nodes::where(call("isnan", {top}), top, 0));
               }),
  };
}

}  // namespace glconv::rank

glconv::Node glconv::nodes::median(const Node& image, const Argument& size) {
  return call("median", {image, size});
}
