// The pool in which the package keeps pipelines and matchers between calls.
#include "api/idle_pool.hpp"
#include "binding.hpp"

namespace glconv::python {
namespace {

struct Kept {
  nb::object key;
  nb::object engine;
};

/// It is never destroyed, since the interpreter ends first. No Python code may run under its lock, where it
/// could lose the GIL to a thread that then waits for the lock. So the package compares the keys itself.
IdlePool<Kept>& pool() {
  static auto* const kept = new IdlePool<Kept>;
  return *kept;
}

std::vector<nb::object> idle_keys() {
  std::vector<nb::object> keys;
  pool().for_each([&](const Kept& kept) { keys.push_back(kept.key); });
  return keys;
}

std::optional<std::pair<nb::object, std::size_t>> take_idle(nb::handle key) {
  const auto taken = pool().take([&](const Kept& kept) { return kept.key.is(key); });
  if (taken.empty()) return std::nullopt;
  return std::pair(taken.front().item.engine, taken.front().bytes);
}

void keep_idle(nb::object key, nb::object engine, std::size_t bytes) {
  std::list<IdlePool<Kept>::Entry> entries;
  entries.push_back({{std::move(key), std::move(engine)}, bytes});
  pool().put_back(entries);
}

}  // namespace

void bind_idle(nb::module_& module) {
  module.def("idle_keys", idle_keys);
  module.def("take_idle", take_idle);
  module.def("keep_idle", keep_idle);
}

}  // namespace glconv::python
