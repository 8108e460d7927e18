#include "arrays/flood.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "core/interruption.hpp"

namespace glconv::arrays {

void flood(std::span<std::uint8_t> cells, std::span<const std::ptrdiff_t> steps, std::int64_t most_steps) {
  constexpr std::ptrdiff_t cells_between_looks = 1 << 20;
  struct Run {
    std::uint8_t* first;
    std::uint8_t* end;
  };
  std::uint8_t* const front = cells.data();
  std::uint8_t* const back = front + cells.size();
  const bool goes_left = most_steps == 0 && std::ranges::count(steps, -1) > 0;
  const bool goes_right = most_steps == 0 && std::ranges::count(steps, 1) > 0;
  const auto next = [](Cell wanted, std::uint8_t* first, std::uint8_t* end) {
    void* const found = std::memchr(first, wanted, end - first);
    return found != nullptr ? static_cast<std::uint8_t*>(found) : end;
  };
  const auto end_of = [](Cell kind, std::uint8_t* first, std::uint8_t* end) {
    return std::find_if(first, end, [=](std::uint8_t cell) { return cell != kind; });
  };

  // Whole runs of cells move at once.
  std::vector<Run> waiting;
  for (std::uint8_t* first = next(wet, front, back); first < back;
       first = next(wet, waiting.back().end, back))
    waiting.push_back({first, end_of(wet, first, back)});
  std::vector<Run> current;
  for (std::int64_t looked_at = 0, taken = 0; !current.empty() || !waiting.empty();) {
    if (current.empty()) {
      if (taken++ == most_steps && most_steps > 0) return;
      std::swap(current, waiting);
    }
    const Run run = current.back();
    current.pop_back();
    for (const std::ptrdiff_t step : steps) {
      const auto moved = [&](std::uint8_t* cell) {
        return front + std::clamp(cell - front + step, std::ptrdiff_t{0}, back - front);
      };
      std::uint8_t* const end = moved(run.end);
      for (std::uint8_t* first = next(dry, moved(run.first), end); first < end;
           first = next(dry, first, end)) {
        Run found{first, end_of(dry, first, goes_right ? back : end)};
        while (goes_left && found.first > front && found.first[-1] == dry) --found.first;
        std::fill(found.first, found.end, wet);
        waiting.push_back(found);
      }
    }
    looked_at += (run.end - run.first + 16) * std::ssize(steps);
    if (looked_at < cells_between_looks) continue;
    looked_at = 0;
    stop_if_interrupted();
  }
}

}  // namespace glconv::arrays
