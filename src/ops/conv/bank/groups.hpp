#pragma once

#include "core/parallel.hpp"
#include "ops/conv/spec.hpp"

namespace glconv::conv {

/// Kernels of a bank that share the transform of their source.
struct Group {
  /// Their colour mode, and the least taps that hold all of theirs. The weights mean nothing.
  Spec frame;
  std::vector<int> members;
  double seconds = 0;
};

struct Grouping {
  std::vector<Group> groups;
  /// The kernels that are better off by themselves.
  std::vector<int> loners;
};

/// Groups kernels wherever that saves time. `shared` gives the seconds for a number of kernels in one frame,
/// and `alone` those for the kernel of an index. Either may be infinite.
Grouping group_kernels(std::span<const SpecPtr> specs, FunctionRef<double(const Spec&, int)> shared,
                       FunctionRef<double(int)> alone);

std::vector<SpecPtr> pick(std::span<const SpecPtr> specs, std::span<const int> indices);

/// The same convolution with zeros around its taps, out to the frame. It has no terms.
Spec framed(const Spec& spec, const Spec& frame);

/// What selects the code that a kernel takes, whatever its weights are.
std::string kernel_class(const Spec& spec);
/// Those that occur, each once.
std::string kernel_classes(std::span<const SpecPtr> specs);

}  // namespace glconv::conv
