#include "ops/conv/missing/gl/gap_scan.hpp"

#include "gl/cost.hpp"
#include "gl/launch.hpp"
#include "shader/image_access.hpp"

namespace glconv::conv::missing {
namespace {

constexpr Size group{32, 4};
constexpr int rows_each = 16;
constexpr Size tile{4 * group.width, rows_each* group.height};
constexpr gl::Work work{
    .tile = tile, .invocations = group.width * group.height, .multiply_adds = 2, .loads = 1};

}  // namespace

GapScan::GapScan(const Spec& spec) {
  shader::Code code = shader::preamble(shader::Stage::compute, spec.arithmetic);
  code.define("GROUP_WIDTH", group.width);
  code.define("GROUP_HEIGHT", group.height);
  code.define("ROWS", rows_each);
  shader::ImageAccess(code, spec.arithmetic).readable_in_quads({"source", 0, Storage::buffer, spec.input});
  code.append(shader::embedded("conv/non_finite.glsl"));
  code.append(shader::embedded("conv/gap_scan.comp"));
  source_ = {shader::Stage::compute, code.text()};
}

double GapScan::seconds(const Spec& spec, Size input, const gl::Capabilities& caps) {
  // In which the device stands idle.
  constexpr double round_trip = 30e-6;
  const Size rows{input.width, input.height * input.depth};
  return round_trip +
         gl::run_seconds(work, {Storage::buffer, rows, spec.input, {PixelType::u8}, spec.arithmetic}, caps);
}

void GapScan::prepare(gl::Context& context) {
  if (program_) return;
  answer_ = gl::make_buffer(context, sizeof(GLuint), nullptr);
  program_ = context.programs().get(source_);
}

bool GapScan::finds_any(gl::Context& context, const Surface& input) {
  const GladGLContext& api = context.api();
  prepare(context);
  GLuint found = 0;
  api.BindBuffer(GL_COPY_WRITE_BUFFER, answer_.name());
  api.BufferSubData(GL_COPY_WRITE_BUFFER, 0, sizeof found, &found);
  const Surface planes = input.stacked().value_or(input);
  for (int z = 0; z < planes.size().depth; ++z) {
    gl::Launch launch(context, *program_);
    launch.image("source", 0, planes.plane(z));
    launch.storage_buffer(1, answer_.name());
    launch.dispatch(planes.size().plane(), tile, gl::watchdog_load(work, PixelType::f32));
  }
  api.MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
  api.BindBuffer(GL_COPY_READ_BUFFER, answer_.name());
  api.GetBufferSubData(GL_COPY_READ_BUFFER, 0, sizeof found, &found);
  return found != 0;
}

}  // namespace glconv::conv::missing
