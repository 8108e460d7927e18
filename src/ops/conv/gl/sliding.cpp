#include <algorithm>

#include "ops/conv/gl/tap_code.hpp"

namespace glconv::conv {
namespace {

class SlidingRows final : public Method {
 public:
  explicit SlidingRows(Size block) : block_(block) {}

  Size largest_stencil(const Spec& spec, const gl::Capabilities& caps) const override {
    constexpr int width = 256;
    return {width, std::min(64, rows_per_uniform_block(std::min(width, spec.taps.width()), spec, caps)),
            planes_per_slice(spec, caps)};
  }

  gl::Work work(const Stencil& stencil, const gl::Capabilities& caps) const override {
    gl::Work work = block_work(block_, caps);
    slide_across(stencil, block_, caps).count(work, stencil.size.height * stencil.size.depth);
    return work;
  }

  PassCode write(const Stencil& stencil, const gl::Capabilities& caps) const override {
    shader::Code body;
    write_row_slides(body, slide_across(stencil, block_, caps), stencil.size);
    return {block_shader(stencil, block_, caps, body), WeightsIn::uniform_block, padded_rows(stencil)};
  }

 private:
  Size block_;
};

class SlidingColumn final : public Method {
 public:
  explicit SlidingColumn(Size block) : block_(block) {}

  Size largest_stencil(const Spec&, const gl::Capabilities&) const override { return {INT_MAX - 3, 512}; }

  gl::Work work(const Stencil& stencil, const gl::Capabilities& caps) const override {
    gl::Work work = block_work(block_, caps);
    slide_down(stencil, block_, caps).count(work, 1);
    return work;
  }

  PassCode write(const Stencil& stencil, const gl::Capabilities& caps) const override {
    shader::Code body;
    declare_sums(body, "sum", block_);
    slide_down(stencil, block_, caps).write(body, "sum", "top", "0");
    store_sums(body, "store_quad", block_);
    std::vector<double> weights(stencil.size.height);
    for (int y = 0; y < stencil.size.height; ++y) weights[y] = stencil.weight(0, y);
    return {block_shader(stencil, block_, caps, body), WeightsIn::uniform_block, weights};
  }

 private:
  Size block_;
};

}  // namespace

MethodPtr sliding_rows(Size block) { return std::make_shared<SlidingRows>(block); }
MethodPtr sliding_column(Size block) { return std::make_shared<SlidingColumn>(block); }

}  // namespace glconv::conv
