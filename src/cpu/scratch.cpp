#include "cpu/scratch.hpp"

#include <algorithm>
#include <bit>
#include <mutex>
#include <new>
#include <vector>

#include "core/fail.hpp"
#include "core/numbers.hpp"
#include "platform/system.hpp"

namespace glconv::cpu {
namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t most_blocks = 48;
constexpr std::size_t most_pages = (64 << 20) / page;
constexpr std::align_val_t cache_line{64};

/// Nobody waits for its lock, which a fork may have left held.
struct Spares {
  Spares() { oldest_first.reserve(most_blocks + 1); }

  std::mutex mutex;
  std::vector<Scratch::Block> oldest_first;
  std::size_t pages = 0;
};

/// It outlives the solvers that static objects hold.
Spares& spares() {
  static auto* const kept = new Spares;
  return *kept;
}

}  // namespace

Scratch::Scratch(std::size_t bytes) {
  // A few sizes to each doubling make a fit likely.
  const std::size_t wanted = ceil_div(bytes, page);
  const std::size_t pages = round_up(wanted, std::clamp<std::size_t>(std::bit_floor(wanted) / 2, 1, 512));
  Spares& kept = spares();
  if (const std::unique_lock lock(kept.mutex, std::try_to_lock); lock) {
    const auto newest = std::find_if(kept.oldest_first.rbegin(), kept.oldest_first.rend(),
                                     [&](Block block) { return block.pages == pages; });
    if (newest != kept.oldest_first.rend()) {
      block_ = *newest;
      kept.oldest_first.erase(newest.base() - 1);
      kept.pages -= pages;
      return;
    }
  }
  // A prefetcher that follows long strides runs far beyond the end. Without a gap there, it would keep taking
  // another core's scratch away from it.
  const std::size_t gap_pages = 4 * std::min<std::size_t>(pages, 256) + 4;
  block_ = {static_cast<std::byte*>(::operator new(page*(pages + gap_pages), cache_line, std::nothrow)),
            pages};
  if (block_.data == nullptr) fail("out of memory for {} MiB of scratch", bytes >> 20);
  prefer_huge_pages(block_.data, page * pages);
}

Scratch::~Scratch() {
  if (block_.data == nullptr) return;
  Spares& kept = spares();
  const std::unique_lock lock(kept.mutex, std::try_to_lock);
  if (!lock || block_.pages > most_pages / 2) {
    ::operator delete(block_.data, cache_line);
    return;
  }
  kept.pages += block_.pages;
  kept.oldest_first.push_back(block_);
  while (kept.pages > most_pages || kept.oldest_first.size() > most_blocks) {
    kept.pages -= kept.oldest_first.front().pages;
    ::operator delete(kept.oldest_first.front().data, cache_line);
    kept.oldest_first.erase(kept.oldest_first.begin());
  }
}

}  // namespace glconv::cpu
