#pragma once

#include <array>
#include <mutex>

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "core/interruption.hpp"
#include "operand.hpp"

// glconv._core is private. Defaults, documentation and keyword arguments belong to the package around it.
namespace glconv::python {

/// Releases the GIL. A fork waits until none of these is alive, so that its child inherits no held lock. So
/// does the end of the process. On the main thread, a signal whose handler raises interrupts the work.
class Released {
 public:
  Released();
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;
  ~Released();

 private:
  Watch watch_;
  Watched watched_;
  PyThreadState* thread_;
};

/// Takes the GIL back inside a Released. Meanwhile a fork does not wait for this call, since it holds the
/// GIL.
class Regained {
 public:
  Regained();
  Regained(const Regained&) = delete;
  Regained& operator=(const Regained&) = delete;
  ~Regained();
};

template <class Call>
auto released(Call call) {
  const Released gil;
  return call();
}

/// An object that is for one thread at a time.
template <class Object>
class Guarded {
 public:
  template <class... Arguments>
  explicit Guarded(const Arguments&... arguments) : object_(arguments...) {}

  /// The GIL must be released.
  template <class Call>
  auto locked(Call call) {
    const std::lock_guard lock(mutex_);
    return call(object_);
  }
  /// The GIL must be held.
  template <class Call>
  auto use(Call call) {
    return released([&] { return locked(call); });
  }

 private:
  Object object_;
  std::mutex mutex_;
};

/// Calls `call(pixels)` for a new result, or `call(pixels, output)`, with the GIL released. `pixels` turns an
/// operand into a view or a device image, whichever `first` is.
template <class Call>
nb::object dispatch(const Operand& first, const Operand* out, Call call) {
  const auto with = [&](auto pixels) -> nb::object {
    if (out == nullptr) return nb::cast(first.alike(released([&] { return call(pixels); })));
    released([&] { call(pixels, pixels(*out)); });
    return nb::none();
  };
  if (first.on_device()) return with([](const Operand& operand) { return operand.device(); });
  return with([](const Operand& operand) { return operand.host(); });
}

/// Rows and columns, in NumPy's order.
using Extent = std::pair<int, int>;

inline Size to_size(Extent extent) { return {extent.second, extent.first}; }

/// Where a region starts along z, y and x, and then its lengths.
using Place = std::array<int, 6>;

inline Rect to_rect(Place place) {
  const auto [front, top, left, planes, rows, columns] = place;
  return {left, top, columns, rows, front, planes};
}

nb::dict to_dict(const DeviceInfo& info);
nb::dict to_dict(const StepReport& report);
nb::dict to_dict(const TuneReport& report);

void bind_devices(nb::module_& module);
void bind_convolution(nb::module_& module);
void bind_nodes(nb::module_& module);
void bind_pipeline(nb::module_& module);
void bind_operations(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_idle(nb::module_& module);

}  // namespace glconv::python
