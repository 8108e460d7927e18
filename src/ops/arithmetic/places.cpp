// The functions that know where a pixel is, or that read an image elsewhere.
#include <numbers>

#include "core/fail.hpp"
#include "core/names.hpp"
#include "ops/arithmetic/operation.hpp"

namespace glconv::arithmetic {
namespace {

using fused::apply;
using ops::Arguments;
using ops::Kind;
using ops::Use;

Term length(Builder& builder, int table, int axis) { return builder.add({Code::length, {}, table, axis}); }

Node position_on_lattice(const ops::LatticeCall& on, int axis) {
  const Node position = call(axis == 0 ? "x" : "y", on.images);
  return axis == 0 ? position * on.lattice.cell.width + on.lattice.x
                   : position * on.lattice.cell.height + on.lattice.y;
}

ops::Definition measure(std::string_view name, std::string_view summary, Code code, int axis,
                        Node (*on_lattice)(const ops::LatticeCall&)) {
  ops::Definition row =
      define({name, summary, {{"image"}}},
             [=](Builder& builder, Pixels) {
               return with_alpha_of({builder.add({code, {}, -1, axis})}, {});
             },
             {.uses = {Use::layout}, .treats_channels_alike = true, .depends_on_place = true});
  row.on_lattice = on_lattice;
  return row;
}

/// `length` at each pixel of the call's image.
Node flat(const ops::LatticeCall& on, int length) { return call("x", on.images) * 0 + length; }

ops::OperationPtr noise(const Arguments& arguments) {
  enum class Distribution : std::uint8_t { normal, uniform };
  constexpr std::array<std::string_view, 2> names = {"normal", "uniform"};
  const auto distribution = parse_name<Distribution>("distribution", names, arguments.word("distribution"));
  const auto rule = [=](Builder& builder, Pixels inputs) {
    const Term seed = inputs[1].channels.front();
    if (seed.known() && !(std::abs(*seed.known()) < 0x1p31 && *seed.known() == std::rint(*seed.known())))
      fail<InvalidArgument>("a seed is a whole number below 2**31, not {}", *seed.known());
    const auto uniform = [&](int stream) { return builder.add({Code::noise, {seed.instruction()}, stream}); };
    std::vector<Term> colors;
    for (int channel = 0; channel < inputs[0].format.color_channels(); ++channel) {
      const Term first = uniform(2 * channel);
      // Box and Muller's transform.
      colors.push_back(distribution == Distribution::uniform
                           ? first
                           : apply(Code::sqrt, {-2 * apply(Code::log, {1 - first})}) *
                                 apply(Code::cos, {2 * std::numbers::pi * uniform(2 * channel + 1)}));
    }
    return with_alpha_of(std::move(colors), {});
  };
  return std::make_shared<Arithmetic>(
      rule, Arithmetic::Traits{.uses = {Use::layout}, .depends_on_place = true, .depends_on_plane = true});
}

/// Between the values at the whole places around `place`, which is clamped to `count` of them.
Term interpolated(Term place, Term count, FunctionRef<Term(Term whole_place)> value_at) {
  place = apply(Code::min, {apply(Code::max, {place, 0}), count - 1});
  const Term below = apply(Code::floor, {place});
  const Term share = place - below;
  const Term first = value_at(below);
  const Term next = value_at(below + 1);
  // A NaN under a zero weight stays out. The limits keep rounding from leaving the two values' range.
  const Term blend = apply(Code::max, {first * (1 - share) + next * share, apply(Code::min, {first, next})});
  return select(share, apply(Code::min, {blend, apply(Code::max, {first, next})}), first);
}

ops::OperationPtr lookup(const Arguments& arguments) {
  const double low = arguments.number("low");
  const std::optional<double> high = arguments.optional_number("high");
  if (high == low) fail<InvalidArgument>("low and high have to differ");
  const auto rule = [=, interpolates = arguments.flag("interpolate")](Builder& builder, Pixels inputs) {
    const Pixel& table = inputs[1];
    const int colors = inputs[0].format.color_channels();
    const int columns = table.format.color_channels();
    if (colors != 1 && columns != 1 && colors != columns)
      fail<InvalidArgument>("a table for {} colour channels has one channel or as many, not {}", colors,
                            columns);
    const Term count = length(builder, table.table, 0) * length(builder, table.table, 1);
    std::vector<Term> results;
    for (int channel = 0; channel < std::max(colors, columns); ++channel) {
      Term place = scaled(inputs[0].channels[std::min(channel, colors - 1)], 1, -low);
      if (high) place = place * (count - 1) / (*high - low);
      // The table is a row or a column, and the other place is clamped.
      const auto entry = [&](Term at) {
        return builder.fetch(table, std::min(channel, columns - 1), at, at);
      };
      const Term nearest = apply(Code::round, {place});
      results.push_back(interpolates ? interpolated(place, count, entry)
                                     : select(apply(Code::is_nan, {place}),
                                              apply(Code::min, {place, entry(nearest)}), entry(nearest)));
    }
    return with_alpha_of(std::move(results), inputs.first(1));
  };
  return std::make_shared<Arithmetic>(
      rule, Arithmetic::Traits{.uses = {Use::pixels, Use::table}, .takes_only_lines_as_tables = true});
}

Image table_image(const Arguments& arguments) {
  const Kernel matrix = arguments.matrix("entries");
  if (matrix.depth() > 1) fail<InvalidArgument>("a table is a matrix, not {}", to_string(matrix.size()));
  const int channels = matrix.height() == 1 ? 1 : matrix.width();
  const std::vector<double> values = matrix.weights();
  Image image({static_cast<int>(values.size()) / channels, 1},
              {parse_pixel_type(arguments.word("type")), channels});
  for (int i = 0; i < std::ssize(values); ++i) image.set(i / channels, 0, i % channels, values[i]);
  return image;
}

Pixel sample(Builder& builder, Pixels inputs) {
  const Pixel& image = inputs[0];
  if (inputs[1].format.color_channels() != 1 || inputs[2].format.color_channels() != 1)
    fail<InvalidArgument>("x and y have one channel each");
  const auto sampled = [&](FunctionRef<Term(Term column, Term row)> value_at) {
    return interpolated(inputs[2].channels[0], length(builder, image.table, 1), [&](Term row) {
      return interpolated(inputs[1].channels[0], length(builder, image.table, 0),
                          [&](Term column) { return value_at(column, row); });
    });
  };
  const Format format = image.format;
  const auto alpha_at = [&](Term column, Term row) {
    return builder.fetch(image, format.channels - 1, column, row);
  };
  Pixel result{format};
  for (int channel = 0; channel < format.channels; ++channel) {
    const bool is_weighted = format.alpha && !format.premultiplied && channel < format.color_channels();
    Term value = sampled([&](Term column, Term row) {
      const Term own = builder.fetch(image, channel, column, row);
      return is_weighted ? own * alpha_at(column, row) : own;
    });
    if (is_weighted) value = value / apply(Code::max, {sampled(alpha_at), 1e-30});
    // The limit shows that the result fits its type.
    if (is_weighted && is_integer(format.type)) value = apply(Code::min, {value, highest_value(format.type)});
    result.channels.push_back(value);
  }
  return result;
}

/// The colours of a mosaic, and the fields of a frame, each get noise of their own.
Node noise_on_lattice(const ops::LatticeCall& on) {
  constexpr double seeds_apart = 104729;
  const double place = 2 * (on.lattice.x + on.lattice.y * on.lattice.cell.width);
  return call("noise", {on.images[0], std::get<Node>(on.images[1].value()) - std::floor(place) * seeds_apart},
              on.given);
}

Node sample_on_lattice(const ops::LatticeCall& on) {
  const auto place = [&](int axis) { return std::get<Node>(on.images[1 + axis].value()); };
  return call("sample", {on.images[0], (place(0) - on.lattice.x) / on.lattice.cell.width,
                         (place(1) - on.lattice.y) / on.lattice.cell.height});
}

}  // namespace

ops::Definitions place_definitions() {
  ops::Definition sampling = define(
      {"sample", "The image at these places, bilinear, with its edges repeated", {{"image"}, {"x"}, {"y"}}},
      sample, {.uses = {Use::table}, .depends_on_place = true});
  sampling.on_lattice = sample_on_lattice;
  return {
      measure("x", "Each pixel's column, from 0", Code::position, 0,
              [](const ops::LatticeCall& on) { return position_on_lattice(on, 0); }),
      measure("y", "Each pixel's row, from 0 at the top", Code::position, 1,
              [](const ops::LatticeCall& on) { return position_on_lattice(on, 1); }),
      measure("width", "The image's width, at each pixel", Code::length, 0,
              [](const ops::LatticeCall& on) { return flat(on, on.lattice.picture.width); }),
      measure("height", "The image's height, at each pixel", Code::length, 1,
              [](const ops::LatticeCall& on) { return flat(on, on.lattice.picture.height); }),
      {.info = {"noise",
                "Random values for each pixel, plane and colour channel, the same on every device",
                {{"image"},
                 {"seed", Kind::image, "0", "A whole number below 2**31"},
                 {"distribution", Kind::word, "normal", "normal, of deviation 1; or uniform, from 0 to 1"}}},
       .make = noise,
       .on_lattice = noise_on_lattice},
      {{"lookup",
        "Takes each value through a table, whose ends repeat",
        {{"image"},
         {"table", Kind::image, "", "A matrix with a row for each entry, or an image of one row"},
         {"low", Kind::number, "0", "The value that gives the first entry", -1e300, 1e300},
         {"high", Kind::number, "none", "The value that gives the last; by default entries lie 1 apart",
          -1e300, 1e300},
         {"interpolate", Kind::flag, "true", "Blend two entries, or else take the nearest"}}},
       lookup},
      {.info = {"table",
                "An image of one row, for lookup",
                {{"entries", Kind::kernel, "", "A row for each, or one row of them all"},
                 {"type", Kind::word, "f32", "Its pixel type"}}},
       .image = table_image},
      sampling,
  };
}

}  // namespace glconv::arithmetic
