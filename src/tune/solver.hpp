#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <string>

#include "core/surface.hpp"
#include "glconv/error.hpp"

namespace glconv::tuner {

/// A variant that was built for one problem. It takes operands of any size, all in its storage. Host operands
/// have packed rows, and outputs do not overlap inputs. One thread at a time may run it.
class Solver {
 public:
  virtual ~Solver() = default;

  virtual void run(std::span<const Surface> inputs, std::span<const Surface> outputs) = 0;

  /// Equal for two solvers of one variant exactly if validating one vouches for the other.
  virtual std::string identity() const = 0;

  /// Starts compiling in the background, where the driver can.
  virtual void prefetch() {}
  /// Its shaders' source, and the driver's logs.
  virtual std::string listing() const { return {}; }
};

/// One way to solve a problem.
struct Variant {
  /// The kind (fragment, compute or cpu), a slash, the family, and after a colon any parameters.
  std::string name;
  Storage storage = Storage::host;
  /// The cost model's seconds for one run at the problem's size. It ranks variants and prunes the search.
  /// Infinite for a variant that does not apply.
  double estimate = 0;
  /// The cost model's seconds for compiling it, or setting it up.
  double build_estimate = 0;
  /// Throws Unsupported, with the reason, where the variant does not apply.
  std::function<std::unique_ptr<Solver>()> build;
  /// False for a variant that is meant for other problems. Reports leave it out unless it is asked for.
  bool concerns_problem = true;
};

/// A variant that is known not to apply.
inline Variant unsupported(std::string name, Storage storage, std::string reason) {
  return {std::move(name), storage, std::numeric_limits<double>::infinity(), 0,
          [why = std::move(reason)]() -> std::unique_ptr<Solver> { throw Unsupported(why); }};
}

constexpr int most_shader_channels = 4;

/// What stands for the shader variants of an image of more channels than that.
inline std::vector<Variant> too_many_channels() {
  const std::string reason = "shaders take at most four channels";
  return {unsupported("compute/any", Storage::buffer, reason),
          unsupported("fragment/any", Storage::texture, reason)};
}

}  // namespace glconv::tuner
