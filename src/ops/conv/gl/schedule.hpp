#pragma once

#include <optional>

#include "ops/conv/gl/method.hpp"

namespace glconv::conv {

/// Where a pass reads or writes. Scratch images hold unfinished sums, in pairs that take turns. A pass
/// from `known_sums` divides by its carry, the `known_weights`, in place of adding it.
enum class Slot : std::uint8_t { input, output, rows_a, rows_b, sums_a, sums_b, known_sums, known_weights };

/// target = carry + stencil applied to source.
struct Pass {
  MethodPtr method;
  Stencil stencil;
  Slot source = Slot::input;
  Slot target = Slot::output;
  std::optional<Slot> carry = {};
  /// The row factor that has been applied to a scratch source, and so to a constant border.
  std::span<const double> applied = {};
  /// Whether its operands may have several planes.
  bool on_volumes = false;
};

using Schedule = std::vector<Pass>;

/// The whole kernel by one method: one pass, or a pass per slice.
Schedule whole_kernel(const Spec& spec, const MethodPtr& method, const gl::Capabilities& caps);
/// For each term, along the rows and then down the columns.
Schedule term_by_term(const Spec& spec, const MethodPtr& along, const MethodPtr& down,
                      const gl::Capabilities& caps);

/// The same for each plane of a volume.
Schedule on_volumes(Schedule schedule);

Format slot_format(const Spec& spec, Slot slot);
Size slot_size(Slot slot, Size input, Size output);
/// For forecasts, in which the output has as many planes as the input.
Size forecast_output(const Spec& spec, Size input);
gl::Workload workload_of(const Pass& pass, Size input);

/// Whether the schedule can turn a sum non-finite that should not be, or the wrong kind of non-finite.
bool needs_repair(const Schedule& schedule);

}  // namespace glconv::conv
