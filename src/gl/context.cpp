#include "gl/context.hpp"

#include <deque>
#include <exception>
#include <map>
#include <utility>

#include "core/fail.hpp"
#include "core/interruption.hpp"
#include "gl/buffer_copy.hpp"
#include "gl/staging.hpp"
#include "gl/store.hpp"
#include "gl/texel_copy.hpp"

namespace glconv::gl {

struct Context::Shared {
  explicit Shared(Context& context)
      : framebuffer(context, ObjectKind::framebuffer),
        no_vertices(context, ObjectKind::vertex_array),
        programs(context),
        staging(context),
        copier(context),
        texel_copier(context) {}

  Object framebuffer;
  Object no_vertices;
  ProgramCache programs;
  Staging staging;
  BufferCopier copier;
  TexelCopier texel_copier;
  Spares spares;
  std::map<int, Store> scratch;
  std::deque<std::function<void()>> deferred;
  /// The first error that nobody has been told of.
  std::exception_ptr failure;

  void keep_failure_of(FunctionRef<void()> task) {
    const Watched unwatched(nullptr);
    try {
      task();
    } catch (...) {
      if (!failure) failure = std::current_exception();
    }
  }
  void do_oldest_task() {
    keep_failure_of(deferred.front());
    deferred.pop_front();
  }
};

Context::Context(std::unique_ptr<Executor> executor) : executor_(std::move(executor)) {
  run([&] {
    if (gladLoadGLContext(&api_, executor_->loader()) == 0 || api_.VERSION_3_3 == 0) {
      fail<Unsupported>("no context of OpenGL 3.3 or later is current");
    }
    caps_ = query_capabilities(api_);
    shared_ = std::make_unique<Shared>(*this);
  });
}

Context::~Context() {
  clean_up([&] {
    do_chores();
    shared_.reset();
    if (!caps_.is_zink()) return;
    // In Zink 22.3 freed buffers still point into their context, and any later allocation may look there.
    const bool is_sound = !lost_ && api_.GetError() == GL_NO_ERROR;
    executor_->set_fate(is_sound ? Executor::Fate::reused : Executor::Fate::abandoned);
  });
}

void Context::post(std::function<void()> job) {
  refuse_if_lost();
  executor_->post([this, posted = std::move(job)] { shared_->keep_failure_of(posted); });
}

void Context::clean_up(FunctionRef<void()> job) {
  const Watched unwatched(nullptr);
  if (alive()) executor_->run(job);
}

void Context::clean_up_soon(std::function<void()> job) {
  if (alive()) return clean_up(job);
  const std::lock_guard lock(chores_mutex_);
  chores_.push_back(std::move(job));
  has_chores_ = true;
}

void Context::do_chores() {
  executor_->run([&] {
    const std::lock_guard lock(chores_mutex_);
    for (const auto& chore : std::exchange(chores_, {})) chore();
    has_chores_ = false;
  });
}

void Context::refuse_if_lost() const {
  if (lost_) fail<ContextLost>("the GPU was reset, and all that was on it is lost");
}

void Context::learn_speed(FunctionRef<Speed()> find) {
  // Far from the watchdog's 2 s, and short enough for the desktop to go on drawing.
  constexpr double usual_seconds = 0.05;
  constexpr double longest_seconds = 0.5;
  if (has_learnt_speed_) return;
  run([&] {
    if (has_learnt_speed_) return;
    if (!caps_.knows_speed) caps_.speed = find();
    caps_.knows_speed = true;
    if (!caps_.longest_dispatch) {
      caps_.work_per_dispatch = usual_seconds * caps_.speed.multiply_adds;
      caps_.longest_dispatch = longest_seconds * caps_.speed.multiply_adds;
    }
    has_learnt_speed_ = true;
  });
}

ProgramCache& Context::programs() { return shared_->programs; }
Staging& Context::staging() { return shared_->staging; }
BufferCopier& Context::copier() { return shared_->copier; }
TexelCopier& Context::texel_copier() { return shared_->texel_copier; }
Spares& Context::spares() { return shared_->spares; }

Surface Context::scratch(int slot, Storage storage, Size size, Format format) {
  return shared_->scratch.try_emplace(slot, this).first->second.shape(storage, size, format);
}

void Context::attach(GLuint texture, GLenum target) {
  if (!try_to_attach(texture, target))
    fail<Unsupported>("the device cannot render to a texture of this format");
}

bool Context::try_to_attach(GLuint texture, GLenum target) {
  api_.BindFramebuffer(GL_FRAMEBUFFER, shared_->framebuffer.name());
  api_.FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, target, texture, 0);
  api_.BindVertexArray(shared_->no_vertices.name());
  if (texture == 0 || api_.CheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE) return true;
  api_.FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, target, 0, 0);
  return false;
}

void Context::refuse_if_reset() {
  if (caps_.reset_at_launch && launches_ >= *caps_.reset_at_launch) lost_ = true;
  if (api_.GetGraphicsResetStatus != nullptr && api_.GetGraphicsResetStatus() != GL_NO_ERROR) lost_ = true;
  refuse_if_lost();
}

void Context::check(const char* doing) {
  refuse_if_reset();
  const GLenum error = api_.GetError();
  if (error == GL_NO_ERROR) return;
  if (error == GL_OUT_OF_MEMORY) fail<OutOfMemory>("the device ran out of memory while {}", doing);
  if (error == GL_CONTEXT_LOST) lost_ = true;
  refuse_if_lost();
  fail("OpenGL error {:#06x} while {}", error, doing);
}

void Context::check_allocation(std::int64_t bytes) const {
  if (bytes > caps_.largest_allocation) fail<OutOfMemory>("the device has no room for {} bytes", bytes);
}

void Context::finish() {
  run([&] {
    api_.Finish();
    check("running shaders");
  });
}

bool Context::admits_launch() { return ++launches_ < caps_.reset_at_launch.value_or(INT64_MAX); }

void Context::defer(std::function<void()> task) {
  // For a user who never waits. The device is long past the oldest.
  constexpr std::size_t most_tasks = 64;
  if (shared_->deferred.size() == most_tasks) shared_->do_oldest_task();
  shared_->deferred.push_back(std::move(task));
}

void Context::conclude() {
  run([&] {
    while (!shared_->deferred.empty()) shared_->do_oldest_task();
    if (shared_->failure) std::rethrow_exception(std::exchange(shared_->failure, nullptr));
  });
}

}  // namespace glconv::gl
