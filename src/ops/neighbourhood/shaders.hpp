#pragma once

#include "gl/launch.hpp"
#include "ops/neighbourhood/operation.hpp"
#include "ops/per_pixel.hpp"

namespace glconv::neighbourhood {

/// The result takes the one before.
constexpr int source_binding = per_pixel::first_free_binding;

/// Goes before the result is declared, and defines OWN_PLANE and RESULT_ROW(y).
std::string planes_prologue(Storage storage);
/// Declares `Real4 shown(ivec3)`, and macros for the footprint, the channels and the missing pixels.
void declare_source(shader::Code& code, shader::ImageAccess& access, Storage storage, Format format,
                    const Neighbourhood& around);

/// Throws Unsupported, with the reason, unless such shaders can take the images.
void check_applies(const gl::Capabilities& caps, Storage storage, PixelType arithmetic,
                   const Neighbourhood& around, Size size, Format input, PixelType output);
/// Throws Unsupported if the loops of one invocation would be cut short.
void check_turns(const gl::Capabilities& caps, double turns);

/// Adds the variant that `make` gives, or else the reason that it throws.
void add_variant(std::vector<tuner::Variant>& variants, const std::string& name, Storage storage,
                 FunctionRef<tuner::Variant()> make);

/// A solver of some programs, which are compiled when they are first needed.
class ShaderSolver : public Solver {
 public:
  void prefetch() override;
  std::string identity() const override;
  std::string listing() const override;
  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) final;

 protected:
  /// `description` tells apart what the programs' texts do not.
  ShaderSolver(gl::Context& context, Neighbourhood around, PixelType arithmetic,
               std::vector<shader::Source> sources, std::string description = {});

  /// On the context's thread.
  virtual void solve(const Surface& input, const Surface& output) = 0;

  gl::Context& context() const { return context_; }
  gl::Launch start(std::size_t program);
  void bind_source(gl::Launch& launch, const Surface& source) const;
  /// Sets the uniform NAME_plane_rows too.
  static void bind(gl::Launch& launch, const std::string& name, int binding, const Surface& image);
  /// For per_pixel::run(), or for a dispatch over the result.
  static void bind_result(gl::Launch& launch, const Surface& result);

 private:
  gl::Program& program(std::size_t index);

  gl::Context& context_;
  Neighbourhood around_;
  PixelType arithmetic_;
  std::vector<shader::Source> sources_;
  std::string description_;
  std::vector<std::shared_ptr<gl::Program>> programs_{sources_.size()};
};

}  // namespace glconv::neighbourhood
