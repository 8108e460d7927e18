#include "core/fail.hpp"
#include "ops/conv/gl/shared_quads.hpp"
#include "ops/conv/gl/tap_code.hpp"

namespace glconv::conv {
namespace {

shader::Code tile_code(const Stencil& stencil, Size tile, Size block, SharedQuads quads) {
  shader::Code code = stencil_defines(stencil, block);
  code.define("TILE_WIDTH", tile.width);
  code.define("TILE_HEIGHT", tile.height);
  code.define("BLOCKS_ACROSS", tile.width / block.width);
  code.define("BLOCKS_DOWN", tile.height / block.height);
  quads.declare(code);
  return code;
}

Slide from_shared(Slide slide) {
  slide.from = Slide::From::shared;
  return slide;
}

class SharedTile final : public Method {
 public:
  SharedTile(Size tile, int run) : tile_(tile), block_{run, 1} {}

  Size largest_stencil(const Spec& spec, const gl::Capabilities& caps) const override {
    const Size plane = Method::largest_stencil(spec, caps);
    return {plane.width, plane.height, planes_per_slice(spec, caps)};
  }

  gl::Work work(const Stencil& stencil, const gl::Capabilities& caps) const override {
    const SharedQuads shared = quads(stencil);
    shared.check_fits(*stencil.spec, caps);
    if (stencil.size.height > std::min(64, rows_per_uniform_block(stencil.size.width, *stencil.spec, caps))) {
      fail<Unsupported>("too many taps for one tile");
    }
    gl::Work work{.tile = tile_, .invocations = static_cast<int>(tile_.area() / block_.area())};
    work.loads = static_cast<double>(shared.across) * shared.rows * stencil.size.depth /
                 static_cast<double>(tile_.area());
    work.shared_moves = work.loads * stencil.lanes();
    work.waits = stencil.size.depth * ceil_div(shared.across * shared.rows, work.invocations);
    slide(stencil, caps).count(work, stencil.size.height * stencil.size.depth);
    return work;
  }

  PassCode write(const Stencil& stencil, const gl::Capabilities& caps) const override {
    shader::Code block;
    write_row_slides(block, slide(stencil, caps), stencil.size, "stage(from);");
    shader::Code code = tile_code(stencil, tile_, block_, quads(stencil));
    code.append(shader::embedded("conv/tile.comp", {{"block", block.text()}}));
    return {code.text(), WeightsIn::uniform_block, padded_rows(stencil)};
  }

 private:
  SharedQuads quads(const Stencil& stencil) const {
    return {stencil.quads_for(tile_.width), tile_.height + stencil.size.height - 1};
  }
  Slide slide(const Stencil& stencil, const gl::Capabilities& caps) const {
    return from_shared(slide_across(stencil, block_, caps));
  }

  Size tile_;
  Size block_;
};

class SharedSeparable final : public Method {
 public:
  SharedSeparable(Size tile, int rows) : tile_(tile), block_{4, rows} {}

  bool sums_terms() const override { return true; }

  gl::Work work(const Stencil& stencil, const gl::Capabilities& caps) const override {
    const SharedQuads shared = quads(stencil);
    shared.check_fits(*stencil.spec, caps);
    if (std::max(stencil.size.width, stencil.size.height) > 200)
      fail<Unsupported>("too many taps for one tile");
    const auto terms = static_cast<double>(stencil.spec->terms.size());
    const double runs = terms * shared.rows / tile_.height;
    gl::Work work{.tile = tile_, .invocations = static_cast<int>(tile_.area() / block_.area())};
    work.shared_moves = runs * stencil.lanes() / 4;
    along(stencil, caps).count(work, runs);
    down(stencil, caps).count(work, terms);
    return work;
  }

  PassCode write(const Stencil& stencil, const gl::Capabilities& caps) const override {
    const int row_quads = ceil_div(stencil.size.width, 4);
    const int term_quads = row_quads + ceil_div(stencil.size.height, 4);
    std::vector<double> weights;
    for (const SeparableTerm& term : stencil.spec->terms) {
      for (const auto* factor : {&term.row, &term.column}) {
        weights.insert(weights.end(), factor->begin(), factor->end());
        weights.resize(round_up<std::size_t>(weights.size(), 4));
      }
    }
    const Slide rows = along(stencil, caps);
    shader::Code run;
    declare_sums(run, "sum", rows.block);
    rows.write(run, "sum", "top", fmt::format("term * {}", term_quads));
    store_sums(run, "put_shared", rows.block);
    shader::Code start;
    declare_sums(start, "sum", block_);
    shader::Code columns;
    down(stencil, caps).write(columns, "sum", "top", fmt::format("term * {} + {}", term_quads, row_quads));
    shader::Code end;
    store_sums(end, "store_quad", block_);

    shader::Code code = tile_code(stencil, tile_, block_, quads(stencil));
    code.define("RUN_WIDTH", rows.block.width);
    code.define("TERMS", stencil.spec->terms.size());
    code.append(shader::embedded("conv/separable_tile.comp", {{"run", run.text()},
                                                              {"declare_sums", start.text()},
                                                              {"columns", columns.text()},
                                                              {"store_sums", end.text()}}));
    return {code.text(), WeightsIn::uniform_block, weights};
  }

 private:
  SharedQuads quads(const Stencil& stencil) const {
    return {tile_.width / 4, tile_.height + stencil.size.height - 1};
  }
  Slide along(const Stencil& stencil, const gl::Capabilities& caps) const {
    Slide slide = slide_across(stencil, {stencil.lanes() == 1 ? 8 : 4, 1}, caps);
    // The sums of earlier terms.
    slide.waiting = stencil.spec->terms.size() > 1 ? stencil.lanes() * block_.width * block_.height : 0;
    return slide;
  }
  Slide down(const Stencil& stencil, const gl::Capabilities& caps) const {
    return from_shared(slide_down(stencil, block_, caps));
  }

  Size tile_;
  Size block_;
};

}  // namespace

MethodPtr shared_tile(Size tile, int run) { return std::make_shared<SharedTile>(tile, run); }
MethodPtr shared_separable(Size tile, int rows) { return std::make_shared<SharedSeparable>(tile, rows); }

}  // namespace glconv::conv
