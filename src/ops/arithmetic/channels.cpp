// The functions that pick, merge and mix channels.
#include "core/fail.hpp"
#include "ops/arithmetic/operation.hpp"

namespace glconv::arithmetic {
namespace {

using ops::Arguments;
using ops::Kind;

ops::OperationPtr operation(Arithmetic::Rule rule) {
  return std::make_shared<Arithmetic>(std::move(rule), Arithmetic::Traits());
}

Pixel plain(std::vector<Term> channels) { return with_alpha_of(std::move(channels), {}); }

ops::OperationPtr channel(const Arguments& arguments) {
  return operation([index = arguments.integer("index")](Builder&, Pixels inputs) {
    const int count = inputs[0].format.channels;
    if (index >= count || index < -count)
      fail<InvalidArgument>("there is no channel {} in an image of {}; they count from 0", index, count);
    return plain({inputs[0].channels[index < 0 ? index + count : index]});
  });
}

Pixel alpha(Builder&, Pixels inputs) {
  if (!inputs[0].format.alpha) fail<InvalidArgument>("the image has no alpha");
  return plain({inputs[0].channels.back()});
}

Pixel merge(Builder&, Pixels inputs) {
  constexpr std::size_t most_channels = 4096;
  std::vector<Term> colors;
  for (const Pixel& input : inputs) std::ranges::copy(colors_of(input), std::back_inserter(colors));
  if (colors.size() > most_channels)
    fail<InvalidArgument>("the result would have over {} channels", most_channels);
  return with_alpha_of(std::move(colors), inputs);
}

Pixel with_alpha(Builder&, Pixels inputs) {
  const Format format = inputs[0].format;
  if (format.color_channels() != 1 && format.color_channels() != 3)
    fail<InvalidArgument>("only grey and RGB can have alpha, not {} channels", format.color_channels());
  if (inputs[1].format.color_channels() != 1)
    fail<InvalidArgument>("alpha has one channel, not {}", inputs[1].format.color_channels());
  Pixel result{{format.type, format.color_channels() + 1, true, format.premultiplied}, colors_of(inputs[0])};
  const Term alpha = inputs[1].channels.front();
  if (format.premultiplied) {
    const Term former = inputs[0].channels.back();
    for (Term& color : result.channels) color = select(former, color * alpha / former, 0);
  }
  result.channels.push_back(alpha);
  return result;
}

/// A NaN under a zero weight stays out.
Pixel mixed(Builder& builder, const Pixel& input, const Kernel& matrix) {
  const int channels = input.format.color_channels();
  if (matrix.width() != channels && matrix.width() != channels + 1) {
    fail<InvalidArgument>(
        "{} colour channels need a matrix of as many columns, or one more for offsets, not {}", channels,
        matrix.width());
  }
  std::vector<Term> colors;
  for (int row = 0; row < matrix.height(); ++row) {
    std::optional<Term> sum;
    for (int column = 0; column < matrix.width(); ++column) {
      if (matrix.at(column, row) == 0) continue;
      const Term part =
          scaled(column < channels ? input.channels[column] : builder.constant(1), matrix.at(column, row), 0);
      sum = sum ? *sum + part : part;
    }
    colors.push_back(sum.value_or(builder.constant(0)));
  }
  return with_alpha_of(std::move(colors), {&input, 1});
}

ops::OperationPtr color_matrix(const Arguments& arguments) {
  const Kernel matrix = arguments.matrix("matrix");
  if (matrix.depth() > 1) fail<InvalidArgument>("it needs a matrix, not {}", to_string(matrix.size()));
  return operation([matrix](Builder& builder, Pixels inputs) { return mixed(builder, inputs[0], matrix); });
}

Pixel luma(Builder& builder, Pixels inputs) {
  const int channels = inputs[0].format.color_channels();
  if (channels != 1 && channels != 3)
    fail<InvalidArgument>("it needs grey or RGB, not {} colour channels", channels);
  return channels == 1 ? inputs[0] : mixed(builder, inputs[0], Kernel{{0.3, 0.59, 0.11}});
}

ops::Definition across_channels(std::string_view name, std::string_view summary, Code code,
                                bool averages = false) {
  return define({name, summary, {{"image"}}}, [=](Builder&, Pixels inputs) {
    const std::vector<Term> colors = colors_of(inputs[0]);
    Term result = colors.front();
    for (const Term next : std::span(colors).subspan(1)) result = fused::apply(code, {result, next});
    return with_alpha_of(
        {averages && colors.size() > 1 ? result / static_cast<double>(colors.size()) : result}, inputs);
  });
}

}  // namespace

ops::Definitions channel_definitions() {
  return {
      {{"channel",
        "One channel, without alpha; also image[index]",
        {{"image"}, {"index", Kind::integer, "", "From 0, or from -1 for the last", -1e6, 1e6}}},
       channel},
      define({"alpha", "The alpha channel", {{"image"}}}, alpha),
      define({"colors", "The image without its alpha", {{"image"}}},
             [](Builder&, Pixels inputs) { return plain(colors_of(inputs[0])); }),
      define({"merge", "The colour channels of all, in order", {{"first"}, {"more", Kind::images}}}, merge),
      define({"with_alpha", "The image's colours under this alpha", {{"image"}, {"alpha"}}}, with_alpha),
      {{"color_matrix",
        "Mixes the colour channels",
        {{"image"},
         {"matrix", Kind::kernel, "", "A row for each channel of the result; a further column is added"}}},
       color_matrix},
      define({"luma", "0.3 R + 0.59 G + 0.11 B", {{"image"}}}, luma),
      across_channels("channel_sum", "The sum of each pixel's colour channels", Code::add),
      across_channels("channel_mean", "The mean of each pixel's colour channels", Code::add, true),
      across_channels("channel_min", "The least of each pixel's colour channels", Code::min),
      across_channels("channel_max", "The greatest of each pixel's colour channels", Code::max),
  };
}

}  // namespace glconv::arithmetic
