#include "platform/fork.hpp"

#include <pthread.h>

#include <atomic>

namespace glconv {
namespace {

std::atomic<int> generation = 0;

}  // namespace

ForkGuard::ForkGuard() : generation_(generation) {
  [[maybe_unused]] static const int counting = pthread_atfork(nullptr, nullptr, [] { ++generation; });
}

bool ForkGuard::forked() const { return generation != generation_; }

}  // namespace glconv
