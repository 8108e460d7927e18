#include "graph/names.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include <fmt/format.h>

#include "core/fail.hpp"

namespace glconv::graph {
namespace {

constexpr std::size_t longest_name = 100;

/// Levenshtein's, blind to case.
std::size_t distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + ((letter | 0x20) == (b[j] | 0x20) ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
    }
  }
  return row.back();
}

}  // namespace

bool is_name(std::string_view text) {
  return !text.empty() && text.size() <= longest_name && starts_name(text.front()) &&
         std::ranges::all_of(text, continues_name);
}

bool is_reserved(std::string_view name) {
  constexpr std::array<std::string_view, 6> words = {"in", "and", "or", "not", "if", "else"};
  return std::ranges::count(words, name) > 0;
}

void check_name(std::string_view name) {
  if (is_reserved(name))
    fail<InvalidArgument>("'{}' is a word of the formulas, and cannot name anything else", name);
  if (!is_name(name)) {
    fail<InvalidArgument>("'{}' is no name: use up to {} letters, digits and _, with no digit first",
                          name.substr(0, longest_name), longest_name);
  }
}

std::string suggestion(std::string_view name, std::span<const std::string_view> choices) {
  constexpr std::size_t most_listed = 14;
  if (choices.empty()) return {};
  name = name.substr(0, longest_name);
  // A name that was cut short, or that goes on, is one step away.
  const auto steps_to = [&](std::string_view choice) {
    const bool overlaps =
        std::min(name.size(), choice.size()) > 3 && (choice.starts_with(name) || name.starts_with(choice));
    return std::min(distance(name, choice), overlaps ? 2 : longest_name);
  };
  const std::string_view nearest = std::ranges::min(choices, {}, steps_to);
  if (steps_to(nearest) <= (name.size() + 4) / 4 + (name.size() > 3 ? 1 : 0) &&
      steps_to(nearest) < name.size())
    return fmt::format("; did you mean '{}'?", nearest);
  return choices.size() <= most_listed ? fmt::format("; there is {}", fmt::join(choices, ", ")) : "";
}

}  // namespace glconv::graph
