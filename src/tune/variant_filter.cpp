#include "tune/variant_filter.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace glconv::tuner {
namespace {

bool matches(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0 ||
         fnmatch(pattern.c_str(), std::string(family_of(name)).c_str(), 0) == 0;
}

}  // namespace

VariantFilter::VariantFilter(std::string_view list) {
  constexpr std::array numbered = {"fragment/constant*", "fragment/uniform*", "fragment/unrolled*",
                                   "fragment/texture*"};
  for (const std::string_view word : split_words(list, ",")) {
    const bool is_number = word.size() == 1 && word[0] >= '0' && word[0] <= '3';
    patterns_.emplace_back(is_number ? numbered[word[0] - '0'] : word);
  }
}

bool VariantFilter::admits(const std::string& name) const {
  return empty() ||
         std::ranges::any_of(patterns_, [&](const auto& pattern) { return matches(pattern, name); });
}

bool VariantFilter::insists_on(const std::string& name) const {
  return std::ranges::count(patterns_, name) > 0;
}

bool VariantFilter::may_admit_shaders() const {
  return empty() ||
         !std::ranges::all_of(patterns_, [](const auto& pattern) { return pattern.starts_with("cpu"); });
}

void VariantFilter::check_known(const std::vector<std::string>& names, bool shaders_unknown) const {
  for (const std::string& pattern : patterns_) {
    if (shaders_unknown && (pattern.starts_with("compute/") || pattern.starts_with("fragment/"))) continue;
    if (std::ranges::any_of(names, [&](const auto& name) { return matches(pattern, name); })) continue;
    std::set<std::string_view> families;
    for (const std::string& name : names) families.insert(family_of(name));
    fail<InvalidArgument>("no variant on this device matches '{}'; there are {}", pattern,
                          fmt::join(families, ", "));
  }
}

}  // namespace glconv::tuner
