#include "gl/worker_thread.hpp"

#include <chrono>
#include <cstdlib>
#include <exception>
#include <utility>

#include "platform/fork.hpp"

namespace glconv::gl {
namespace {

/// Waking a thread takes longer than a dispatch, so waits start with this.
bool spin_until(FunctionRef<bool()> holds) {
  if (holds()) return true;
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::microseconds(30);
  while (!holds() && std::chrono::steady_clock::now() < give_up) std::this_thread::yield();
  return holds();
}

void wait_for_change(const std::atomic<unsigned>& count, unsigned old) {
  if (!spin_until([&] { return count != old; })) count.wait(old);
}

/// Jobs that nobody waits for. The process does at its exit, lest a driver be unloaded under one.
std::atomic<int>& unattended_jobs() {
  static std::atomic<int> count = 0;
  static const ForkGuard guard;
  [[maybe_unused]] static const int registered = std::atexit([] {
    while (count > 0 && !guard.forked()) std::this_thread::yield();
  });
  return count;
}

}  // namespace

WorkerThread::WorkerThread() : thread_([this] { serve(); }) {}

WorkerThread::~WorkerThread() {
  enqueue({});
  thread_.join();
}

void WorkerThread::run(FunctionRef<void()> job) {
  if (std::this_thread::get_id() == thread_.get_id()) return job();
  Watch* const watch = Watch::current();
  std::exception_ptr failure;
  const auto guarded = [&] {
    const Watched watched(watch);
    try {
      job();
    } catch (...) {
      failure = std::current_exception();
    }
  };
  std::unique_lock lock(one_caller_);
  enqueue([&] { guarded(); });
  const unsigned turn = queued_;
  // Asking the watch may wait for a thread that has a job for this one.
  lock.unlock();
  const bool is_stopped = wait_for(turn, watch);
  if (failure) std::rethrow_exception(failure);
  if (is_stopped) throw Interrupted();
}

bool WorkerThread::wait_for(unsigned turn, Watch* watch) {
  const auto is_done = [&] { return static_cast<int>(done_ - turn) >= 0; };
  if (spin_until(is_done)) return false;
  bool is_stopped = false;
  ++sleepers_;
  while (!is_done()) {
    is_stopped = watch != nullptr && watch->says_stop();
    std::unique_lock lock(sleep_);
    wake_.wait_for(lock, Watch::interval, is_done);
  }
  --sleepers_;
  return is_stopped;
}

void WorkerThread::post(std::function<void()> job) {
  if (std::this_thread::get_id() == thread_.get_id()) return job();
  const std::lock_guard lock(one_caller_);
  ++unattended_jobs();
  enqueue([posted = std::move(job)] {
    posted();
    --unattended_jobs();
  });
}

void WorkerThread::enqueue(std::function<void()> job) {
  wait_for_change(done_, queued_ - static_cast<unsigned>(queue_.size()));
  queue_[queued_ % queue_.size()] = std::move(job);
  ++queued_;
  queued_.notify_one();
}

/// An empty job ends it.
void WorkerThread::serve() {
  while (true) {
    wait_for_change(queued_, done_);
    const std::function<void()>& job = queue_[done_ % queue_.size()];
    if (!job) return;
    job();
    ++done_;
    done_.notify_one();
    if (sleepers_ == 0) continue;
    const std::lock_guard lock(sleep_);
    wake_.notify_all();
  }
}

}  // namespace glconv::gl
