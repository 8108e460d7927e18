#include <pthread.h>
#include <unistd.h>

#include <atomic>

#include "binding.hpp"
#include "glconv/error.hpp"

namespace glconv::python {
namespace {

std::atomic<int> calls_in_flight = 0;
/// The only one on which Python handles signals.
unsigned long main_thread = 0;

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
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Interrupted&) {
      if (PyErr_Occurred() == nullptr) PyErr_SetNone(PyExc_KeyboardInterrupt);
    }
  });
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

/// What it raises waits in the thread's state until the call has ended.
bool handler_raises() {
  const Regained gil;
  return PyErr_CheckSignals() != 0;
}

}  // namespace

Released::Released()
    : watch_(handler_raises),
      watched_(PyThread_get_thread_ident() == main_thread ? &watch_ : nullptr),
      thread_(release_gil()) {}
Released::~Released() { regain_gil(thread_); }

Regained::Regained() { regain_gil(PyGILState_GetThisThreadState()); }
Regained::~Regained() { release_gil(); }

}  // namespace glconv::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace glconv::python;
  // The package keeps devices and plans until the interpreter ends.
  nb::set_leak_warnings(false);
  main_thread =
      nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  pthread_atfork(wait_for_calls, nullptr, [] { main_thread = PyThread_get_thread_ident(); });
  Py_AtExit(wait_for_calls);
  module.attr("version") = GLCONV_VERSION;
  bind_errors(module);
  bind_devices(module);
  bind_convolution(module);
  bind_nodes(module);
  bind_pipeline(module);
  bind_operations(module);
  bind_arrays(module);
  bind_idle(module);
}
