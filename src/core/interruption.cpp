#include "core/interruption.hpp"

#include <utility>

namespace glconv {
namespace {

thread_local Watch* current_watch = nullptr;

}  // namespace

Watch* Watch::current() { return current_watch; }

bool Watch::says_stop() {
  if (is_stopped_ || !belongs_to_this_thread()) return is_stopped_;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_question_) return false;
  // The first look only starts the clock, so a short call is never asked.
  if (std::exchange(next_question_, now + interval).time_since_epoch().count() == 0) return false;
  const Watched unwatched(nullptr);
  return is_stopped_ = wants_to_stop_();
}

Watched::Watched(Watch* watch) : outer_(std::exchange(current_watch, watch)) {}
Watched::~Watched() { current_watch = outer_; }

void stop_if_interrupted() {
  if (current_watch != nullptr && current_watch->says_stop()) throw Interrupted();
}

}  // namespace glconv
