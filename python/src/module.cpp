#include <pthread.h>
#include <unistd.h>

#include <atomic>

#include "binding.hpp"
#include "glconv/error.hpp"

namespace glconv::python {
namespace {

std::atomic<int> calls_in_flight = 0;

/// The forking thread holds the GIL, which a call needs to start but not to end.
void wait_for_calls() {
  while (const int count = calls_in_flight) calls_in_flight.wait(count);
}

void bind_errors(nb::module_& module) {
  const nb::exception<Error> error(module, "Error", PyExc_RuntimeError);
  const nb::exception<InvalidArgument> invalid(module, "InvalidArgument",
                                               nb::make_tuple(error, nb::handle(PyExc_ValueError)));
  const nb::exception<Unsupported> unsupported(module, "Unsupported",
                                               nb::make_tuple(error, nb::handle(PyExc_NotImplementedError)));
  const nb::exception<WrongResult> wrong(module, "WrongResult", error);
}

PyThreadState* release_gil() {
  ++calls_in_flight;
  return PyEval_SaveThread();
}

void regain_gil(PyThreadState* thread) {
  if (--calls_in_flight == 0) calls_in_flight.notify_all();
  try {
    PyEval_RestoreThread(thread);
  } catch (...) {
    // At exit, Python unwinds a daemon thread that asks for the GIL. Letting that through would abort.
    while (true) pause();
  }
}

}  // namespace

Released::Released() : thread_(release_gil()) {}
Released::~Released() { regain_gil(thread_); }

Regained::Regained() { regain_gil(PyGILState_GetThisThreadState()); }
Regained::~Regained() { release_gil(); }

}  // namespace glconv::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace glconv::python;
  // The package keeps devices and plans until the interpreter ends.
  nb::set_leak_warnings(false);
  pthread_atfork(wait_for_calls, nullptr, nullptr);
  Py_AtExit(wait_for_calls);
  module.attr("version") = GLCONV_VERSION;
  bind_errors(module);
  bind_devices(module);
  bind_convolution(module);
  bind_nodes(module);
  bind_pipeline(module);
  bind_operations(module);
  bind_idle(module);
}
