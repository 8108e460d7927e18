#include "ops/arithmetic/operation.hpp"

#include <algorithm>

#include "core/accuracy.hpp"
#include "core/fail.hpp"
#include "reference/program.hpp"

namespace glconv::arithmetic {

Size Arithmetic::size(std::span<const Size> inputs) const {
  Size size;
  for (int i = 0; i < std::ssize(inputs); ++i) {
    if (inputs[i].empty()) continue;
    if (use(i) == ops::Use::table) {
      if (traits_.takes_only_lines_as_tables && std::min(inputs[i].width, inputs[i].height) > 1)
        fail<InvalidArgument>("a table is one row or column of pixels, not {}", to_string(inputs[i]));
    } else if (!size.empty() && inputs[i] != size) {
      fail<InvalidArgument>("its images are {} and {}, but have to be of one size", to_string(size),
                            to_string(inputs[i]));
    } else {
      size = inputs[i];
    }
  }
  return size.empty() ? Size{1, 1} : size;
}

Pixel Arithmetic::apply_to_images(Builder& builder, std::span<const Format> formats) const {
  std::vector<Pixel> inputs;
  inputs.reserve(formats.size());
  for (int i = 0; i < std::ssize(formats); ++i)
    inputs.push_back(use(i) == ops::Use::table ? builder.table(formats[i]) : builder.image(formats[i]));
  return rule_(builder, inputs);
}

Format Arithmetic::format(std::span<const Format> inputs) const {
  Builder builder;
  return apply_to_images(builder, inputs).format;
}

ops::Interval Arithmetic::range(std::span<const ops::Interval> inputs,
                                std::span<const Format> formats) const {
  Builder builder;
  const Pixel result = apply_to_images(builder, formats);
  builder.output(result.format, result.channels);
  std::vector<int> kept;
  const program::Program program = std::move(builder).finish(PixelType::f64, kept);
  std::vector<ops::Interval> ranges(kept.size());
  std::ranges::transform(kept, ranges.begin(), [&](int input) { return inputs[input]; });
  ops::Interval all;
  for (const ops::Interval channel : reference::output_ranges(program, ranges)) all.include(channel);
  return all;
}

std::vector<Term> Arithmetic::lower(Builder& builder, Pixels inputs, PixelType output) const {
  builder.arithmetic = PixelType::f32;
  for (const Pixel& input : inputs)
    builder.arithmetic = std::max(builder.arithmetic, sum_type(input.format.type, output));
  return rule_(builder, inputs).channels;
}

ops::Use Arithmetic::use(int input) const {
  return input < std::ssize(traits_.uses) ? traits_.uses[input] : ops::Use::pixels;
}

std::optional<Reach> Arithmetic::reach() const {
  return traits_.depends_on_place ? std::nullopt : std::optional(Reach());
}

void Arithmetic::choose_windows(ops::Call& call) const {
  ops::choose_windows_by_reach(call, {}, [&](int input) {
    return use(input) == ops::Use::table || call.inputs[input].whole != call.outputs.front().whole;
  });
}

ops::Definition define(FunctionInfo info, Arithmetic::Rule rule, Arithmetic::Traits traits) {
  ops::OperationPtr operation = std::make_shared<const Arithmetic>(std::move(rule), std::move(traits));
  return {std::move(info), [operation](const ops::Arguments&) { return ops::OperationPtr(operation); }};
}

Pixel with_alpha_of(std::vector<Term> colors, Pixels sources) {
  Pixel result{{PixelType::f32, static_cast<int>(colors.size())}, std::move(colors)};
  const auto found = std::ranges::find_if(sources, [](const Pixel& one) { return one.format.alpha; });
  for (const Pixel& source : sources) {
    if (source.format.alpha && source.format.premultiplied != found->format.premultiplied)
      fail<InvalidArgument>("one image has premultiplied alpha and another straight; convert one of them");
  }
  // Only grey and RGB can have alpha.
  if (found == sources.end() || (result.format.channels != 1 && result.format.channels != 3)) return result;
  result.channels.push_back(found->channels.back());
  result.format = {PixelType::f32, result.format.channels + 1, true, found->format.premultiplied};
  return result;
}

std::vector<Term> colors_of(const Pixel& pixel) {
  return {pixel.channels.begin(), pixel.channels.begin() + pixel.format.color_channels()};
}

}  // namespace glconv::arithmetic
