#include "ops/conv/gl/repair.hpp"

#include <algorithm>
#include <atomic>

#include "gl/buffer_copy.hpp"
#include "ops/conv/gl/shared_quads.hpp"
#include "ops/conv/gl/tap_code.hpp"
#include "tune/floor.hpp"

namespace glconv::conv {
namespace {

constexpr Size cell{32, 16};
constexpr int flags_slot = -2;
constexpr int saved_flags_slot = -3;
constexpr int header_words = 4;
constexpr int most_workgroups = 65535;

SharedQuads quads_for(Size chunk) { return {(cell.width + chunk.width) / 4, cell.height + chunk.height - 1}; }

/// The part of the kernel whose pixels a workgroup holds at once.
Size chunk_for(const Spec& spec, const gl::Capabilities& caps) {
  const double room = std::min(caps.info.limits.shared_memory_bytes, 32 << 10) - 16;
  Size chunk{32, 16};
  while (chunk.width > 4 && quads_for(chunk).bytes(spec) > room)
    (chunk.height > 4 ? chunk.height : chunk.width) /= 2;
  return chunk;
}

/// Each invocation holds three sets of sums and a window, which is a quad longer.
int values_held(const Spec& spec, int run) { return spec.lanes() * (4 * run + 4); }

/// How many sums an invocation makes.
int run_for(const Spec& spec, const gl::Capabilities& caps) {
  return values_held(spec, 8) <= gl::room_for_values(caps, spec.arithmetic) ? 8 : 4;
}

class PlainSum final : public Method {
 public:
  /// More chunks would add up to too much rounding error, and to too many turns for llvmpipe's loops.
  Size largest_stencil(const Spec& spec, const gl::Capabilities& caps) const override {
    constexpr int most_chunks = 128;
    const Size chunk = chunk_for(spec, caps);
    const int fewest_across = std::min(ceil_div(spec.taps.width(), chunk.width), 8);
    const int down = std::min(ceil_div(spec.taps.height(), chunk.height), most_chunks / fewest_across);
    const int plane_chunks =
        ceil_div(spec.taps.width(), chunk.width) * ceil_div(spec.taps.height(), chunk.height);
    return {most_chunks / down * chunk.width, down * chunk.height, std::max(most_chunks / plane_chunks, 1)};
  }

  gl::Work work(const Stencil& stencil, const gl::Capabilities& caps) const override {
    const Size chunk = chunk_for(*stencil.spec, caps);
    const SharedQuads shared = quads_for(chunk);
    shared.check_fits(*stencil.spec, caps);
    const auto taps = static_cast<double>(stencil.size.volume());
    const double chunks = ceil_div(stencil.size.width, chunk.width) *
                          ceil_div(stencil.size.height, chunk.height) * stencil.size.depth;
    const double staged = chunks * shared.across * shared.rows / static_cast<double>(cell.area());
    const int run = run_for(*stencil.spec, caps);
    return {.tile = cell,
            .invocations = static_cast<int>(cell.area() / run),
            .multiply_adds = 1.3 * taps * stencil.lanes(),
            .loads = 4 * staged,
            .shared_moves = (staged + taps / 25 * 8 / run) * stencil.lanes(),
            .weight_loads = taps / run};
  }

