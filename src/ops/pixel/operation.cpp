#include "ops/pixel/operation.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/values.hpp"
#include "glconv/pixel.hpp"
#include "ops/pixel/problem.hpp"
#include "reference/pixel.hpp"

namespace glconv {
namespace pixel {
namespace {

using ops::Arguments;
using ops::Interval;
using ops::Kind;

/// A change of scale and type, or an sRGB curve.
class Conversion final : public PerPixel {
 public:
  /// With `white_by_type`, the tone's white is set by for_format().
  Conversion(const Tone& tone, std::optional<PixelType> type, bool white_by_type = false)
      : tone_(tone), type_(type), white_by_type_(white_by_type) {
    check_tone(tone);
  }

  Spec spec(const ops::Call& call) const override {
    return {pixel::Operation::convert, {call.inputs[0].format}, {call.outputs[0].format}, tone_};
  }
  std::optional<PixelType> result_type() const override { return type_; }
  bool runs_in_groups() const override { return true; }

  ops::OperationPtr for_format(Format format) const override {
    auto fitted = std::make_shared<Conversion>(*this);
    fitted->format_ = format;
    if (white_by_type_) fitted->tone_.white = is_integer(format.type) ? highest_value(format.type) : 1;
    return fitted;
  }

  Interval range(std::span<const Interval> inputs, std::span<const Format> formats) const override {
    Interval range{.may_be_nan = inputs[0].may_be_nan};
    for (const double end : {inputs[0].low, inputs[0].high}) {
      for (const bool is_alpha : {false, formats[0].alpha})
        range.include(Interval::of(reference::toned(tone_, end, is_alpha)));
    }
    // Whole ends say nothing of the values between them.
    range.is_whole &= inputs[0].is_whole && inputs[0].high - inputs[0].low <= 1;
    if (!type_ || !is_integer(*type_)) return range;
    if (range.may_be_nan) range.include({0, 0});
    const auto stored = [&](double value) {
      return std::clamp(std::rint(value), lowest_value(*type_), highest_value(*type_));
    };
    return {stored(range.low), stored(range.high), false, true};
  }

  std::optional<LinearStep> linear() const override {
    if (tone_.curve != Curve::none || (type_ && is_integer(*type_))) return std::nullopt;
    return LinearStep{.taps = Kernel::separable({tone_.scale}, {1}), .offset = tone_.offset};
  }

  ops::Fusing fusing(Format input, PixelType output, bool) const override {
    // Its own variants round every tie to even, which may take a wider arithmetic.
    const bool keeps_ties =
        !tone_.scales() || conversion_arithmetic(input.type, output, tone_) == PixelType::f32;
    return tone_.is_identity() || (is_tame() && keeps_ties) ? ops::Fusing::conversion : ops::Fusing::never;
  }

  std::vector<fused::Term> lower(fused::Builder& builder, std::span<const fused::Pixel> inputs,
                                 PixelType) const override {
    std::vector<fused::Term> channels = inputs[0].channels;
    const auto code = tone_.curve == Curve::decode_srgb ? fused::Code::decode_srgb : fused::Code::encode_srgb;
    for (int i = 0; i < std::ssize(channels); ++i) {
      const bool bends = tone_.curve != Curve::none && i < inputs[0].format.color_channels();
      channels[i] =
          bends ? builder.add({.code = code, .operands = {channels[i].instruction()}, .value = tone_.white})
                : scaled(channels[i], tone_.scale, tone_.offset);
    }
    return channels;
  }

  std::optional<Tone> tone_for_stores() const override {
    return is_tame() ? std::optional(tone_) : std::nullopt;
  }

  // Rounding to a narrower type is part of a conversion's result. Weighting by an alpha that was moved
  // through zero would magnify the rounding of the offset.
  std::optional<Tone> tone_for_loads() const override {
    const bool rounds = type_.value_or(PixelType::f32) != PixelType::f32;
    const bool moves_alpha = format_.alpha && (tone_.offset != 0 || tone_.scale < 0);
    return rounds || moves_alpha ? std::nullopt : tone_for_stores();
  }

 private:
  /// Whether float32 is all that it needs.
  bool is_tame() const {
    const auto is_moderate = [](double value) { return std::abs(value) < 1e10; };
    return arithmetic_type(format_.type) == PixelType::f32 &&
           arithmetic_type(type_.value_or(PixelType::f32)) == PixelType::f32 && is_moderate(tone_.scale) &&
           is_moderate(1 / tone_.scale) && is_moderate(tone_.offset);
  }

  Tone tone_;
  std::optional<PixelType> type_;
  bool white_by_type_;
  Format format_;
};

/// Its inputs are the image, the mask and, unless there is a value, the source.
class Masked final : public PerPixel {
 public:
  explicit Masked(std::vector<double> value) : value_(std::move(value)) {}

  Spec spec(const ops::Call& call) const override {
    return {value_.empty() ? pixel::Operation::masked_copy : pixel::Operation::masked_fill,
            ops::formats_of(call.inputs),
            {call.outputs[0].format},
            {},
            value_};
  }

  Size size(std::span<const Size> inputs) const override {
    for (const Size other : {inputs.front(), inputs.back()})
      check_size("the mask", inputs[mask_input], other);
    return inputs.front();
  }

