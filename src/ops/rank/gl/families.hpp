#pragma once

#include "gl/cost.hpp"
#include "ops/neighbourhood/shaders.hpp"
#include "ops/rank/spec.hpp"

namespace glconv::rank {

/// A problem on a device.
struct Job {
  gl::Context& context;
  SpecPtr spec;
  Size size;

  const gl::Capabilities& caps() const { return context.caps(); }
  double seconds(const gl::Work& work, Storage storage) const;
};

PixelType arithmetic_of(const Spec& spec);
/// Declares the source, and the keys that it is compared by.
void declare_keys(shader::Code& code, shader::ImageAccess& access, Storage storage, const Spec& spec);

// These throw Unsupported where they do not apply, and leave the name and the storage to their caller.

/// Each output has a network of its own.
tuner::Variant single_networks(const Job& job, Storage storage);
/// Each invocation has a network for so many outputs.
tuner::Variant piled_networks(const Job& job, int outputs);
/// For a minimum or a maximum.
tuner::Variant in_passes(const Job& job, Storage storage);
/// From tiles that are sorted, with about so many times the footprint's pixels.
tuner::Variant from_sorted_tiles(const Job& job, int times);

}  // namespace glconv::rank
