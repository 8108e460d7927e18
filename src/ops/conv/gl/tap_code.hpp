#pragma once

#include "ops/conv/gl/method.hpp"

namespace glconv::conv {

/// llvmpipe stops an invocation's loops after 65,535 turns in all, and loads a quad at an edge in a loop.
constexpr int most_turns = 50000;
constexpr int turns_per_edge_quad = 5;

/// "PREFIX_x_y": one pixel of a block in registers.
std::string pixel_name(std::string_view prefix, int x, int y);

/// Declares a block of sums that start at zero.
void declare_sums(shader::Code& code, std::string_view prefix, Size block, std::string_view type = "Px");
/// Calls `function`, such as store_quad, for each quad of the sums named "sum". The block is at x, y.
void store_sums(shader::Code& code, std::string_view function, Size block);

/// Defines KERNEL_WIDTH, KERNEL_HEIGHT, KERNEL_DEPTH, SHIFT, BLOCK_WIDTH and BLOCK_HEIGHT.
shader::Code stencil_defines(const Stencil& stencil, Size block);

/// A shader in which each invocation runs `body`, straight from the source.
std::string block_shader(const Stencil& stencil, Size block, const gl::Capabilities& caps,
                         const shader::Code& body);
/// The workgroups of such a shader.
gl::Work block_work(Size block, const gl::Capabilities& caps);

/// The weights of all the stencil's planes row by row, each row padded with zeros to a multiple of four.
std::vector<double> padded_rows(const Stencil& stencil);
/// The most rows of this width whose weights fit a uniform block.
int rows_per_uniform_block(int width, const Spec& spec, const gl::Capabilities& caps);
/// How many of the kernel's planes one pass of write_row_slides() takes.
int planes_per_slice(const Spec& spec, const gl::Capabilities& caps);

/// A one-dimensional filter over a block, as a window of pixels that slides through registers.
struct Slide {
  enum class Axis : std::uint8_t { across, down };
  enum class From : std::uint8_t { source, shared };

  Axis axis = Axis::across;
  From from = From::source;
  Size block;
  int taps = 1;
  int shift = 0;
  int lanes = 1;
  /// The values that it may hold at once, and that wait elsewhere in the shader meanwhile.
  double room = 0;
  int waiting = 0;
  /// For a compiler that would unroll its loops, and then load all their pixels at once.
  bool hides_turns = false;

  /// Adds the filtered pixels into the block `sums`. The window starts at the GLSL variable `left` and the
  /// row `top`, and the weights at the element `first_weight` of the uniform block.
  void write(shader::Code& code, std::string_view sums, std::string_view top,
             std::string_view first_weight) const;
  /// Adds into `work` what `times` such slides per output pixel of a block cost.
  void count(gl::Work& work, double times) const;

  /// Taps per turn of the loop: fewer where their window would not fit the room.
  int chunk() const;
  int turns() const;
  /// How many places along the axis feed the block through this many taps.
  int window(int tap_count) const;
  /// The block's sums and that window.
  int values(int tap_count) const;
  bool fits(int tap_count) const { return values(tap_count) + waiting <= room; }
};

/// A slide along each of the stencil's rows, or down its column.
Slide slide_across(const Stencil& stencil, Size block, const gl::Capabilities& caps);
Slide slide_down(const Stencil& stencil, Size block, const gl::Capabilities& caps);

/// Slides along each row of a stencil, whose weights are padded_rows(), and stores the block. Each of its
/// planes starts with the statement `on_plane`.
void write_row_slides(shader::Code& code, const Slide& slide, Size taps, std::string_view on_plane = {});

}  // namespace glconv::conv
