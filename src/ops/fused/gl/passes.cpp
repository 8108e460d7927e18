#include "ops/fused/gl/passes.hpp"

#include <algorithm>
#include <climits>
#include <map>

#include "core/fail.hpp"
#include "ops/fused/solver.hpp"

namespace glconv::fused {
namespace {

using program::Code;

/// GL guarantees a shader so many storage blocks.
constexpr std::size_t most_images = 8;
constexpr int any_level = INT_MAX;

/// Whether a pass keeps to what compilers take without spilling or stalling.
bool fits(const Cone& cone, std::size_t targets) {
  constexpr int most_filters = 12;
  constexpr double longest_text = 600;
  return cone.images.size() + targets <= most_images && cone.filters <= most_filters &&
         cone.taps + cone.arithmetic <= longest_text;
}

/// Values that are stored later may add an image or two to a pass.
bool fits_with_room(const Cone& cone) { return fits(cone, 3); }

}  // namespace

Passes::Passes(const program::Program& program, bool for_compute)
    : program_(program), homes_(program.instructions.size()) {
  for (const program::Input& input : program.inputs) images_.push_back({input.format});
  for (const program::Output& output : program.outputs) images_.push_back({output.format, output.channels});
  for (int i = 0; i < std::ssize(homes_); ++i) {
    const program::Instruction& one = program.instructions[i];
    if (one.code == Code::pixel) homes_[i] = {one.index, one.channel};
    if (one.code == Code::filter) {
      // A filter's source is computed anew for each invocation that it lies under.
      constexpr double most_recomputed = 8;
      const Cone source = cone_of({one.operands[0]}, any_level);
      if (source.filters > 0 || source.arithmetic > most_recomputed) store(one.operands[0]);
    } else if (!one.arguments().empty()) {
      make_fit({i}, {one.arguments().begin(), one.arguments().end()});
    }
  }
  for (std::size_t i = 0; i < program.outputs.size(); ++i) {
    const std::vector<int>& channels = program.outputs[i].channels;
    make_fit(channels, channels);
    images_[program.inputs.size() + i].level = cone_of(channels, any_level).level + 1;
  }
  group(for_compute);
  assign_slots();
}

Passes::Home Passes::home_of(int instruction, int level) const {
  const Home home = homes_[instruction];
  return home.image >= 0 && images_[home.image].level < level ? home : Home();
}

Cone Passes::cone_of(std::vector<int> instructions, int level, bool ends_at_filters) const {
  Cone cone;
  std::set<int> seen;
  while (!instructions.empty()) {
    const int index = instructions.back();
    instructions.pop_back();
    if (!seen.insert(index).second) continue;
    const program::Instruction& one = program_.instructions[index];
    if (const int image = home_of(index, level).image; image >= 0) {
      cone.images.insert(image);
      cone.level = std::max(cone.level, images_[image].level);
      continue;
    }
    if (one.code == Code::fetch || (one.code == Code::length && one.index >= 0))
      cone.images.insert(one.index);
    if (one.code == Code::filter) {
      ++cone.filters;
      cone.taps += static_cast<double>(program_.filters[one.index].taps.size().area());
      if (ends_at_filters) continue;
    } else {
      cone.arithmetic += cost_of(one.code);
    }
    instructions.insert(instructions.end(), one.arguments().begin(), one.arguments().end());
  }
  cone.instructions.assign(seen.begin(), seen.end());
  return cone;
}

std::vector<int> Passes::results_of(const Pass& pass) const {
  std::vector<int> results;
  for (const int target : pass.targets)
    std::ranges::copy(images_[target].channels, std::back_inserter(results));
  return results;
}

void Passes::make_fit(const std::vector<int>& roots, std::vector<int> candidates) {
  while (!candidates.empty() && !fits_with_room(cone_of(roots, any_level))) {
    const auto largest = std::ranges::max_element(
        candidates, {}, [&](int one) { return cone_of({one}, any_level).instructions.size(); });
    store(*largest);
    candidates.erase(largest);
  }
}

void Passes::store(int instruction) {
  if (homes_[instruction].image >= 0) return;
  const int level = cone_of({instruction}, any_level).level + 1;
  const auto has_room = [&](const PassImage& image) {
    std::vector<int> together = image.channels;
    together.push_back(instruction);
    return image.level == level && together.size() <= 4 && fits_with_room(cone_of(together, level));
  };
  const auto intermediates = images_.begin() + std::ssize(program_.inputs) + std::ssize(program_.outputs);
  const auto index = static_cast<int>(std::find_if(intermediates, images_.end(), has_room) - images_.begin());
  if (index == std::ssize(images_)) images_.push_back({{program_.arithmetic, 0}, {}, level});
  homes_[instruction] = {index, images_[index].format.channels++};
  images_[index].channels.push_back(instruction);
}

void Passes::group(bool for_compute) {
  std::multimap<int, int> by_level;
  for (auto image = static_cast<int>(program_.inputs.size()); image < std::ssize(images_); ++image)
    by_level.emplace(images_[image].level, image);
  for (const auto& [level, image] : by_level) {
    if (for_compute && !passes_.empty() && passes_.back().level == level) {
      Pass& pass = passes_.back();
      pass.targets.push_back(image);
      if (fits(cone_of(results_of(pass), level), pass.targets.size())) continue;
      pass.targets.pop_back();
    }
    passes_.push_back({level, {image}});
    if (cone_of(images_[image].channels, level).images.size() >= most_images)
      fail<Unsupported>("a pass would read over {} images", most_images - 1);
  }
}

void Passes::assign_slots() {
  const auto first_intermediate = std::ssize(program_.inputs) + std::ssize(program_.outputs);
  std::map<int, const Pass*> last_reader;
  for (const Pass& pass : passes_) {
    for (const int image : cone_of(results_of(pass), pass.level).images) last_reader[image] = &pass;
  }
  std::vector<int> free_slots;
  for (const Pass& pass : passes_) {
    for (const int target : pass.targets) {
      if (target < first_intermediate) continue;
      if (free_slots.empty()) free_slots.push_back(slots_++);
      images_[target].slot = free_slots.back();
      free_slots.pop_back();
    }
    for (const auto& [image, reader] : last_reader) {
      if (reader == &pass && image >= first_intermediate) free_slots.push_back(images_[image].slot);
    }
  }
}

}  // namespace glconv::fused
