#include "core/parallel.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "platform/fork.hpp"

namespace glconv {

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

void parallel_for(int count, FunctionRef<void(int)> task) {
  if (count == 1) return task(0);
  static const ForkGuard pool;
  if (!pool.forked()) return tbb::parallel_for(0, count, task, tbb::simple_partitioner());
  for (int i = 0; i < count; ++i) task(i);
}

void parallel_tasks(int count, int workers, FunctionRef<void(int, int)> task) {
  constexpr int most_workers = 256;
  workers = std::min({workers, count, most_workers});
  // Each worker goes through a share of its own before it helps with the others'. Neighbouring tasks touch
  // neighbouring memory, which two cores would keep taking from one another.
  std::array<std::atomic<int>, most_workers> taken{};
  const auto start_of = [&](int share) { return static_cast<int>(std::int64_t{count} * share / workers); };
  parallel_for(workers, [&](int worker) {
    for (int i = 0; i < workers; ++i) {
      const int share = (worker + i) % workers;
      const int first = start_of(share);
      const int length = start_of(share + 1) - first;
      for (int next = taken[share]++; next < length; next = taken[share]++) task(first + next, worker);
    }
  });
}

void parallel_rows(int rows, std::size_t bytes_per_row, FunctionRef<void(int, int)> body) {
  constexpr std::size_t bytes_worth_a_thread = std::size_t{128} << 10;
  const auto worthwhile = static_cast<std::int64_t>(bytes_per_row * rows / bytes_worth_a_thread);
  if (worthwhile < 2) return body(0, rows);
  const auto bands = std::min<std::int64_t>({worthwhile, rows, thread_count()});
  parallel_for(static_cast<int>(bands), [&](int band) {
    body(static_cast<int>(std::int64_t{rows} * band / bands),
         static_cast<int>(std::int64_t{rows} * (band + 1) / bands));
  });
}

}  // namespace glconv
