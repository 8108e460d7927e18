#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "core/interruption.hpp"
#include "core/parallel.hpp"

namespace glconv::gl {

/// A thread that runs jobs for any other thread, in their order. A context that stays current on it costs no
/// switch per call, and never displaces a context of the caller's.
class WorkerThread {
 public:
  WorkerThread();
  WorkerThread(const WorkerThread&) = delete;
  WorkerThread& operator=(const WorkerThread&) = delete;
  ~WorkerThread();

  /// Waits for the job, and passes on what it throws.
  void run(FunctionRef<void()> job);
  /// Waits only for room in the queue. The job must not throw.
  void post(std::function<void()> job);

 private:
  void enqueue(std::function<void()> job);
  /// Until so many jobs are done. Returns whether the watch said stop meanwhile.
  bool wait_for(unsigned turn, Watch* watch);
  void serve();

  std::mutex one_caller_;
  std::mutex sleep_;
  std::condition_variable wake_;
  std::atomic<int> sleepers_ = 0;
  std::array<std::function<void()>, 32> queue_;
  /// Counts of jobs, each on a cache line of its own since two threads poll them.
  alignas(64) std::atomic<unsigned> queued_ = 0;
  alignas(64) std::atomic<unsigned> done_ = 0;
  std::thread thread_;
};

}  // namespace glconv::gl
