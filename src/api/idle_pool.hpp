#pragma once

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>

#include "platform/fork.hpp"

namespace glconv {

/// Keeps the last few pipelines or the like between calls, with their plans and buffers. One that is in use
/// is out of the pool, so any number of threads may call it, and never share one.
template <class Item>
class IdlePool {
 public:
  struct Entry {
    Item item;
    std::size_t bytes;
  };

  IdlePool() = default;
  IdlePool(const IdlePool&) = delete;
  IdlePool& operator=(const IdlePool&) = delete;
  ~IdlePool() { delete &idle(); }

  /// Gives `use` an item that `fits`, or else a new one. One that throws is not kept. `bytes` are those of
  /// the call's input, which the item's buffers are in proportion to.
  template <class Fits, class Make, class Use>
  void lend(std::size_t bytes, const Fits& fits, const Make& make, const Use& use) {
    std::list<Entry> taken = take(fits);
    if (taken.empty()) taken.push_back({make(), 0});
    use(taken.front().item);
    taken.front().bytes = std::max(taken.front().bytes, bytes);
    put_back(taken);
  }

  /// The first half of lend(): the newest entry that fits, or none. `fits` runs under the lock.
  template <class Fits>
  std::list<Entry> take(const Fits& fits) {
    std::list<Entry> taken;
    Idle& pool = idle();
    const std::lock_guard lock(pool.mutex);
    const auto found = std::ranges::find_if(pool.newest_first, fits, &Entry::item);
    if (found != pool.newest_first.end()) taken.splice(taken.end(), pool.newest_first, found);
    return taken;
  }

  /// Leaves in `taken` what has to go, so that it is destroyed once the lock is released.
  void put_back(std::list<Entry>& taken) {
    constexpr int most_items = 16;
    constexpr std::size_t most_bytes = std::size_t{256} << 20;
    Idle& pool = idle();
    const std::lock_guard lock(pool.mutex);
    pool.newest_first.splice(pool.newest_first.begin(), taken);
    std::size_t bytes = 0;
    int count = 0;
    const auto excess = std::ranges::find_if(pool.newest_first, [&](const Entry& entry) {
      bytes += entry.bytes;
      return ++count > most_items || (count > 1 && bytes > most_bytes);
    });
    taken.splice(taken.end(), pool.newest_first, excess, pool.newest_first.end());
  }

  /// Newest first, under the lock.
  template <class Visit>
  void for_each(const Visit& visit) {
    Idle& pool = idle();
    const std::lock_guard lock(pool.mutex);
    for (const Entry& entry : pool.newest_first) visit(entry.item);
  }

 private:
  struct Idle {
    ForkGuard guard;
    std::mutex mutex;
    std::list<Entry> newest_first;
  };

  /// A fork's child abandons its parent's items, whose lock may be held and whose plans may need GL.
  Idle& idle() {
    Idle* known = idle_;
    if (!known->guard.forked()) return *known;
    auto* fresh = new Idle;
    if (!idle_.compare_exchange_strong(known, fresh)) delete fresh;
    return *idle_;
  }

  std::atomic<Idle*> idle_ = new Idle;
};

/// What a dense kernel's spectrum and tiles count for, beside the input.
constexpr std::size_t bytes_for_a_weight = 1024;

template <class Pixels>
std::size_t bytes_in(const Pixels& image) {
  return image.size().volume() * image.format().pixel_bytes();
}

}  // namespace glconv
