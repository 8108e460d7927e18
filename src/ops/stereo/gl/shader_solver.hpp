#pragma once

#include <vector>

#include "gl/cost.hpp"
#include "gl/launch.hpp"
#include "glconv/stereo.hpp"
#include "tune/solver.hpp"

namespace glconv::stereo {

/// What a solver is built for.
struct Setting {
  gl::Context* context;
  StereoOptions options;
  Format format;
};

struct Operands {
  const Surface& left;
  const Surface& right;
  const Surface& disparities;
};

/// Defines NAME(f) as f(0); f(1); and so on. Written out, such a loop keeps its arrays in registers, and does
/// not count against llvmpipe's limit on a shader's iterations.
void define_unrolled(shader::Code& code, std::string_view name, int count);

/// Declares the array NAME over a scratch image, and NAME_at(x, y), the index of an element in it.
void declare_scratch(shader::Code& code, std::string_view name, int binding, std::string_view access,
                     int words_per_element = 1);

/// A sequence of compute shaders. The range of disparities and the images' size are uniforms.
class ShaderSolver : public tuner::Solver {
 public:
  /// The cost model's time for one pair. Throws Unsupported if the pair is beyond the variant's limits.
  virtual double seconds(Size size) const = 0;
  /// The registers and the code length of the pass that needs most.
  virtual gl::Work longest_pass() const = 0;
  double build_seconds() const;

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) final;
  std::string identity() const final;
  void prefetch() final;
  std::string listing() const final;

 protected:
  /// The bindings below this are the operands'.
  static constexpr int first_free_binding = 3;

  explicit ShaderSolver(const Setting& setting) : setting_(setting) {}

  const StereoOptions& options() const { return setting_.options; }
  const gl::Capabilities& caps() const { return setting_.context->caps(); }
  int channels() const { return setting_.format.channels; }

  /// What all of the shaders start with.
  static shader::Code preamble();
  void declare_pair(shader::Code& code) const;
  static void declare_disparities(shader::Code& code);
  /// Passes are numbered in the order they are added.
  void add_pass(shader::Code code, std::string_view file);

  /// With the operands bound and the range set.
  gl::Launch start(int pass, const Operands& operands) const;
  /// An image of 32-bit words.
  Surface scratch(int slot, Size size, int words_per_pixel = 1) const;
  /// For work that takes this many steps per pixel and disparity, spread over this many invocations.
  double estimate(Size size, double steps, double invocations, int dispatches) const;

 private:
  virtual void dispatch(const Operands& operands) = 0;

  Setting setting_;
  std::vector<shader::Source> sources_;
  std::vector<std::shared_ptr<gl::Program>> programs_;
};

/// Block matching in one dispatch, through shared memory, in tiles of this many rows.
std::unique_ptr<ShaderSolver> make_sad_tile(const Setting& setting, int rows);
/// Block matching for any window, through a buffer. An invocation slides over at least `run` pixels.
std::unique_ptr<ShaderSolver> make_sad_passes(const Setting& setting, int run);
/// Semi-global matching, with this many invocations sharing each path's disparities.
std::unique_ptr<ShaderSolver> make_sgm(const Setting& setting, int lanes);

}  // namespace glconv::stereo
