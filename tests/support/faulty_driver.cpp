#include "support/faulty_driver.hpp"

#include <utility>

#include "tune/device_state.hpp"

namespace glconv::test {
namespace {

/// GL's entry points carry no pointer of ours.
struct State {
  GladGLContext real{};
  bool breaks_next = false;
  bool breaks_all = false;
  bool was_reset = false;
  GLint broken_program = -1;
  FaultyDriver::Calls calls;
} state;

bool runs() {
  GLint program = 0;
  state.real.GetIntegerv(GL_CURRENT_PROGRAM, &program);
  if (std::exchange(state.breaks_next, false)) state.broken_program = program;
  ++state.calls.launches;
  return !state.breaks_all && !state.was_reset && program != state.broken_program;
}

GladGLContext& entry_points(const gl::Context& context) { return const_cast<GladGLContext&>(context.api()); }

}  // namespace

FaultyDriver::FaultyDriver(const Device& device) : context_(device.state().context_for_shaders()) {
  context_.run([&] {
    GladGLContext& api = entry_points(context_);
    state = {};
    state.real = api;
    api.DispatchCompute = [](GLuint x, GLuint y, GLuint z) {
      if (runs()) state.real.DispatchCompute(x, y, z);
    };
    api.DrawArrays = [](GLenum mode, GLint first, GLsizei count) {
      if (runs()) state.real.DrawArrays(mode, first, count);
    };
    api.GetGraphicsResetStatus = []() -> GLenum {
      return state.was_reset ? GL_GUILTY_CONTEXT_RESET : GL_NO_ERROR;
    };
    api.CopyBufferSubData = [](GLenum from, GLenum to, GLintptr source, GLintptr target, GLsizeiptr bytes) {
      ++state.calls.buffer_copies;
      state.real.CopyBufferSubData(from, to, source, target, bytes);
    };
    api.Finish = [] {
      ++state.calls.waits;
      state.real.Finish();
    };
    api.ClientWaitSync = [](GLsync sync, GLbitfield flags, GLuint64 nanoseconds) {
      state.calls.waits += nanoseconds > 0 ? 1 : 0;
      return state.real.ClientWaitSync(sync, flags, nanoseconds);
    };
  });
}

FaultyDriver::~FaultyDriver() {
  context_.clean_up([&] { entry_points(context_) = state.real; });
}

void FaultyDriver::break_next_program() {
  context_.run([] { state.breaks_next = true; });
}

void FaultyDriver::break_all_programs() {
  context_.run([] { state.breaks_all = true; });
}

void FaultyDriver::reset_device() {
  context_.run([] { state.was_reset = true; });
}

FaultyDriver::Calls FaultyDriver::calls() {
  Calls calls;
  context_.run([&] { calls = std::exchange(state.calls, {}); });
  return calls;
}

}  // namespace glconv::test
