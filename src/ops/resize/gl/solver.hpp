#pragma once

#include "gl/context.hpp"
#include "ops/resize/spec.hpp"

namespace glconv::resize {

enum class Form : std::uint8_t {
  /// A pass for each direction, and more for long sums. It takes any sizes, and stands in where another
  /// cannot.
  passes,
  /// Each output sums its whole footprint.
  direct,
  /// A workgroup sums down into shared memory, and across from there.
  tile
};

struct Shape {
  Form form = Form::passes;
  Storage storage = Storage::buffer;
  /// Of a tile.
  int rows = 0;
};

/// The input columns that a tile holds, and the invocations that make it.
constexpr int tile_columns = 256;
constexpr int tile_invocations = 128;

/// The outputs across one tile. 0 if the filter is too long for tiles.
int tile_width(const Spec& spec, const Place& place);
int tile_bytes(const Spec& spec, int rows);
bool suits(Form form, const Spec& spec, const Place& place);

std::unique_ptr<Solver> make_shader_solver(gl::Context& context, const Spec& spec, Shape shape);

}  // namespace glconv::resize
