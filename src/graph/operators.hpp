#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace glconv::graph {

/// From the loosest to the tightest, as in Python.
enum class Binding : std::uint8_t {
  any_of,
  all_of,
  negation,
  comparison,
  either,
  both,
  sum,
  product,
  sign,
  power,
  value
};

struct Operator {
  std::string_view symbol;
  std::string_view function;
  Binding binding;
};

/// Of two for one function, the first is written.
constexpr std::array<Operator, 19> operators = {{
    {"<", "less", Binding::comparison},
    {"<=", "less_equal", Binding::comparison},
    {">", "greater", Binding::comparison},
    {">=", "greater_equal", Binding::comparison},
    {"==", "equal", Binding::comparison},
    {"!=", "not_equal", Binding::comparison},
    {"|", "logical_or", Binding::either},
    {"&", "logical_and", Binding::both},
    {"or", "logical_or", Binding::any_of},
    {"and", "logical_and", Binding::all_of},
    {"+", "add", Binding::sum},
    {"-", "subtract", Binding::sum},
    {"*", "multiply", Binding::product},
    {"/", "divide", Binding::product},
    {"//", "floor_divide", Binding::product},
    {"%", "mod", Binding::product},
    {"-", "negative", Binding::sign},
    {"~", "logical_not", Binding::sign},
    {"**", "pow", Binding::power},
}};

inline const Operator* operator_for(std::string_view symbol, Binding binding) {
  const auto* found = std::ranges::find_if(
      operators, [&](const Operator& one) { return one.symbol == symbol && one.binding == binding; });
  return found == operators.end() ? nullptr : found;
}

}  // namespace glconv::graph
