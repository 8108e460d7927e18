#pragma once

#include <array>

#include <glm/ext/vector_int3.hpp>

#include "gl/launch.hpp"
#include "ops/conv/gl/schedule.hpp"

namespace glconv::conv {

/// The operands of one run of a schedule.
struct Operands {
  Surface input;
  Surface output;
  /// The buffer from Repair::lower_flags(), or 0.
  GLuint flags = 0;
  /// Added to the place of every pixel that is read.
  glm::ivec3 shift{};
  /// For the slots of these names.
  Surface known_sums = {};
  Surface known_weights = {};
  /// Whether the input only stands in for a plane of the border's constant.
  bool input_is_border = false;
};

/// A pass's loads and stores: its storages, types, border, colour mode, scale and offset. It gives methods
/// the type Px, `origin`, source_row, source_column and load; and load_quad_* and store_quad, or store.
/// On volumes those work in the planes that `target_plane` and `taps_plane` select.
class LoadStore {
 public:
  /// How the pass takes part in repair.
  enum class Flags : std::uint8_t { none, raises, obeys };

  LoadStore(const Pass& pass, Flags flags);

  /// Everything from #version to the method's own text.
  shader::Code glsl(bool for_llvmpipe = false) const;
  /// Binds all that glsl() declares but a fragment shader's target, and returns the target.
  Surface bind(gl::Context& context, gl::Launch& launch, const Operands& operands) const;

  /// The first texture unit or storage buffer binding that is free for a method's own use.
  static constexpr int first_free_binding = 5;

 private:
  bool is_last() const { return target_ == Slot::output; }
  bool is_affine() const { return is_last() && (spec_.scale != 1 || spec_.offset != 0); }
  /// Whether it makes pixels of its sums.
  bool finishes() const { return is_last() && (spec_.summand == Summand::values || spec_.reweights()); }
  bool passes_alpha() const { return finishes() && spec_.passes_alpha(); }
  bool reweights() const { return is_last() && spec_.reweights(); }
  /// Alpha, and whether a pixel stays missing, come from the input's pixel under the anchor.
  bool reads_centre() const { return passes_alpha() || (is_last() && spec_.missing == Missing::keep); }
  /// The input is bound a second time only where it is not the source.
  bool binds_original() const { return reads_centre() && source_ != Slot::input; }
  /// The expression for a pixel's `sums` before the colour mode, scale and offset.
  std::string_view sums_glsl() const;
  Surface surface(gl::Context& context, Slot slot, const Operands& operands) const;
  void bind_image(gl::Launch& launch, std::string_view name, int binding, const Surface& image) const;

  const Spec& spec_;
  Storage storage_;
  Slot source_;
  Slot target_;
  std::optional<Slot> carry_;
  glm::ivec2 origin_;
  int first_plane_;
  bool on_volumes_;
  Flags flags_;
  std::array<double, 4> outside_{};
  double total_weight_ = reweights() ? spec_.taps.sum() : 0;
};

}  // namespace glconv::conv
