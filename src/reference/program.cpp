#include "reference/program.hpp"

#include <algorithm>

#include "core/accuracy.hpp"

namespace glconv::reference {
namespace {

using program::Code;

Rect grown(Rect rect, glm::ivec2 halo, Size size) {
  const int x = std::max(rect.x - halo.x, 0);
  const int y = std::max(rect.y - halo.y, 0);
  return {x, y, std::min(rect.x + rect.width + halo.x, size.width) - x,
          std::min(rect.y + rect.height + halo.y, size.height) - y};
}

/// The finalizer of MurmurHash3.
std::uint32_t mixed(std::uint32_t bits) {
  bits = (bits ^ bits >> 16) * 0x85ebca6bU;
  bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
  return bits ^ bits >> 16;
}

Interval noise(Interval seed, int stream, glm::ivec2 at, int plane) {
  if (seed.low != seed.high || seed.may_be_nan || !(seed.magnitude() < 0x1p31)) return {0, 1};
  const std::uint32_t key =
      mixed(mixed(static_cast<std::int32_t>(seed.low)) + 0x9e3779b9U * (stream + 1U) + 0x632be5abU * plane);
  return Interval::of((mixed(mixed(mixed(key + at.y) + at.x) ^ key) >> 8) * 0x1p-24);
}

bool gives_whole_numbers(Code code, std::span<const Interval> arguments) {
  const auto is_among = [&](std::initializer_list<Code> codes) {
    return std::ranges::count(codes, code) > 0;
  };
  if (is_among({Code::position, Code::length, Code::floor, Code::round, Code::is_nan, Code::less,
                Code::less_equal, Code::equal}))
    return true;
  return is_among({Code::negate, Code::abs, Code::add, Code::subtract, Code::multiply, Code::min, Code::max,
                   Code::select}) &&
         std::ranges::all_of(arguments.subspan(code == Code::select ? 1 : 0), &Interval::is_whole);
}

}  // namespace

ProgramValues::ProgramValues(const program::Program& program, std::span<const Image> inputs, Size size,
                             const program::Place& place, Rect rect)
    : program_(program), inputs_(inputs), size_(size), place_(place), planes_(program.instructions.size()) {
  const std::vector<glm::ivec2> halos = program.halos();
  std::vector<int> uses_left(planes_.size());
  for (const program::Instruction& one : program.instructions) {
    for (const int argument : one.arguments()) ++uses_left[argument];
  }
  for (const program::Output& output : program.outputs) {
    for (const int channel : output.channels) ++uses_left[channel];
  }
  for (std::size_t i = 0; i < planes_.size(); ++i) {
    const program::Instruction& one = program.instructions[i];
    const Rect area = planes_[i].rect = grown(rect, halos[i], size);
    planes_[i].values.reserve(area.size().area());
    for (int y = area.y; y < area.y + area.height; ++y) {
      for (int x = area.x; x < area.x + area.width; ++x) planes_[i].values.push_back(value_of(one, x, y));
    }
    for (const int argument : one.arguments()) {
      if (--uses_left[argument] == 0) planes_[argument] = {};
    }
  }
}

double ProgramValues::work(const program::Program& program, Size size, Size rect) {
  const std::vector<glm::ivec2> halos = program.halos();
  double work = 0;
  for (std::size_t i = 0; i < halos.size(); ++i) {
    const program::Instruction& one = program.instructions[i];
    const double each =
        one.code == Code::filter ? 1 + program.filters[one.index].taps.size().area() / 2.0 : 1;
    work += 4 + each * std::min(rect.width + 2 * halos[i].x, size.width) *
                    std::min(rect.height + 2 * halos[i].y, size.height);
  }
  return work;
}

std::vector<Answer> ProgramValues::at(int output, int x, int y) const {
  std::vector<Answer> answers;
  for (const int channel : program_.outputs[output].channels)
    answers.push_back(planes_[channel].at(x, y).answer());
  return answers;
}

Interval ProgramValues::stored(double value) const {
  if (program_.arithmetic == PixelType::f32) value = static_cast<float>(value);
  return widened(Interval::of(value), 0, program_.arithmetic);
}

Interval ProgramValues::value_of(const program::Instruction& one, int x, int y) const {
  const glm::ivec2 position = place_.origin + glm::ivec2(x, y);
  if (one.code == Code::filter) return filtered(program_.filters[one.index], planes_[one.operands[0]], x, y);
  std::array<Interval, 3> arguments;
  std::ranges::transform(one.arguments(), arguments.begin(),
                         [&](int from) { return planes_[from].at(x, y); });
  switch (one.code) {
    case Code::constant: return stored(one.value);
    case Code::parameter: return stored(place_.parameters[one.index]);
    case Code::pixel: return stored(inputs_[one.index].at(x, y, one.channel));
    case Code::position: return stored(position[one.channel]);
    case Code::length: {
      const Size size = one.index < 0 ? place_.whole : inputs_[one.index].size();
      return stored(one.channel == 0 ? size.width : size.height);
    }
    case Code::noise: return noise(arguments[0], one.index, position, place_.plane);
    case Code::fetch: return fetched(inputs_[one.index], one.channel, arguments[0], arguments[1]);
    default: return evaluate(one, std::span(arguments).first(one.arguments().size()), program_.arithmetic);
  }
}

Interval ProgramValues::filtered(const program::Filter& filter, const Plane& source, int x, int y) const {
  const PixelType arithmetic = program_.arithmetic;
  Interval sum = Interval::of(filter.fold == Code::add ? 0 : filter.fold == Code::max ? -INFINITY : INFINITY);
  sum.is_whole = false;
  double magnitude = 0;
  bool whole = true;
  bool only_nan = false;
  std::array<bool, 2> may_be_infinite{};
  for (int j = 0; j < filter.taps.height(); ++j) {
    const int row = program::bordered(y + j - filter.origin.y, size_.height, filter.border.mode);
    for (int i = 0; i < filter.taps.width(); ++i) {
      const double weight = filter.taps.at(i, j);
      if (weight == 0) continue;
      const int column = program::bordered(x + i - filter.origin.x, size_.width, filter.border.mode);
      const Interval value = row < 0 || column < 0 ? stored(filter.border.value) : source.at(column, row);
      if (filter.fold != Code::add) {
        sum = evaluate({filter.fold}, std::array{sum, value}, arithmetic);
        continue;
      }
      only_nan |= !value.has_numbers();
      const auto [low, high] = std::minmax({weight * value.low, weight * value.high});
      sum = {sum.low + low, sum.high + high, sum.may_be_nan || value.may_be_nan};
      may_be_infinite = {may_be_infinite[0] || low == -INFINITY, may_be_infinite[1] || high == INFINITY};
      magnitude += std::max(-low, high);
      whole = whole && low == high && weight == std::rint(weight) && value.low == std::rint(value.low);
    }
  }
  if (filter.fold != Code::add) return sum;
  if (only_nan || (std::isnan(sum.low) && std::isnan(sum.high))) return {.may_be_nan = true};
  if (may_be_infinite[0] && may_be_infinite[1]) return Interval::anything();
  // A sum may overflow on its way.
  if (magnitude > highest_value(arithmetic))
    return sum.low == sum.high && std::isinf(sum.low) ? sum : Interval::anything();
  if (magnitude == 0 || (whole && magnitude < accuracy_rule(arithmetic).exact_below)) return sum;
  // Longer sums stay within what this many terms can lose at worst.
  constexpr double most_terms = 64;
  const auto terms = static_cast<double>(filter.taps.size().area());
  // In float64, this sum is no better than the one that it checks.
  const double units = (std::min(terms, most_terms) + 2) * (arithmetic == PixelType::f64 ? 2 : 1);
  const Interval wide = widened(
      sum, units * unit_roundoff(arithmetic) * magnitude + terms * accuracy_rule(arithmetic).smallest_normal,
      arithmetic);
  return {sum.low >= 0 && sum.high == magnitude ? std::max(wide.low, 0.0) : wide.low, wide.high,
          wide.may_be_nan};
}

Interval ProgramValues::fetched(const Image& table, int channel, Interval column, Interval row) const {
  constexpr int most_values = 64;
  const auto span_of = [](Interval place, int length) {
    if (place.may_be_nan) place.include(Interval::of(0.0));
    return std::pair(static_cast<int>(std::clamp(place.low, 0.0, length - 1.0)),
                     static_cast<int>(std::clamp(place.high, 0.0, length - 1.0)));
  };
  const auto [left, right] = span_of(column, table.width());
  const auto [top, bottom] = span_of(row, table.height());
  if (Size{right - left + 1, bottom - top + 1}.area() > most_values) return Interval::anything();
  Interval values;
  for (int y = top; y <= bottom; ++y) {
    for (int x = left; x <= right; ++x) values.include(stored(table.at(x, y, channel)));
  }
  return values;
}

std::vector<Interval> output_ranges(const program::Program& program, std::span<const Interval> inputs) {
  std::vector<Interval> values;
  for (const program::Instruction& one : program.instructions) {
    std::vector<Interval> arguments;
    for (const int argument : one.arguments()) arguments.push_back(values[argument]);
    switch (one.code) {
      case Code::constant: values.push_back(Interval::of(one.value)); break;
      case Code::pixel:
      case Code::fetch: values.push_back(inputs[one.index]); break;
      case Code::position: values.push_back({0, highest_value(PixelType::i32)}); break;
      case Code::length: values.push_back({1, highest_value(PixelType::i32)}); break;
      case Code::noise: values.push_back({0, 1 - 0x1p-24}); break;
      default: values.push_back(evaluate(one, arguments, std::nullopt));
    }
    if (one.code != Code::constant && one.code != Code::pixel && one.code != Code::fetch)
      values.back().is_whole = gives_whole_numbers(one.code, arguments);
  }
  std::vector<Interval> ranges;
  for (const int channel : program.outputs.front().channels) ranges.push_back(values[channel]);
  return ranges;
}

}  // namespace glconv::reference
