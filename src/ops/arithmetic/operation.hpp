#pragma once

#include "ops/table.hpp"

namespace glconv::arithmetic {

using fused::Builder;
using fused::Code;
using fused::Pixel;
using fused::Term;
using Pixels = std::span<const Pixel>;

/// An operation on single pixels, which is given by the instructions that it writes.
class Arithmetic final : public ops::Operation {
 public:
  using Rule = std::function<Pixel(Builder&, Pixels)>;

  struct Traits {
    /// Of its first inputs. It wants the pixels of the others.
    std::vector<ops::Use> uses = {};
    bool treats_channels_alike = false;
    bool depends_on_place = false;
    bool depends_on_plane = false;
    bool takes_only_lines_as_tables = false;
    /// Whether its result is float64 between steps, unless its input has 8 bits.
    bool widens = false;
  };

  Arithmetic(Rule rule, Traits traits) : rule_(std::move(rule)), traits_(std::move(traits)) {}

  Size size(std::span<const Size> inputs) const override;
  Format format(std::span<const Format> inputs) const override;
  std::optional<PixelType> exact_type(PixelType input) const override {
    return traits_.widens && input != PixelType::u8 ? std::optional(PixelType::f64) : std::nullopt;
  }
  ops::Interval range(std::span<const ops::Interval> inputs, std::span<const Format> formats) const override;
  bool depends_on_plane() const override { return traits_.depends_on_plane; }
  ops::Use use(int input) const override;
  std::optional<Reach> reach() const override;
  void choose_windows(ops::Call& call) const override;
  bool runs_in_groups() const override { return traits_.treats_channels_alike; }
  bool is_arithmetic() const override { return true; }
  ops::Fusing fusing(Format, PixelType, bool) const override { return ops::Fusing::arithmetic; }
  std::vector<Term> lower(Builder& builder, Pixels inputs, PixelType output) const override;

 private:
  Pixel apply_to_images(Builder& builder, std::span<const Format> formats) const;

  Rule rule_;
  Traits traits_;
};

/// A row for an operation that has no arguments but its images.
ops::Definition define(FunctionInfo info, Arithmetic::Rule rule, Arithmetic::Traits traits = {});

/// These colours, with the alpha of the first of `sources` that has one.
Pixel with_alpha_of(std::vector<Term> colors, Pixels sources);
std::vector<Term> colors_of(const Pixel& pixel);

ops::Definitions math_definitions();
ops::Definitions channel_definitions();
ops::Definitions place_definitions();

}  // namespace glconv::arithmetic
