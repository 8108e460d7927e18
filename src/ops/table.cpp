#include "ops/table.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/fail.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "glconv/kernels.hpp"
#include "ops/arithmetic/operation.hpp"
#include "ops/blur/operation.hpp"
#include "ops/conv/operation.hpp"
#include "ops/deconv/richardson_lucy.hpp"
#include "ops/deconv/wiener.hpp"
#include "ops/edge_preserving/definitions.hpp"
#include "ops/pixel/operation.hpp"
#include "ops/rank/operation.hpp"
#include "ops/reduce/operation.hpp"
#include "ops/resize/operation.hpp"
#include "ops/user/operation.hpp"

namespace glconv::ops {

const Definitions& table() {
  // It is never destroyed, since nodes in other statics point into it.
  static const Definitions* const all = [] {
    auto* rows = new Definitions;
    for (const auto definitions :
         {conv::definitions, blur::definitions, pixel::definitions, user::definitions, resize::definitions,
          reduce::definitions, arithmetic::math_definitions, arithmetic::channel_definitions,
          arithmetic::place_definitions, deconv::richardson_lucy_definitions, deconv::wiener_definitions,
          rank::definitions, edge_preserving::bilateral_definitions, edge_preserving::guided_definitions}) {
      std::ranges::move(definitions(), std::back_inserter(*rows));
    }
    return rows;
  }();
  return *all;
}

const Arguments::Value* Arguments::find(std::string_view name) const {
  const auto found = std::ranges::find(values, name, &std::pair<std::string, Value>::first);
  return found == values.end() ? nullptr : &found->second;
}

std::optional<double> Arguments::optional_number(std::string_view name) const {
  return has(name) ? std::optional(number(name)) : std::nullopt;
}

std::string Arguments::word(std::string_view name) const {
  const auto* text = get_if<std::string>(name);
  return text != nullptr ? *text : fmt::format("{}", number(name));
}

Kernel Arguments::matrix(std::string_view name) const {
  if (const auto* text = get_if<std::string>(name)) return parse_kernel(*text);
  const auto* given = get_if<Kernel>(name);
  return given != nullptr ? *given : Kernel{{number(name)}};
}

std::vector<double> Arguments::numbers(std::string_view name) const {
  if (const auto* single = get_if<double>(name)) return {*single};
  if (const auto* given = get_if<Kernel>(name)) return given->weights();
  std::vector<double> list;
  for (const std::string_view field : split_fields(*get_if<std::string>(name), ",")) {
    const std::optional<double> value = parse_number<double>(field);
    if (!value) fail<InvalidArgument>("{} takes numbers, not '{}'", name, field);
    list.push_back(*value);
  }
  return list;
}

Border Arguments::border() const {
  const auto* value = get_if<double>("border");
  return value != nullptr ? Border::constant(*value) : parse_border(word("border"));
}

Argument argument_for(Border border) {
  return border.mode == BorderMode::constant ? Argument(border.value) : to_string(border);
}

Argument argument_for(std::span<const double> numbers) {
  if (numbers.size() == 1) return numbers.front();
  return fmt::format("{}", fmt::join(numbers, ","));
}

}  // namespace glconv::ops
