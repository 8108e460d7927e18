#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>

namespace glconv {

/// Ends a call that its caller has given up. It is no Error, so nothing takes it for a variant's fault.
class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "the call was interrupted"; }
};

/// Lets the work of one call be stopped. The thread that made it is asked now and then whether to go on.
class Watch {
 public:
  static constexpr std::chrono::milliseconds interval{100};

  explicit Watch(bool (*wants_to_stop)()) : wants_to_stop_(wants_to_stop) {}

  /// The one over this thread's work, or null.
  static Watch* current();
  bool belongs_to_this_thread() const { return owner_ == std::this_thread::get_id(); }
  /// On its own thread, this asks if that is due.
  bool says_stop();

 private:
  bool (*wants_to_stop_)();
  std::thread::id owner_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point next_question_;
  std::atomic<bool> is_stopped_ = false;
};

/// Puts this thread's work under a watch, or under none, for as long as it lives.
class Watched {
 public:
  explicit Watched(Watch* watch);
  Watched(const Watched&) = delete;
  Watched& operator=(const Watched&) = delete;
  ~Watched();

 private:
  Watch* outer_;
};

/// Throws Interrupted if the current watch says so. No lock that another caller may want can be held.
void stop_if_interrupted();

}  // namespace glconv
