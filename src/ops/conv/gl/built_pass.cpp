#include "ops/conv/gl/built_pass.hpp"

#include "gl/transfer.hpp"

namespace glconv::conv {

BuiltPass::BuiltPass(const Pass& pass, LoadStore::Flags flags, const gl::Capabilities& caps)
    : load_store_(pass, flags) {
  const gl::Work work = pass.method->work(pass.stencil, caps);
  const PixelType arithmetic = pass.stencil.spec->arithmetic;
  tile_ = work.tile;
  load_per_pixel_ = gl::watchdog_load(work, arithmetic);

  const PassCode code = pass.method->write(pass.stencil, caps);
  const int count = static_cast<int>(code.weights.size());
  weights_in_ = code.weights_in;
  const int row =
      weights_in_ == WeightsIn::texture ? pass.stencil.size.width : round_up(std::max(count, 1), 4);
  weights_ = Image({row, ceil_div(count, row)}, {arithmetic});
  for (int i = 0; i < count; ++i) weights_.set(i % row, i / row, 0, code.weights[i]);

  shader::Code text = load_store_.glsl(caps.software());
  if (caps.budget.unrolls_early) text.append(shader::unknown_zero(true));
  if (weights_in_ == WeightsIn::uniform_block) {
    text.line("layout(std140, binding = 0) uniform weight_block {{ Real4 weights[{}]; }};", row / 4);
  }
  if (weights_in_ == WeightsIn::storage_buffer) {
    text.line("layout(std430, binding = {}) readonly restrict buffer weight_block {{ Real4 weights[]; }};",
              LoadStore::first_free_binding);
  }
  text.append(code.text);
  source_ = {pass.method->storage() == Storage::buffer ? shader::Stage::compute : shader::Stage::fragment,
             text.text()};
}

void BuiltPass::prepare(gl::Context& context) {
  if (program_) return;
  weight_store_ = gl::Store::for_solver(context);
  if (weights_in_ == WeightsIn::uniform_block || weights_in_ == WeightsIn::storage_buffer) {
    weight_block_ = weight_store_.hold(weights_);
  }
  if (weights_in_ == WeightsIn::texture) {
    weight_texture_ = weight_store_.shape(Storage::texture, weights_.size(), weights_.format());
    gl::copy(&context, weights_.view(), weight_texture_);
  }
  program_ = context.programs().get(source_);
}

Surface BuiltPass::bind(gl::Context& context, gl::Launch& launch, const Operands& operands) {
  switch (weights_in_) {
    case WeightsIn::text: break;
    case WeightsIn::uniform_block: launch.uniform_block(0, weight_block_); break;
    case WeightsIn::storage_buffer:
      launch.storage_buffer(LoadStore::first_free_binding, weight_block_);
      break;
    case WeightsIn::texture: launch.image("weights", LoadStore::first_free_binding, weight_texture_); break;
    case WeightsIn::uniform_array:
      launch.set_array("weights",
                       {weights_.view().row<float>(0), static_cast<std::size_t>(weights_.width())});
  }
  return load_store_.bind(context, launch, operands);
}

void BuiltPass::run(gl::Context& context, const Operands& operands) {
  gl::Launch launch(context, *program_);
  const Surface target = bind(context, launch, operands);
  if (target.storage() == Storage::texture) return launch.draw(target.texture(), load_per_pixel_);
  launch.dispatch(target.size(), tile_, load_per_pixel_);
}

void BuiltPass::run_indirect(gl::Context& context, const Operands& operands) {
  gl::Launch launch(context, *program_);
  bind(context, launch, operands);
  launch.dispatch_indirect(operands.flags);
}

}  // namespace glconv::conv
