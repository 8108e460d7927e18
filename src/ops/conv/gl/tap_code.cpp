#include "ops/conv/gl/tap_code.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace glconv::conv {
namespace {

/// llvmpipe runs eight invocations at once, and narrow workgroups keep most of them off the border's path.
Size workgroup(const gl::Capabilities& caps) { return caps.software() ? Size{8, 2} : Size{32, 4}; }

std::string loop_end(const Slide& slide, int end) {
  return fmt::format("{}{}", end, slide.hides_turns ? " + unknown_zero" : "");
}

void add_sums(shader::Code& code, std::string_view totals, std::string_view parts, Size block) {
  for (int y = 0; y < block.height; ++y) {
    for (int x = 0; x < block.width; ++x)
      code.line("{} += {};", pixel_name(totals, x, y), pixel_name(parts, x, y));
  }
}

/// Writes one Slide. A place counts along its axis, and a line across it.
class SlideWriter {
 public:
  SlideWriter(shader::Code& code, const Slide& slide, std::string_view sums, std::string_view top,
              std::string_view first_weight)
      : code_(code),
        slide_(slide),
        sums_(sums),
        top_(top),
        first_weight_(first_weight),
        across_(slide.axis == Slide::Axis::across),
        outputs_(across_ ? slide.block.width : slide.block.height),
        lines_(across_ ? slide.block.height : slide.block.width) {}

  void write() {
    const int chunk = slide_.chunk();
    const int looped = slide_.turns() * chunk;
    const int rest = slide_.taps - looped;
    const int kept = looped > 0 ? slide_.window(0) : 0;
    declare(slide_.window(looped > 0 ? chunk : rest));
    load(0, kept, "0");
    if (looped > 0) {
      code_.open(fmt::format("for (int tap = 0; tap < {}; tap += {})", loop_end(slide_, looped), chunk));
      load(kept, kept + chunk, "tap");
      multiply(chunk, "tap");
      for (int line = 0; line < lines_; ++line) {
        for (int place = 0; place < kept; ++place)
          code_.line("{} = {};", name("v", place, line), name("v", place + chunk, line));
      }
      code_.close();
    }
    if (rest == 0) return;
    load(kept, slide_.window(rest), std::to_string(looped));
    multiply(rest, std::to_string(looped));
  }

 private:
  std::string name(std::string_view prefix, int place, int line) const {
    return across_ ? pixel_name(prefix, place, line) : pixel_name(prefix, line, place);
  }

  void declare(int places) {
    for (int line = 0; line < lines_; ++line) {
      std::vector<std::string> names;
      names.reserve(places);
      for (int place = 0; place < places; ++place) names.push_back(name("v", place, line));
      code_.line("Px {};", fmt::join(names, ", "));
    }
  }

  void load(int first, int end, std::string_view moved) {
    const Rect pixels = across_ ? Rect{first, 0, end - first, lines_} : Rect{0, first, lines_, end - first};
    const bool shared = slide_.from == Slide::From::shared;
    for (int y = pixels.y; y < pixels.y + pixels.height; ++y) {
      const std::string row = fmt::format("{} + {} + {}", top_, across_ ? "0" : moved, y);
      for (int x = pixels.x; x < pixels.x + pixels.width; x += 4) {
        code_.line("{}(left + {} + {}, {}, {}, {}, {}, {});", shared ? "get_shared" : "load_quad",
                   across_ ? moved : "0", x, shared ? row : fmt::format("source_row({})", row),
                   pixel_name("v", x, y), pixel_name("v", x + 1, y), pixel_name("v", x + 2, y),
                   pixel_name("v", x + 3, y));
      }
    }
  }

  /// Each output's products are summed before they join its total, which keeps long sums accurate.
  void multiply(int taps, std::string_view moved) {
    for (int quad = 0; quad < ceil_div(taps, 4); ++quad) {
      code_.line("Real4 w{0} = weights[{1} + ({2} >> 2) + {0}];", quad, first_weight_, moved);
    }
    for (int line = 0; line < lines_; ++line) {
      for (int output = 0; output < outputs_; ++output) {
        std::vector<std::string> products;
        products.reserve(taps);
        for (int tap = 0; tap < taps; ++tap) {
          products.push_back(fmt::format("w{}.{} * {}", tap / 4, "xyzw"[tap % 4],
                                         name("v", slide_.shift + output + tap, line)));
        }
        code_.line("{} += {};", name(sums_, output, line), fmt::join(products, " + "));
      }
    }
  }

