#include "gl/spares.hpp"

#include <algorithm>

namespace glconv::gl {

Memory Spares::take(Memory wanted) {
  const auto waste = [&](const Memory& spare) {
    const bool suits = spare.internal == wanted.internal && spare.width >= wanted.width &&
                       spare.height >= wanted.height && spare.bytes <= 4 * wanted.bytes + 4096;
    return suits ? spare.bytes - wanted.bytes : INT64_MAX;
  };
  const auto best = std::ranges::min_element(newest_first_, {}, waste);
  if (best == newest_first_.end() || waste(*best) == INT64_MAX) return wanted;
  Memory taken = std::move(*best);
  newest_first_.erase(best);
  return taken;
}

void Spares::keep(Memory memory) {
  constexpr int most_objects = 256;
  constexpr std::int64_t most_bytes = 256 << 20;
  if (memory.object.name() == 0 || memory.bytes > most_bytes) return;
  newest_first_.push_front(std::move(memory));
  int count = 0;
  std::int64_t total = 0;
  const auto is_excess = [&](const Memory& spare) {
    return ++count > most_objects || (total += spare.bytes) > most_bytes;
  };
  newest_first_.erase(std::ranges::find_if(newest_first_, is_excess), newest_first_.end());
}

}  // namespace glconv::gl
