#pragma once

#include "gl/context.hpp"
#include "glconv/device.hpp"

namespace glconv::test {

/// Stands between a device and its driver while it lives. There is one at a time.
class FaultyDriver {
 public:
  explicit FaultyDriver(const Device& device);
  FaultyDriver(const FaultyDriver&) = delete;
  FaultyDriver& operator=(const FaultyDriver&) = delete;
  ~FaultyDriver();

  /// The next program that is launched does nothing, then and ever after.
  void break_next_program();
  void break_all_programs();
  void reset_device();

  struct Calls {
    int launches = 0;
    int buffer_copies = 0;
    /// Calls that block until the device has caught up.
    int waits = 0;
  };
  /// Since it was last asked.
  Calls calls();

 private:
  gl::Context& context_;
};

}  // namespace glconv::test
