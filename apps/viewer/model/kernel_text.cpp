#include "viewer/model/kernel_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <utility>

namespace glconv::viewer {

std::optional<GeneratorCall> GeneratorCall::parse(std::string_view text) {
  GeneratorCall call;
  call.generator_ = kernels::find_generator(text);
  if (call.generator_ == nullptr) return std::nullopt;
  std::string packed(text);
  std::erase(packed, ' ');
  std::istringstream rest(packed);
  std::string name;
  std::string value;
  std::getline(rest, name, ':');
  while (std::getline(rest, name, '=') && std::getline(rest, value, ',')) call.set(name, value);
  return call;
}

std::string GeneratorCall::value(std::string_view parameter) const {
  const auto found = std::ranges::find(given_, parameter, &decltype(given_)::value_type::first);
  return found == given_.end() ? "" : found->second;
}

void GeneratorCall::set(std::string_view parameter, std::string value) {
  // A comma would start another parameter, so one that is typed here is a decimal comma.
  std::ranges::replace(value, ',', '.');
  auto found = std::ranges::find(given_, parameter, &decltype(given_)::value_type::first);
  if (found == given_.end()) found = given_.emplace(found, parameter, "");
  found->second = std::move(value);
  if (found->second.empty()) given_.erase(found);
}

std::string GeneratorCall::text() const {
  std::string text(generator_->name);
  char separator = ':';
  for (const auto& [name, value] : given_) {
    text += fmt::format("{}{}={}", std::exchange(separator, ','), name, value);
  }
  return text;
}

std::string literal_of(const Kernel& kernel) {
  std::string text = "[";
  for (int y = 0; y < kernel.height(); ++y) {
    for (int x = 0; x < kernel.width(); ++x) {
      text += fmt::format("{}{}", x > 0 ? " " : y > 0 ? "; " : "", kernel.at(x, y) + 0.0);
    }
  }
  return text + "]";
}

Kernel resized(const Kernel& kernel, Size size) {
  std::vector<double> weights;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const int from_x = x - size.width / 2 + kernel.width() / 2;
      const int from_y = y - size.height / 2 + kernel.height() / 2;
      const bool inside = from_x >= 0 && from_x < kernel.width() && from_y >= 0 && from_y < kernel.height();
      weights.push_back(inside ? kernel.at(from_x, from_y) : 0);
    }
  }
  return {size, std::move(weights)};
}

}  // namespace glconv::viewer