  Format format(std::span<const Format> inputs) const override {
    check_mask(inputs[mask_input]);
    if (!value_.empty()) check_value(value_, inputs.front());
    if (value_.empty() && inputs.back().channels != inputs.front().channels)
      fail<InvalidArgument>("cannot copy from {} into {}", to_string(inputs.back()),
                            to_string(inputs.front()));
    return inputs.front();
  }

  Interval range(std::span<const Interval> inputs, std::span<const Format>) const override {
    Interval range = inputs.front();
    if (value_.empty()) range.include(inputs.back());
    for (const double value : value_) range.include(Interval::of(value));
    return range;
  }

 private:
  std::vector<double> value_;
};

class WithNumbersOfCall final : public PerPixel {
 public:
  WithNumbersOfCall(pixel::Operation operation, bool shifted) : operation_(operation), shifted_(shifted) {}

  Spec spec(const ops::Call& call) const override {
    return {operation_,
            ops::formats_of(call.inputs),
            ops::formats_of(call.outputs),
            tone_of(call),
            {call.numbers.begin() + 2, call.numbers.end()},
            shifted_};
  }
  void prepare(tuner::Solver& solver, const ops::Call& call) const override {
    static_cast<Solver&>(solver).set(tone_of(call), std::span(call.numbers).subspan(2));
  }
  bool takes_regions() const override { return true; }

 private:
  static Tone tone_of(const ops::Call& call) { return {call.numbers[0], call.numbers[1]}; }

  pixel::Operation operation_;
  bool shifted_;
};

ops::Definition curve_row(std::string_view name, std::string_view summary, Curve curve) {
  return {{name,
           summary,
           {{"image"}, {"white", Kind::number, "none", "By default an integer type's largest value, or 1"}}},
          [curve](const Arguments& arguments) {
            const Tone tone{.curve = curve, .white = arguments.optional_number("white").value_or(1)};
            return std::make_shared<Conversion>(tone, std::nullopt, !arguments.has("white"));
          }};
}

Step curve_step(std::string_view name, std::optional<double> white) {
  if (white) return call(name, {Node::input(), *white});
  return call(name, {Node::input()});
}

}  // namespace

std::unique_ptr<tuner::Problem> PerPixel::problem(const ops::Call& call) const {
  return std::make_unique<Problem>(spec(call), call.outputs[0].size());
}

std::vector<tuner::Expectation> PerPixel::expect(std::span<const Image> inputs, const ops::Call& call) const {
  return pixel::expect(spec(call), call.outputs[0].size(), inputs);
}

std::vector<reference::Answer> PerPixel::answers_at(int output, glm::ivec3 pixel,
                                                    std::span<const Image> inputs,
                                                    const ops::Call& call) const {
  return pixel::answers_at(spec(call), inputs, output, pixel);
}

ops::OperationPtr with_numbers_of_call(Operation operation, bool shifted) {
  return std::make_shared<WithNumbersOfCall>(operation, shifted);
}

const ops::OperationPtr& plain_copy() {
  static const ops::OperationPtr copy = std::make_shared<Conversion>(Tone(), std::nullopt);
  return copy;
}

ops::Definitions definitions() {
  return {
      {{"convert",
        "scale * value + offset in every channel, rounded and saturated to a type",
        {{"image"},
         {"type", Kind::word, "", "u8, u16, i16, i32, f16, f32 or f64"},
         {"scale", Kind::number, "1", "Multiplies the values"},
         {"offset", Kind::number, "0", "Is then added"}}},
       [](const Arguments& arguments) {
         return std::make_shared<Conversion>(Tone{arguments.number("scale"), arguments.number("offset")},
                                             parse_pixel_type(arguments.word("type")));
       }},
      curve_row("decode_srgb", "From sRGB to linear light, in the same units", Curve::decode_srgb),
      curve_row("encode_srgb", "From linear light to sRGB, in the same units", Curve::encode_srgb),
      {{"fill",
        "Sets the pixels where the mask is not 0",
        {{"image"}, {"mask"}, {"value", Kind::numbers, "", "One number, or one for each channel"}}},
       [](const Arguments& arguments) { return std::make_shared<Masked>(arguments.numbers("value")); }},
      {{"copy",
        "Takes the pixels where the mask is not 0 from the source",
        {{"image"}, {"mask"}, {"source"}}},
       [](const Arguments&) { return std::make_shared<Masked>(std::vector<double>()); }},
  };
}

}  // namespace pixel

Step steps::convert(PixelType type, double scale, double offset) {
  NamedArguments named;
  if (scale != 1) named.emplace_back("scale", scale);
  if (offset != 0) named.emplace_back("offset", offset);
  return call("convert", {Node::input(), std::string(to_string(type))}, named);
}

Step steps::fill(std::vector<double> value, SideImage mask) {
  if (value.empty()) fail<InvalidArgument>("there is no value to fill in");
  pixel::check_mask(mask.format());
  return call("fill", {Node::input(), Node(std::move(mask)), ops::argument_for(value)});
}

Step steps::copy(SideImage source, SideImage mask) {
  pixel::check_mask(mask.format());
  pixel::check_size("the mask", mask.size(), source.size());
  return call("copy", {Node::input(), Node(std::move(mask)), Node(std::move(source))});
}

Step steps::decode_srgb(std::optional<double> white) { return pixel::curve_step("decode_srgb", white); }
Step steps::encode_srgb(std::optional<double> white) { return pixel::curve_step("encode_srgb", white); }

}  // namespace glconv
