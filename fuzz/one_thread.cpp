// Stands in for the thread pool, so that a run depends only on its input.
#include "core/parallel.hpp"

namespace glconv {

int thread_count() { return 1; }

void parallel_for(int count, FunctionRef<void(int)> task) {
  for (int i = 0; i < count; ++i) task(i);
}

void parallel_rows(int rows, std::size_t, FunctionRef<void(int, int)> body) { body(0, rows); }

}  // namespace glconv
