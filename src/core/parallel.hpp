#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace glconv {

template <class Signature>
class FunctionRef;

/// A callable that is borrowed for the length of a call, so that passing it allocates nothing.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class Callable>
  FunctionRef(const Callable& callable)
      : callable_(&callable), call_([](const void* target, Args... args) -> Result {
          return (*static_cast<const Callable*>(target))(std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Args...);
};

int thread_count();

/// While it lives, this thread does all of its work by itself.
class Alone {
 public:
  Alone();
  Alone(const Alone&) = delete;
  Alone& operator=(const Alone&) = delete;
  ~Alone();

 private:
  bool was_alone_;
};

/// Runs task(0) to task(count - 1) on the thread pool, and waits. It can be interrupted between tasks.
void parallel_for(int count, FunctionRef<void(int)> task);

/// Runs task(0, worker) to task(count - 1, worker), and waits. `worker` is below `workers`, and no two tasks
/// have the same one at once, so it can select scratch memory.
void parallel_tasks(int count, int workers, FunctionRef<void(int, int)> task);

/// Runs body(first, end) over bands of rows, on one thread if there are too few bytes to share. It cannot be
/// interrupted.
void parallel_rows(int rows, std::size_t bytes_per_row, FunctionRef<void(int, int)> body);

}  // namespace glconv
