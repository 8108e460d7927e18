#pragma once

#include <algorithm>

#include <memory>

#include "core/program.hpp"
#include "tune/solver.hpp"

namespace glconv::gl {
class Context;
}

namespace glconv::fused {

/// Whether a pixel's result depends on where it lies, or on a table.
inline bool depends_on_place(const program::Program& program) {
  using program::Code;
  return std::ranges::any_of(program.instructions, [](const program::Instruction& step) {
    return step.code == Code::position || step.code == Code::length || step.code == Code::noise ||
           step.code == Code::fetch;
  });
}

using ProgramPtr = std::shared_ptr<const program::Program>;

class Solver : public tuner::Solver {
 public:
  /// It is that of the probes until it is changed.
  program::Place& place() { return place_; }

 protected:
  explicit Solver(program::Place place) : place_(std::move(place)) {}

 private:
  program::Place place_;
};

/// `sizes` are those of the inputs, and `size` is that of the outputs.
struct Setting {
  ProgramPtr program;
  std::vector<Size> sizes;
  Size size;
  program::Place place;
};

std::vector<tuner::Variant> cpu_variants(const Setting& setting);
std::vector<tuner::Variant> shader_variants(gl::Context& context, const Setting& setting);

/// About as many multiply-adds as an instruction other than a filter takes.
double cost_of(program::Code code);

}  // namespace glconv::fused
