#include "gl/worker_thread.hpp"

#include <chrono>
#include <cstdlib>
#include <exception>
#include <utility>

#include "platform/fork.hpp"

namespace glconv::gl {
namespace {

/// Waking a thread takes longer than a dispatch, so this spins first.
void wait_for_change(const std::atomic<unsigned>& count, unsigned old) {
  if (count != old) return;
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::microseconds(30);
  while (count == old && std::chrono::steady_clock::now() < give_up) std::this_thread::yield();
  count.wait(old);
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
  const std::lock_guard lock(one_caller_);
  std::exception_ptr failure;
  enqueue([&] {
    try {
      job();
    } catch (...) {
      failure = std::current_exception();
    }
  });
  for (unsigned done = done_; done != queued_; done = done_) wait_for_change(done_, done);
  if (failure) std::rethrow_exception(failure);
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
  }
}

}  // namespace glconv::gl