  PassCode write(const Stencil& stencil, const gl::Capabilities& caps) const override {
    const Size chunk = chunk_for(*stencil.spec, caps);
    const int run = run_for(*stencil.spec, caps);
    shader::Code code = stencil_defines(stencil, {run, 1});
    code.define("RUNS_ACROSS", cell.width / run);
    code.define("CHUNK_WIDTH", chunk.width);
    code.define("CHUNK_HEIGHT", chunk.height);
    quads_for(chunk).declare(code);
    code.append(shader::embedded("conv/repair.comp"));
    const bool fits_block = stencil.size.height * stencil.size.depth <=
                            rows_per_uniform_block(stencil.size.width, *stencil.spec, caps);
    return {code.text(), fits_block ? WeightsIn::uniform_block : WeightsIn::storage_buffer,
            padded_rows(stencil)};
  }
};

Schedule plain_sum(const Spec& spec, const gl::Capabilities& caps) {
  return whole_kernel(spec, std::make_shared<PlainSum>(), caps);
}

Size cells_of(Size output) {
  return {ceil_div(output.width, cell.width), ceil_div(output.height, cell.height), output.depth};
}

BufferView flags_in(gl::Context& context, int slot, Size output) {
  const Size words{static_cast<int>(header_words + cells_of(output).volume()), 1};
  return context.scratch(slot, Storage::buffer, words, {PixelType::i32}).buffer();
}

bool any_flagged(gl::Context& context, GLuint flags) {
  GLuint groups_across = 0;
  context.api().MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
  context.api().BindBuffer(GL_COPY_READ_BUFFER, flags);
  context.api().GetBufferSubData(GL_COPY_READ_BUFFER, 0, sizeof groups_across, &groups_across);
  return groups_across != 0;
}

}  // namespace

Repair::Repair(const Spec& spec, const gl::Capabilities& caps, bool for_volumes) {
  Schedule schedule = plain_sum(spec, caps);
  if (for_volumes) schedule = on_volumes(std::move(schedule));
  for (const Pass& pass : schedule) passes_.emplace_back(pass, LoadStore::Flags::obeys, caps);
}

std::string Repair::flags_glsl(int binding) {
  shader::Code code;
  code.define("CELL_WIDTH", cell.width);
  code.define("CELL_HEIGHT", cell.height);
  return code.text() + shader::embedded("conv/flags.glsl", {{"binding", std::to_string(binding)}});
}

double Repair::seconds(const Spec& spec, Size input, double share, const gl::Capabilities& caps) {
  double seconds = caps.software() ? 20e-6 : gl::gpu_seconds({.dispatches = 2}, caps.speed);
  for (const Pass& pass : plain_sum(spec, caps))
    seconds += share * gl::run_seconds(pass.method->work(pass.stencil, caps), workload_of(pass, input), caps);
  return seconds;
}

double Repair::build_seconds(const Spec& spec, const gl::Capabilities& caps) {
  // Of many slices, the first, the last and those between differ.
  const double programs = std::min<double>(std::ssize(plain_sum(spec, caps)), 3);
  return programs * gl::compile_seconds({.code_length = 400.0 + 150 * spec.lanes()}, caps);
}

GLuint Repair::lower_flags(gl::Context& context, Size output) {
  static std::atomic<GLuint> serial = 0;
  const Size cells = cells_of(output);
  in_one_dispatch_ = passes_.size() == 1 &&
                     std::max({cells.width, cells.height, cells.depth}) <= most_workgroups &&
                     tuner::fits_one_dispatch(context, passes_.front().watchdog_load(output));
  const std::array<GLuint, header_words> header = {0, static_cast<GLuint>(cells.height),
                                                   static_cast<GLuint>(cells.depth), ++serial};
  const GLuint flags = flags_in(context, flags_slot, output).buffer;
  context.api().MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
  context.api().BindBuffer(GL_COPY_WRITE_BUFFER, flags);
  context.api().BufferSubData(GL_COPY_WRITE_BUFFER, 0, sizeof header, header.data());
  return flags;
}

void Repair::save_flags(gl::Context& context, Size output) {
  context.copier().copy(flags_in(context, flags_slot, output), flags_in(context, saved_flags_slot, output));
}

void Repair::restore_flags(gl::Context& context, Size output) {
  context.copier().copy(flags_in(context, saved_flags_slot, output), flags_in(context, flags_slot, output));
}

void Repair::run(gl::Context& context, const Operands& operands) {
  if (in_one_dispatch_) return passes_.front().run_indirect(context, operands);
  // A repair this long takes many dispatches, which cost more than asking whether it is needed.
  if (!any_flagged(context, operands.flags)) return;
  for (BuiltPass& pass : passes_) pass.run(context, operands);
}

}  // namespace glconv::conv