  shader::Code& code_;
  const Slide& slide_;
  std::string_view sums_;
  std::string_view top_;
  std::string_view first_weight_;
  bool across_;
  int outputs_;
  int lines_;
};

}  // namespace

std::string pixel_name(std::string_view prefix, int x, int y) {
  return fmt::format("{}_{}_{}", prefix, x, y);
}

void declare_sums(shader::Code& code, std::string_view prefix, Size block, std::string_view type) {
  for (int y = 0; y < block.height; ++y) {
    std::vector<std::string> sums;
    sums.reserve(block.width);
    for (int x = 0; x < block.width; ++x) sums.push_back(pixel_name(prefix, x, y) + " = Px(0)");
    code.line("{} {};", type, fmt::join(sums, ", "));
  }
}

void store_sums(shader::Code& code, std::string_view function, Size block) {
  for (int y = 0; y < block.height; ++y) {
    for (int x = 0; x < block.width; x += 4) {
      code.line("{}(x + {}, y + {}, {}, {}, {}, {});", function, x, y, pixel_name("sum", x, y),
                pixel_name("sum", x + 1, y), pixel_name("sum", x + 2, y), pixel_name("sum", x + 3, y));
    }
  }
}

shader::Code stencil_defines(const Stencil& stencil, Size block) {
  shader::Code code;
  code.define("KERNEL_WIDTH", stencil.size.width);
  code.define("KERNEL_HEIGHT", stencil.size.height);
  code.define("KERNEL_DEPTH", stencil.size.depth);
  code.define("SHIFT", stencil.shift());
  code.define("BLOCK_WIDTH", block.width);
  code.define("BLOCK_HEIGHT", block.height);
  return code;
}

std::string block_shader(const Stencil& stencil, Size block, const gl::Capabilities& caps,
                         const shader::Code& body) {
  const bool one_path = stencil.down_columns && block.width == 4;
  shader::Code code = stencil_defines(stencil, block);
  code.define("DOWN_COLUMNS", one_path);
  code.define("GROUP_WIDTH", workgroup(caps).width);
  code.define("GROUP_HEIGHT", workgroup(caps).height);
  code.append(shader::embedded("conv/block.comp",
                               {{"block", body.text()}, {"edge_block", one_path ? "" : body.text()}}));
  return code.text();
}

gl::Work block_work(Size block, const gl::Capabilities& caps) {
  const Size group = workgroup(caps);
  return {.tile = {group.width * block.width, group.height * block.height, block.depth},
          .invocations = group.width * group.height};
}

std::vector<double> padded_rows(const Stencil& stencil) {
  const std::size_t pitch = round_up(stencil.size.width, 4);
  const int rows = stencil.size.height * stencil.size.depth;
  std::vector<double> weights(pitch * rows);
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < stencil.size.width; ++x) weights[y * pitch + x] = stencil.weight(x, y);
  }
  return weights;
}

int rows_per_uniform_block(int width, const Spec& spec, const gl::Capabilities& caps) {
  return caps.uniform_block_bytes / (round_up(width, 4) * static_cast<int>(size_of(spec.arithmetic)));
}

int planes_per_slice(const Spec& spec, const gl::Capabilities& caps) {
  // One accumulator keeps the accuracy rule for this many.
  constexpr int most_planes = 64;
  const int turns_per_row = turns_per_edge_quad * (spec.taps.width() / 4 + 8);
  const int rows =
      std::min(rows_per_uniform_block(spec.taps.width(), spec, caps), most_turns / turns_per_row);
  return std::clamp(rows / spec.taps.height(), 1, most_planes);
}

int Slide::window(int tap_count) const {
  return axis == Axis::across ? round_up(shift + block.width + tap_count - 1, 4)
                              : block.height + tap_count - 1;
}

int Slide::values(int tap_count) const {
  const int lines = axis == Axis::across ? block.height : block.width;
  return lanes * (block.width * block.height + window(tap_count) * lines);
}

