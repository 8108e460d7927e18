#include "core/parallel.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "core/interruption.hpp"
#include "platform/fork.hpp"

namespace glconv {

namespace {

thread_local bool is_alone = false;
thread_local int tasks_under_way = 0;

/// Only the watch's own thread can ask whether to stop, so it must not sleep in the pool while long tasks
/// run.
void keep_watch(Watch& watch, const std::atomic<int>& unfinished) {
  while (unfinished > 0 && !watch.says_stop()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void run_all(int count, FunctionRef<void(int)> task) {
  static const ForkGuard pool;
  if (count == 1 || is_alone || pool.forked()) {
    for (int i = 0; i < count; ++i) task(i);
    return;
  }
  Watch* const watch = Watch::current();
  if (watch == nullptr) return tbb::parallel_for(0, count, task, tbb::simple_partitioner());
  const auto start = std::chrono::steady_clock::now();
  std::atomic<int> unstarted = count;
  std::atomic<int> unfinished = count;
  const auto watched_task = [&](int index) {
    const Watched watched(watch);
    --unstarted;
    ++tasks_under_way;
    try {
      task(index);
    } catch (...) {
      --tasks_under_way;
      unfinished = 0;
      throw;
    }
    --unfinished;
    if (--tasks_under_way > 0 || unstarted > 0 || !watch->belongs_to_this_thread() ||
        std::chrono::steady_clock::now() - start < Watch::interval / 2)
      return;
    keep_watch(*watch, unfinished);
    stop_if_interrupted();
  };
  tbb::parallel_for(0, count, watched_task, tbb::simple_partitioner());
}

}  // namespace

Alone::Alone() : was_alone_(std::exchange(is_alone, true)) {}
Alone::~Alone() { is_alone = was_alone_; }

int thread_count() { return is_alone ? 1 : tbb::this_task_arena::max_concurrency(); }

void parallel_for(int count, FunctionRef<void(int)> task) {
  run_all(count, [&](int index) {
    stop_if_interrupted();
    task(index);
  });
}

void parallel_tasks(int count, int workers, FunctionRef<void(int, int)> task) {
  constexpr int most_workers = 256;
  workers = std::min({workers, count, most_workers});
  const auto run = [&](int index, int worker) {
    stop_if_interrupted();
    task(index, worker);
  };
  if (workers == 1) {
    for (int index = 0; index < count; ++index) run(index, 0);
    return;
  }
  // Each worker goes through a share of its own before it helps with the others'. Neighbouring tasks touch
  // neighbouring memory, which two cores would keep taking from one another.
  std::array<std::atomic<int>, most_workers> taken{};
  const auto start_of = [&](int share) { return static_cast<int>(std::int64_t{count} * share / workers); };
  run_all(workers, [&](int worker) {
    for (int i = 0; i < workers; ++i) {
      const int share = (worker + i) % workers;
      const int first = start_of(share);
      const int length = start_of(share + 1) - first;
      for (int next = taken[share]++; next < length; next = taken[share]++) run(first + next, worker);
    }
  });
}

void parallel_rows(int rows, std::size_t bytes_per_row, FunctionRef<void(int, int)> body) {
  constexpr std::size_t bytes_worth_a_thread = std::size_t{128} << 10;
  const auto worthwhile = static_cast<std::int64_t>(bytes_per_row * rows / bytes_worth_a_thread);
  if (worthwhile < 2) return body(0, rows);
  const auto bands = std::min<std::int64_t>({worthwhile, rows, thread_count()});
  // An image that is being copied over its own source must not be left half done.
  const Watched unwatched(nullptr);
  run_all(static_cast<int>(bands), [&](int band) {
    body(static_cast<int>(std::int64_t{rows} * band / bands),
         static_cast<int>(std::int64_t{rows} * (band + 1) / bands));
  });
}

}  // namespace glconv
