#include "ops/fused/builder.hpp"

#include <algorithm>
#include <bit>

#include "reference/interval.hpp"

namespace glconv::fused {
namespace {

using program::Instruction;

bool names_an_input(const Instruction& one) {
  return one.code == Code::pixel || one.code == Code::fetch || (one.code == Code::length && one.index >= 0);
}

/// Nothing unless the arguments settle the result.
std::optional<double> folded(const Instruction& one, std::span<const reference::Interval> arguments) {
  // The intervals leave the sign of a zero open.
  if (one.code == Code::divide) return arguments[0].answer().value / arguments[1].answer().value;
  const reference::Answer answer = reference::evaluate(one, arguments, std::nullopt).answer();
  return answer.is_open || answer.tolerance > 0 ? std::nullopt : std::optional(answer.value);
}

/// Moves an item to the end of `kept`, unless that has been done, and gives its place there.
template <class Item>
int keep(int index, const std::vector<Item>& all, std::vector<Item>& kept, std::vector<int>& former_places) {
  const auto found = std::ranges::find(former_places, index);
  if (found != former_places.end()) return static_cast<int>(found - former_places.begin());
  former_places.push_back(index);
  kept.push_back(all[index]);
  return static_cast<int>(kept.size()) - 1;
}

}  // namespace

std::optional<double> Term::known() const {
  const Instruction& one = (*builder_)[instruction_];
  return one.code == Code::constant ? std::optional(one.value) : std::nullopt;
}

Term Builder::add(const Instruction& instruction) {
  std::vector<reference::Interval> constants;
  for (const int argument : instruction.arguments()) {
    if (const auto value = Term(*this, argument).known())
      constants.push_back(reference::Interval::of(*value));
  }
  const bool works_alone = instruction.code >= Code::negate && instruction.code != Code::fetch;
  if (works_alone && constants.size() == instruction.arguments().size()) {
    if (const std::optional<double> value = folded(instruction, constants)) return constant(*value);
  }
  if (instruction.code == Code::select) {
    if (const auto condition = Term(*this, instruction.operands[0]).known())
      return {*this, instruction.operands[*condition != 0 ? 1 : 2]};
  }
  const auto [found, is_new] =
      known_.try_emplace({instruction.code, instruction.operands, instruction.index, instruction.channel,
                          std::bit_cast<std::uint64_t>(instruction.value)},
                         program_.instructions.size());
  if (is_new) program_.instructions.push_back(instruction);
  return {*this, found->second};
}

Term Builder::filter(program::Filter filter, Term source) {
  const auto same = [&](const program::Filter& other) {
    return other.taps == filter.taps && other.fold == filter.fold && other.origin == filter.origin &&
           other.border.mode == filter.border.mode && other.border.value == filter.border.value;
  };
  const auto index =
      static_cast<int>(std::ranges::find_if(program_.filters, same) - program_.filters.begin());
  if (index == std::ssize(program_.filters)) program_.filters.push_back(std::move(filter));
  return add({Code::filter, {source.instruction()}, index});
}

Pixel Builder::image(Format format) {
  Pixel pixel{format};
  const auto index = static_cast<int>(program_.inputs.size());
  program_.inputs.push_back({format});
  for (int channel = 0; channel < format.channels; ++channel)
    pixel.channels.push_back(add({Code::pixel, {}, index, channel}));
  return pixel;
}

Pixel Builder::table(Format format) {
  program_.inputs.push_back({format, true});
  return {format, {}, static_cast<int>(program_.inputs.size()) - 1};
}

Term Builder::fetch(const Pixel& table, int channel, Term column, Term row) {
  return add({Code::fetch, {column.instruction(), row.instruction()}, table.table, channel});
}

void Builder::output(Format format, std::span<const Term> channels) {
  program_.outputs.push_back({format, {}});
  for (const Term channel : channels) program_.outputs.back().channels.push_back(channel.instruction());
}

program::Program Builder::finish(PixelType least_arithmetic, std::vector<int>& kept_inputs) && {
  const std::vector<Instruction>& all = program_.instructions;
  std::vector<bool> is_needed(all.size());
  for (const program::Output& output : program_.outputs) {
    for (const int channel : output.channels) is_needed[channel] = true;
  }
  for (std::size_t i = all.size(); i-- > 0;) {
    for (const int argument : all[i].arguments()) is_needed[argument] = is_needed[argument] || is_needed[i];
  }

  program::Program result{.inputs = {},
                          .outputs = program_.outputs,
                          .instructions = {},
                          .filters = {},
                          .arithmetic = least_arithmetic};
  std::vector<int> places(all.size());
  std::vector<int> kept_filters;
  kept_inputs.clear();
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!is_needed[i]) continue;
    Instruction one = all[i];
    for (std::size_t k = 0; k < one.arguments().size(); ++k) one.operands[k] = places[one.operands[k]];
    if (names_an_input(one)) one.index = keep(one.index, program_.inputs, result.inputs, kept_inputs);
    if (one.code == Code::filter) one.index = keep(one.index, program_.filters, result.filters, kept_filters);
    if (program::needs_float64(one.value)) result.arithmetic = PixelType::f64;
    places[i] = static_cast<int>(result.instructions.size());
    result.instructions.push_back(one);
  }
  for (program::Output& output : result.outputs) {
    for (int& channel : output.channels) channel = places[channel];
  }
  return result;
}

Term apply(Code code, std::initializer_list<TermOrNumber> arguments) {
  Builder& builder =
      std::ranges::find_if(arguments, [](const auto& one) { return one.term.has_value(); })->term->builder();
  Instruction instruction{code};
  std::ranges::transform(arguments, instruction.operands.begin(), [&](const TermOrNumber& one) {
    return (one.term ? *one.term : builder.constant(one.number)).instruction();
  });
  return builder.add(instruction);
}

Term scaled(Term value, double scale, double offset) {
  if (scale != 1) value = value * scale;
  return offset != 0 ? value + offset : value;
}

}  // namespace glconv::fused
