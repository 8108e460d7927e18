#pragma once

#include <climits>
#include <functional>
#include <memory>
#include <span>

#include "core/numbers.hpp"
#include "core/surface.hpp"
#include "gl/capabilities.hpp"
#include "gl/cost.hpp"
#include "ops/conv/spec.hpp"
#include "shader/source.hpp"

namespace glconv::conv {

/// The taps that one pass sums: the whole kernel, one of its factors, or a slice of either.
struct Stencil {
  const Spec* spec = nullptr;
  Size size;
  glm::ivec2 origin{};
  /// Rows count on through all of its planes.
  std::function<double(int x, int y)> weight;

  /// Whether each output reads only its own column, of a source that is as wide as the target.
  bool down_columns = false;
  /// Which of the kernel's planes is its first.
  int first_plane = 0;

  int lanes() const { return spec->lanes(); }
  /// How far into its quad the first tap of a quad of outputs lies.
  int shift() const { return floor_mod(-origin.x, 4); }
  /// How many quads of a source row feed `outputs` adjacent outputs.
  int quads_for(int outputs) const { return ceil_div(shift() + outputs + size.width - 1, 4); }
};

enum class WeightsIn : std::uint8_t { text, uniform_block, storage_buffer, uniform_array, texture };

/// The part of a pass's shader that follows its loads and stores.
struct PassCode {
  std::string text;
  WeightsIn weights_in = WeightsIn::text;
  std::vector<double> weights = {};
};

/// A way to sum a stencil in one shader.
class Method {
 public:
  virtual ~Method() = default;

  virtual Storage storage() const { return Storage::buffer; }
  /// Larger stencils are summed in slices. The width is a multiple of four.
  virtual Size largest_stencil(const Spec&, const gl::Capabilities&) const { return {INT_MAX - 3, INT_MAX}; }
  /// Whether a NaN under a zero weight stays out of the sum.
  virtual bool skips_zero_weights(const Spec&) const { return false; }
  /// Whether it sums the spec's terms in place of the stencil's weights.
  virtual bool sums_terms() const { return false; }

  /// Throws Unsupported, with the reason, where the method does not apply.
  virtual gl::Work work(const Stencil& stencil, const gl::Capabilities& caps) const = 0;
  virtual PassCode write(const Stencil& stencil, const gl::Capabilities& caps) const = 0;
};

using MethodPtr = std::shared_ptr<const Method>;

/// Psychtoolbox's four fragment shaders, in its order.
MethodPtr fragment_constant();
MethodPtr fragment_uniform();
MethodPtr fragment_unrolled();
MethodPtr fragment_texture();

enum class Form : std::uint8_t { dense, terms };

/// A block of outputs per invocation, with every tap written out.
MethodPtr unrolled(Size block, Form form);
/// An invocation walks down a strip, loads each row once, and adds it into every output that it touches.
MethodPtr strip(Size block, Form form);
/// The same across the planes of a volume. Of terms, it takes one, and the pile of a separable kernel.
MethodPtr march(Size block, Form form);
/// A window of pixels slides along each of the kernel's rows. Any size and depth.
MethodPtr sliding_rows(Size block);
/// A window slides down a kernel of one column. Any height.
MethodPtr sliding_column(Size block);
/// As sliding_rows, from a tile in shared memory.
MethodPtr shared_tile(Size tile, int run);
/// Both passes of each term, through shared memory.
MethodPtr shared_separable(Size tile, int rows);

}  // namespace glconv::conv