int Slide::chunk() const {
  int chunk = axis == Axis::across && lanes == 1 ? 16 : 8;
  while (chunk > 4 && !fits(chunk)) chunk /= 2;
  return chunk;
}

int Slide::turns() const { return taps > (fits(taps) ? 2 : 1) * chunk() ? taps / chunk() : 0; }

void Slide::write(shader::Code& code, std::string_view sums, std::string_view top,
                  std::string_view first_weight) const {
  SlideWriter(code, *this, sums, top, first_weight).write();
}

void Slide::count(gl::Work& work, double times) const {
  const auto outputs = static_cast<double>(block.area());
  const double lines = axis == Axis::across ? block.height : block.width;
  const double quads = window(taps) * lines / 4 / outputs * times;
  const int unrolled_taps = turns() > 0 ? chunk() + taps % chunk() : taps;
  (from == From::source ? work.loads : work.shared_moves) += from == From::source ? quads : quads * lanes;
  work.multiply_adds += times * lanes * (taps + turns() + 1);
  const double slides_each = times * static_cast<double>(work.tile.area()) / (outputs * work.invocations);
  if (from == From::source) work.waits += slides_each * (turns() + 1);
  work.weight_loads += times * taps / outputs;
  work.carried += times * lanes * (1 + turns() * (1 + window(0) * lines / outputs));
  const double in_use = values(std::min({taps, chunk(), 8}));
  const double held =
      std::max<double>(work.registers + work.waiting, values(turns() > 0 ? chunk() : taps) + waiting);
  work.registers = std::max(work.registers, in_use);
  work.waiting = held - work.registers;
  work.code_length +=
      (lanes * outputs * unrolled_taps + 10 * window(unrolled_taps) * lines) * (from == From::source ? 2 : 1);
}

Slide slide_across(const Stencil& stencil, Size block, const gl::Capabilities& caps) {
  // A total waits for each row's sum, and another for each plane's.
  const int totals = (stencil.size.height > 1 ? 1 : 0) + (stencil.size.depth > 1 ? 1 : 0);
  return {.block = block,
          .taps = stencil.size.width,
          .shift = stencil.shift(),
          .lanes = stencil.lanes(),
          .room = gl::room_for_values(caps, stencil.spec->arithmetic),
          .waiting = totals * stencil.lanes() * block.width * block.height,
          .hides_turns = caps.budget.unrolls_early};
}

Slide slide_down(const Stencil& stencil, Size block, const gl::Capabilities& caps) {
  return {.axis = Slide::Axis::down,
          .block = block,
          .taps = stencil.size.height,
          .lanes = stencil.lanes(),
          .room = gl::room_for_values(caps, stencil.spec->arithmetic),
          .hides_turns = caps.budget.unrolls_early};
}

void write_row_slides(shader::Code& code, const Slide& slide, Size taps, std::string_view on_plane) {
  const bool is_deep = taps.depth > 1;
  const bool subtotals = taps.height > 1 && slide.turns() > 0;
  const std::string_view plane = is_deep ? "plane" : "sum";
  declare_sums(code, "sum", slide.block);
  if (is_deep) {
    code.open(
        fmt::format("for (taps_plane = 0; taps_plane < {}; ++taps_plane)", loop_end(slide, taps.depth)));
    declare_sums(code, plane, slide.block);
  }
  if (!on_plane.empty()) code.line("{}", on_plane);
  code.open(taps.height > 1 ? fmt::format("for (int j = 0; j < {}; ++j)", loop_end(slide, taps.height)) : "");
  if (taps.height == 1) code.line("const int j = 0;");
  if (subtotals) declare_sums(code, "part", slide.block);
  slide.write(
      code, subtotals ? "part" : plane, "top + j",
      fmt::format("{} * {}", is_deep ? "(taps_plane * KERNEL_HEIGHT + j)" : "j", ceil_div(slide.taps, 4)));
  if (subtotals) add_sums(code, plane, "part", slide.block);
  code.close();
  if (is_deep) {
    add_sums(code, "sum", plane, slide.block);
    code.close();
  }
  store_sums(code, "store_quad", slide.block);
}

}  // namespace glconv::conv
