#include "gl/egl.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <mutex>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include "core/fail.hpp"
#include "gl/worker_thread.hpp"
#include "platform/fork.hpp"

namespace glconv::gl {
namespace {

template <class Function>
Function extension(const char* name) {
  return reinterpret_cast<Function>(eglGetProcAddress(name));
}

void require(bool done, std::string_view step) {
  if (!done) fail<Unsupported>("EGL could not {} (error {:#x})", step, eglGetError());
}

/// EGL gives one error for all causes. The commonest is a user who is not in the file's group.
[[noreturn]] void explain_refusal(const EglDevice& device) {
  const EGLint error = eglGetError();
  if (!device.file.empty() && access(device.file.c_str(), R_OK | W_OK) != 0)
    fail<Unsupported>("its file cannot be opened: {}", std::strerror(errno));
  fail<Unsupported>("its driver is missing, or does not support it (EGL error {:#x})", error);
}

/// Made when the first device is opened.
const ForkGuard& drivers() {
  static const ForkGuard guard;
  return guard;
}

/// Contexts that wait for the next user of their display. They outlive any static device.
class SpareContexts {
 public:
  static SpareContexts& all() {
    static auto* const spares = new SpareContexts;
    return *spares;
  }
  void add(EGLDisplay display, EGLContext context) {
    const std::lock_guard lock(mutex_);
    contexts_.emplace(display, context);
  }
  EGLContext take(EGLDisplay display) {
    const std::lock_guard lock(mutex_);
    const auto spare = contexts_.extract(display);
    return spare ? spare.mapped() : EGL_NO_CONTEXT;
  }

 private:
  std::mutex mutex_;
  std::multimap<EGLDisplay, EGLContext> contexts_;
};

class HeadlessExecutor final : public Executor {
 public:
  explicit HeadlessExecutor(const EglDevice& device) {
    thread_->run([&] { open(device); });
  }
  // The display stays initialised, since other contexts in the process may be on it.
  ~HeadlessExecutor() override {
    // There is no thread to stop in the child of a fork.
    if (!alive()) {
      [[maybe_unused]] const WorkerThread* lost = thread_.release();
      return;
    }
    const Watched unwatched(nullptr);
    thread_->run([&] {
      eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
      if (fate_ == Fate::destroyed) eglDestroyContext(display_, context_);
      if (fate_ == Fate::reused) SpareContexts::all().add(display_, context_);
      eglReleaseThread();
    });
  }

  void run(FunctionRef<void()> job) override {
    refuse_after_fork();
    thread_->run(job);
  }
  void post(const std::function<void()>& job) override {
    refuse_after_fork();
    thread_->post(job);
  }
  bool alive() const override { return !drivers().forked(); }
  Device::GlLoader loader() const override { return eglGetProcAddress; }
  void set_fate(Fate fate) override { fate_ = fate; }

 private:
  EGLContext create_context(EGLConfig config, int version, int on_reset) const {
    // clang-format off
    const std::array attributes = {
        EGL_CONTEXT_MAJOR_VERSION, version / 10,
        EGL_CONTEXT_MINOR_VERSION, version % 10,
        EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
        EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, on_reset,
        EGL_NONE};
    // clang-format on
    return eglCreateContext(display_, config, EGL_NO_CONTEXT, attributes.data());
  }

  void open(const EglDevice& device) {
    display_ = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device.handle, nullptr);
    if (eglInitialize(display_, nullptr, nullptr) == EGL_FALSE) explain_refusal(device);
    require(eglBindAPI(EGL_OPENGL_API) == EGL_TRUE, "offer desktop OpenGL");

    constexpr std::array wanted = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                                   EGL_NONE};
    EGLConfig config = nullptr;
    EGLint configs = 0;
    eglChooseConfig(display_, wanted.data(), &config, 1, &configs);
    require(configs == 1, "find a configuration");

    context_ = SpareContexts::all().take(display_);
    // Some drivers give exactly the version asked for, not their newest. Being told of a reset is preferred.
    for (const int version : {45, 43, 41, 33}) {
      for (const int on_reset : {EGL_LOSE_CONTEXT_ON_RESET, EGL_NO_RESET_NOTIFICATION}) {
        if (context_ == EGL_NO_CONTEXT) context_ = create_context(config, version, on_reset);
      }
    }
    require(context_ != EGL_NO_CONTEXT, "create an OpenGL 3.3 context");
    const bool current = eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_TRUE;
    if (!current) eglDestroyContext(display_, context_);
    require(current, "use a context without a window");
  }

  std::unique_ptr<WorkerThread> thread_ = std::make_unique<WorkerThread>();
  EGLDisplay display_ = EGL_NO_DISPLAY;
  EGLContext context_ = EGL_NO_CONTEXT;
  Fate fate_ = Fate::destroyed;
};

}  // namespace

void refuse_after_fork() {
  if (drivers().forked()) {
    fail<Unsupported>("OpenGL does not survive a fork; use the CPU device, or start the process with spawn");
  }
}

Device::GlLoader system_loader() { return eglGetProcAddress; }

std::vector<EglDevice> egl_devices() {
  const auto query_devices = extension<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT");
  const auto query_string = extension<PFNEGLQUERYDEVICESTRINGEXTPROC>("eglQueryDeviceStringEXT");
  std::array<EGLDeviceEXT, 64> handles{};
  EGLint count = 0;
  if (query_devices == nullptr || query_string == nullptr ||
      query_devices(handles.size(), handles.data(), &count) == EGL_FALSE) {
    return {};
  }
  std::vector<EglDevice> devices;
  for (int i = 0; i < count; ++i) {
    const auto text = [&](EGLint name) {
      const char* answer = query_string(handles[i], name);
      return std::string(answer != nullptr ? answer : "");
    };
    const std::string extensions = text(EGL_EXTENSIONS);
    const auto has = [&](const char* name) { return extensions.find(name) != std::string::npos; };
    devices.push_back({handles[i], has("_device_software"),
                       has("_drm_render_node") ? text(EGL_DRM_RENDER_NODE_FILE_EXT) : ""});
  }
  std::ranges::stable_sort(devices, {}, &EglDevice::software);
  return devices;
}

std::unique_ptr<Executor> open_headless(const EglDevice& device) {
  refuse_after_fork();
  return std::make_unique<HeadlessExecutor>(device);
}

}  // namespace glconv::gl
