#include "core/footprint.hpp"

#include <fmt/core.h>
#include <glm/vector_relational.hpp>

#include "core/fail.hpp"

namespace glconv {
namespace {

bool is_inside(glm::ivec3 place, Size size) {
  return glm::all(glm::greaterThanEqual(place, glm::ivec3(0))) &&
         glm::all(glm::lessThan(place, sides_of(size)));
}

}  // namespace

Footprint::Footprint(const Kernel& kernel) : size_(kernel.size()), anchor_(sides_of(size_) / 2) {
  constexpr std::int64_t most_cells = 1 << 24;
  if (size_.volume() > most_cells)
    fail<InvalidArgument>("a footprint of {} is too large: it may span {} pixels", to_string(size_),
                          most_cells);
  cells_.reserve(size_.volume());
  for (int z = 0; z < size_.depth; ++z) {
    for (int y = 0; y < size_.height; ++y) {
      for (int x = 0; x < size_.width; ++x) {
        const bool continues = x > 0 && cells_.back();
        cells_.push_back(kernel.at(x, y, z) != 0);
        if (!cells_.back()) continue;
        if (!continues) chords_.push_back({{x, y, z}, 0});
        ++chords_.back().length;
        ++count_;
      }
    }
  }
  if (count_ == 0) fail<InvalidArgument>("the footprint is empty: all of its values are 0");
}

Footprint Footprint::box(Size size) {
  const auto ones = [](int length) { return std::vector(length, 1.0); };
  return Footprint(Kernel::separable(ones(size.height), ones(size.width), ones(size.depth)));
}

std::vector<glm::ivec3> Footprint::places() const {
  std::vector<glm::ivec3> all;
  all.reserve(count_);
  for (const auto& [first, length] : chords_) {
    for (int x = 0; x < length; ++x) all.emplace_back(first.x + x, first.y, first.z);
  }
  return all;
}

bool Footprint::contains(glm::ivec3 place) const {
  return is_inside(place, size_) && cells_[(place.z * size_.height + place.y) * size_.width + place.x];
}

Footprint Footprint::anchored_at(glm::ivec3 anchor) const {
  if (!is_inside(anchor, size_))
    fail<InvalidArgument>("the anchor lies outside the {} footprint", to_string(size_));
  Footprint moved = *this;
  moved.anchor_ = anchor;
  return moved;
}

Footprint Footprint::reflected() const {
  return (is_box() ? *this : Footprint(mask().flipped())).anchored_at(sides_of(size_) - 1 - anchor_);
}

Kernel Footprint::mask() const { return {size_, {cells_.begin(), cells_.end()}}; }

std::string Footprint::text() const {
  std::string text = fmt::format("{} at {},{},{}", to_string(size_), anchor_.x, anchor_.y, anchor_.z);
  if (is_box()) return text;
  for (const auto& [first, length] : chords_)
    fmt::format_to(std::back_inserter(text), " {},{},{}+{}", first.x, first.y, first.z, length);
  return text;
}

}  // namespace glconv
