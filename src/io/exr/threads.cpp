#include <ImfThreading.h>

#include <mutex>

#include "core/parallel.hpp"
#include "io/exr/exr.hpp"

namespace glconv::io::exr {
namespace {

std::mutex mutex;
int users = 0;
bool ours = false;

}  // namespace

Threads::Threads() {
  const std::lock_guard lock(mutex);
  if (users++ == 0) ours = Imf::globalThreadCount() == 0;
  if (users == 1 && ours) Imf::setGlobalThreadCount(thread_count());
}

Threads::~Threads() {
  const std::lock_guard lock(mutex);
  if (--users == 0 && ours) Imf::setGlobalThreadCount(0);
}

}  // namespace glconv::io::exr
