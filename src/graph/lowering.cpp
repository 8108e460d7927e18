#include "graph/lowering.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/values.hpp"
#include "ops/fused/operation.hpp"

namespace glconv::graph {
namespace {

std::set<int> with_repeated(const Flow& flow, std::span<const int> members) {
  std::set<int> all(members.begin(), members.end());
  std::vector<int> open(members.begin(), members.end());
  while (!open.empty()) {
    const Value& value = flow.values[open.back()];
    open.pop_back();
    for (int i = 0; i < std::ssize(value.inputs); ++i) {
      const int input = value.inputs[i];
      if (value.operation->use(i) == ops::Use::pixels && is_repeated(flow.values[input]) &&
          all.insert(input).second)
        open.push_back(input);
    }
  }
  return all;
}

class Lowering {
 public:
  Lowering(const Flow& flow, bool in_shaders) : flow_(flow), builder_(in_shaders) {}

  void add(int place) {
    const Value& value = flow_.values[place];
    fused::Pixel pixel{value.format};
    if (!value.operation) {
      pixel.channels = {value.parameter < 0 ? builder_.constant(value.number)
                                            : builder_.add({fused::Code::parameter, {}, value.parameter})};
      pixels_[place] = std::move(pixel);
      is_wide_ |= value.parameter >= 0 && program::needs_float64(value.number);
      return;
    }
    std::vector<fused::Pixel> inputs;
    Reach before;
    for (int i = 0; i < std::ssize(value.inputs); ++i) {
      inputs.push_back(read(value.inputs[i], value.operation->use(i)));
      before = ops::wider_of(before, reaches_[value.inputs[i]]);
    }
    pixel.channels = value.operation->lower(builder_, inputs, value.format.type);
    pixels_[place] = std::move(pixel);
    reaches_[place] = ops::sum_of(before, value.operation->reach().value_or(Reach()));
    is_wide_ |= value.format.type == PixelType::f64;
  }

  Task finish(std::vector<int> outputs) && {
    Reach reach;
    for (const int output : outputs) {
      builder_.output(flow_.values[output].format, pixels_.at(output).channels);
      reach = ops::wider_of(reach, reaches_[output]);
    }
    std::vector<int> inputs;
    program::Program program = std::move(builder_).finish(is_wide_ ? PixelType::f64 : PixelType::f32, inputs);
    for (int& input : inputs) input = operands_[input];
    return {fused::operation_for(std::move(program), reach), std::move(inputs), std::move(outputs)};
  }

 private:
  fused::Pixel operand(int place, bool is_table) {
    const Format format = flow_.values[place].format;
    is_wide_ |= arithmetic_type(format.type) == PixelType::f64;
    operands_.push_back(place);
    return is_table ? builder_.table(format) : builder_.image(format);
  }

  const fused::Pixel& table(int place) {
    if (!tables_.contains(place)) tables_[place] = operand(place, true);
    return tables_[place];
  }

  fused::Pixel read(int place, ops::Use use) {
    const Value& value = flow_.values[place];
    if (use == ops::Use::layout) return {value.format};
    if (use == ops::Use::table) return table(place);
    if (pixels_.contains(place)) return pixels_[place];
    if (value.extent == Extent::image) return pixels_[place] = operand(place, false);
    fused::Pixel pixel{value.format};
    for (int channel = 0; channel < value.format.channels; ++channel)
      pixel.channels.push_back(
          builder_.fetch(table(place), channel, builder_.constant(0), builder_.constant(0)));
    return pixel;
  }

  const Flow& flow_;
  fused::Builder builder_;
  /// The value of each of the builder's inputs.
  std::vector<int> operands_;
  std::map<int, fused::Pixel> pixels_;
  std::map<int, fused::Pixel> tables_;
  std::map<int, Reach> reaches_;
  bool is_wide_ = false;
};

}  // namespace

Task lowered(const Flow& flow, std::span<const int> members, std::vector<int> outputs, bool in_shaders) {
  Lowering lowering(flow, in_shaders);
  for (const int place : with_repeated(flow, members)) lowering.add(place);
  return std::move(lowering).finish(std::move(outputs));
}

}  // namespace glconv::graph
