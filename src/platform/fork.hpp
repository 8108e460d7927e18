#pragma once

namespace glconv {

/// Notes which process started some threads. They, and the locks that they held, are lost in a fork's child.
class ForkGuard {
 public:
  ForkGuard();

  /// Whether this process is a child, forked since the guard was made.
  bool forked() const;

 private:
  int generation_;
};

}  // namespace glconv
