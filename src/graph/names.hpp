#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/text.hpp"

namespace glconv::graph {

inline bool starts_name(char c) { return is_letter(c) || c == '_'; }
inline bool continues_name(char c) { return starts_name(c) || is_digit(c); }
bool is_name(std::string_view text);
/// The words of the formulas' grammar, and `in`.
bool is_reserved(std::string_view name);
/// Throws InvalidArgument unless a formula can call something so.
void check_name(std::string_view name);

/// "; did you mean 'sigma'?", or else a list of the choices if they are few.
std::string suggestion(std::string_view name, std::span<const std::string_view> choices);

}  // namespace glconv::graph
