#include "ops/operation.hpp"

#include <algorithm>

namespace glconv::ops {
namespace {

struct Span {
  int first;
  int length;
};

/// The input that makes these outputs along one axis. Where it ends inside the image, the solver's border
/// spoils only outputs beyond them.
Span span_for(Span outputs, int length, int before, int after, bool wraps) {
  const int first = outputs.first - before;
  const int end = outputs.first + outputs.length + after;
  // A window at a true edge has to hold all that the border mirrors.
  const int mirrored = 2 * (before + after) + 1;
  if (mirrored >= length || (wraps && end - first >= length)) return {0, length};
  if (wraps) return {first, end - first};
  const int start = std::clamp(first, 0, end > length ? length - mirrored : length);
  return {start, std::clamp(end, first < 0 ? mirrored : 0, length) - start};
}

}  // namespace

void choose_windows_by_reach(Call& call, Reach reach, FunctionRef<bool(int)> is_table) {
  const Operand wanted = call.outputs.front();
  Size size = wanted.whole;
  if (!call.inputs.empty() && !is_table(0)) size = call.inputs.front().whole;
  const Span x =
      span_for({wanted.window.x, wanted.window.width}, size.width, reach.left, reach.right, reach.wraps);
  const Span y =
      span_for({wanted.window.y, wanted.window.height}, size.height, reach.above, reach.below, reach.wraps);
  const Span z =
      span_for({wanted.window.z, wanted.window.depth}, size.depth, reach.front, reach.back, reach.wraps);
  for (int i = 0; i < std::ssize(call.inputs); ++i) {
    call.inputs[i].window = {x.first, y.first, x.length, y.length, z.first, z.length};
    if (is_table(i)) call.inputs[i].take_whole();
  }
  for (Operand& output : call.outputs) {
    output.window = {x.first,
                     y.first,
                     x.length + wanted.whole.width - size.width,
                     y.length + wanted.whole.height - size.height,
                     z.first,
                     z.length + wanted.whole.depth - size.depth};
  }
}

void Operation::choose_windows(Call& call) const {
  if (const std::optional<Reach> known = reach())
    return choose_windows_by_reach(call, *known, [&](int input) { return use(input) == Use::table; });
  std::ranges::for_each(call.inputs, &Operand::take_whole);
  std::ranges::for_each(call.outputs, &Operand::take_whole);
}

Reach wider_of(Reach a, Reach b) {
  return {std::max(a.left, b.left),   std::max(a.right, b.right), std::max(a.above, b.above),
          std::max(a.below, b.below), a.wraps || b.wraps,         std::max(a.front, b.front),
          std::max(a.back, b.back)};
}

Reach sum_of(Reach a, Reach b) {
  return {a.left + b.left,    a.right + b.right, a.above + b.above, a.below + b.below,
          a.wraps || b.wraps, a.front + b.front, a.back + b.back};
}

std::vector<Format> formats_of(std::span<const Operand> operands) {
  std::vector<Format> formats(operands.size());
  std::ranges::transform(operands, formats.begin(), &Operand::format);
  return formats;
}

}  // namespace glconv::ops
