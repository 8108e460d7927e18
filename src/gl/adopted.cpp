#include "gl/adopted.hpp"

#include <array>
#include <atomic>
#include <random>
#include <thread>

#include <glad/gl.h>

#include "core/fail.hpp"
#include "gl/context.hpp"

namespace glconv::gl {
namespace {

// From the compatibility profile, which Psychtoolbox and many older programs use.
constexpr GLenum alpha_test = 0x0BC0;
constexpr GLenum polygon_stipple = 0x0B42;
constexpr GLenum clamp_fragment_color = 0x891B;
/// GL_MAP_COLOR, and the scale and bias of each channel, with the values that leave transfers alone.
constexpr std::array<std::pair<GLenum, float>, 9> neutral_pixel_transfer = {{{0x0D10, 0},
                                                                             {0x0D14, 1},
                                                                             {0x0D15, 0},
                                                                             {0x0D18, 1},
                                                                             {0x0D19, 0},
                                                                             {0x0D1A, 1},
                                                                             {0x0D1B, 0},
                                                                             {0x0D1C, 1},
                                                                             {0x0D1D, 0}}};

struct Functions : GladGLContext {
  /// Null in a core profile.
  void(GLAD_API_PTR* pixel_transfer)(GLenum, GLfloat) = nullptr;
};

constexpr int texture_units = 16;
constexpr int storage_bindings = 8;
constexpr int uniform_bindings = 2;

/// Changes state, and notes how to change it back. It allocates nothing.
class BorrowedState {
 public:
  explicit BorrowedState(const Functions& api) : api_(api) {
    // An error of the caller's would be taken for one of ours.
    api.GetError();
    keep_bindings();
    keep_textures();
    keep_pixel_store();
    const bool compatibility = api.pixel_transfer != nullptr;
    keep_drawing(compatibility);
    if (compatibility) keep_pixel_transfer();
  }
  BorrowedState(const BorrowedState&) = delete;
  BorrowedState& operator=(const BorrowedState&) = delete;
  ~BorrowedState() {
    while (count_ > 0) {
      const Note& note = notes_[--count_];
      note.restore(api_, note);
    }
  }

 private:
  using Api = const Functions&;

  struct Note {
    void (*restore)(Api, const Note&);
    GLenum name;
    GLuint index;
    std::array<GLint, 4> values;
    std::array<GLint64, 2> range;
    std::array<GLfloat, 4> reals;
  };
  using Restore = decltype(Note::restore);

  Note& note(GLenum name, GLuint index, Restore restore) {
    return notes_.at(count_++) = {restore, name, index, {}, {}, {}};
  }

  /// Notes what `query` gives, under `name`.
  const Note& keep(GLenum query, GLenum name, Restore restore) {
    Note& kept = note(name, 0, restore);
    api_.GetIntegerv(query, kept.values.data());
    return kept;
  }

  void keep_buffer(GLenum query, GLenum target) {
    keep(query, target, [](Api api, const Note& n) { api.BindBuffer(n.name, n.values[0]); });
    api_.BindBuffer(target, 0);
  }

  void keep_indexed_buffers(GLenum target, std::array<GLenum, 3> queries, int count) {
    keep_buffer(queries[0], target);
    for (int index = 0; index < count; ++index) {
      Note& kept = note(target, index, [](Api api, const Note& n) {
        if (n.range[1] == 0) return api.BindBufferBase(n.name, n.index, n.values[0]);
        api.BindBufferRange(n.name, n.index, n.values[0], n.range[0], n.range[1]);
      });
      api_.GetIntegeri_v(queries[0], index, kept.values.data());
      api_.GetInteger64i_v(queries[1], index, &kept.range.front());
      api_.GetInteger64i_v(queries[2], index, &kept.range.back());
    }
  }

  void keep_bindings() {
    // A program that was deleted while in use is gone once another is used.
    keep(GL_CURRENT_PROGRAM, 0, [](Api api, const Note& n) {
      api.UseProgram(api.IsProgram(n.values[0]) == GL_TRUE ? n.values[0] : 0);
    });
    keep(GL_VERTEX_ARRAY_BINDING, 0, [](Api api, const Note& n) { api.BindVertexArray(n.values[0]); });
    const Restore framebuffer = [](Api api, const Note& n) { api.BindFramebuffer(n.name, n.values[0]); };
    keep(GL_DRAW_FRAMEBUFFER_BINDING, GL_DRAW_FRAMEBUFFER, framebuffer);
    keep(GL_READ_FRAMEBUFFER_BINDING, GL_READ_FRAMEBUFFER, framebuffer);
    keep_buffer(GL_COPY_READ_BUFFER_BINDING, GL_COPY_READ_BUFFER);
    keep_buffer(GL_COPY_WRITE_BUFFER_BINDING, GL_COPY_WRITE_BUFFER);
    keep_buffer(GL_PIXEL_PACK_BUFFER_BINDING, GL_PIXEL_PACK_BUFFER);
    keep_buffer(GL_PIXEL_UNPACK_BUFFER_BINDING, GL_PIXEL_UNPACK_BUFFER);
    if (api_.VERSION_4_3 == 0) return;
    keep_buffer(GL_DISPATCH_INDIRECT_BUFFER_BINDING, GL_DISPATCH_INDIRECT_BUFFER);
    keep_indexed_buffers(GL_UNIFORM_BUFFER,
                         {GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START, GL_UNIFORM_BUFFER_SIZE},
                         uniform_bindings);
    keep_indexed_buffers(
        GL_SHADER_STORAGE_BUFFER,
        {GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START, GL_SHADER_STORAGE_BUFFER_SIZE},
        storage_bindings);
  }

  /// Ends on unit 0.
  void keep_textures() {
    keep(GL_ACTIVE_TEXTURE, 0, [](Api api, const Note& n) { api.ActiveTexture(n.values[0]); });
    for (int unit = texture_units - 1; unit >= 0; --unit) {
      Note& kept = note(0, unit, [](Api api, const Note& n) {
        api.ActiveTexture(GL_TEXTURE0 + n.index);
        api.BindTexture(GL_TEXTURE_2D, n.values[0]);
        api.BindTexture(GL_TEXTURE_RECTANGLE, n.values[1]);
        api.BindSampler(n.index, n.values[2]);
      });
      api_.ActiveTexture(GL_TEXTURE0 + unit);
      api_.GetIntegerv(GL_TEXTURE_BINDING_2D, kept.values.data());
      api_.GetIntegerv(GL_TEXTURE_BINDING_RECTANGLE, &kept.values[1]);
      api_.GetIntegerv(GL_SAMPLER_BINDING, &kept.values[2]);
      api_.BindSampler(unit, 0);
    }
  }

  void keep_pixel_store() {
    for (const GLenum name : {GL_PACK_ALIGNMENT, GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS,
                              GL_PACK_SWAP_BYTES, GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH,
                              GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS, GL_UNPACK_SWAP_BYTES}) {
      keep(name, name, [](Api api, const Note& n) { api.PixelStorei(n.name, n.values[0]); });
      api_.PixelStorei(name, name == GL_PACK_ALIGNMENT || name == GL_UNPACK_ALIGNMENT ? 1 : 0);
    }
  }

  void keep_pixel_transfer() {
    for (const auto& [name, neutral] : neutral_pixel_transfer) {
      GLfloat value = neutral;
      api_.GetFloatv(name, &value);
      if (value == neutral) continue;
      note(name, 0, [](Api api, const Note& n) { api.pixel_transfer(n.name, n.reals[0]); }).reals[0] = value;
      api_.pixel_transfer(name, neutral);
    }
  }

  /// From GL 4.1 it need not be whole numbers.
  void keep_viewport() {
    Note& kept = note(0, 0, [](Api api, const Note& n) {
      if (api.VERSION_4_1 != 0) return api.ViewportIndexedfv(0, n.reals.data());
      api.Viewport(n.values[0], n.values[1], n.values[2], n.values[3]);
    });
    api_.GetIntegerv(GL_VIEWPORT, kept.values.data());
    api_.GetFloatv(GL_VIEWPORT, kept.reals.data());
  }

  void turn_off(GLenum name) {
    if (api_.IsEnabled(name) == GL_FALSE) return;
    note(name, 0, [](Api api, const Note& n) { api.Enable(n.name); });
    api_.Disable(name);
  }

  /// For what GL keeps per draw buffer or viewport, of which glconv uses the first.
  void turn_off_first(GLenum name) {
    if (api_.IsEnabledi(name, 0) == GL_FALSE) return;
    note(name, 0, [](Api api, const Note& n) { api.Enablei(n.name, 0); });
    api_.Disablei(name, 0);
  }

  void stop_clamping(GLenum name) {
    keep(name, name, [](Api api, const Note& n) { api.ClampColor(n.name, n.values[0]); });
    api_.ClampColor(name, GL_FIXED_ONLY);
  }

  void keep_drawing(bool compatibility) {
    for (const GLenum name : {GL_CULL_FACE, GL_RASTERIZER_DISCARD, GL_COLOR_LOGIC_OP, GL_DITHER,
                              GL_FRAMEBUFFER_SRGB, GL_POLYGON_SMOOTH})
      turn_off(name);
    for (GLenum plane = GL_CLIP_DISTANCE0; plane <= GL_CLIP_DISTANCE7; ++plane) turn_off(plane);
    turn_off_first(GL_BLEND);
    api_.VERSION_4_1 != 0 ? turn_off_first(GL_SCISSOR_TEST) : turn_off(GL_SCISSOR_TEST);
    stop_clamping(GL_CLAMP_READ_COLOR);
    keep_viewport();
    keep(GL_COLOR_WRITEMASK, 0, [](Api api, const Note& n) {
      api.ColorMaski(0, n.values[0], n.values[1], n.values[2], n.values[3]);
    });
    api_.ColorMaski(0, GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    keep(GL_POLYGON_MODE, compatibility ? GL_FRONT : GL_FRONT_AND_BACK, [](Api api, const Note& n) {
      api.PolygonMode(n.name, n.values[0]);
      if (n.name == GL_FRONT) api.PolygonMode(GL_BACK, n.values[1]);
    });
    api_.PolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    if (!compatibility) return;
    turn_off(alpha_test);
    turn_off(polygon_stipple);
    stop_clamping(clamp_fragment_color);
  }

  const Functions& api_;
  std::array<Note, 104> notes_;
  std::size_t count_ = 0;
};

class AdoptedExecutor final : public Executor {
 public:
  explicit AdoptedExecutor(Device::GlLoader load) : loader_(load) {
    if (load == nullptr || gladLoadGLContext(&api_, load) == 0 || api_.VERSION_3_3 == 0) {
      fail<Unsupported>("no context of OpenGL 3.3 or later is current on this thread");
    }
    GLint profile = 0;
    api_.GetIntegerv(GL_CONTEXT_PROFILE_MASK, &profile);
    if ((profile & GL_CONTEXT_CORE_PROFILE_BIT) == 0) {
      api_.pixel_transfer = reinterpret_cast<decltype(api_.pixel_transfer)>(load("glPixelTransferf"));
    }
    api_.GenVertexArrays(1, &mark_);
    with_mark([&] { api_.VertexAttribDivisor(0, signature_); });
  }
  ~AdoptedExecutor() override {
    if (alive()) api_.DeleteVertexArrays(1, &mark_);
  }

  void run(FunctionRef<void()> job) override {
    if (is_inside_run()) return job();
    // GL would ignore every call, or apply it to another context's objects.
    if (!alive()) {
      if (api_.GetGraphicsResetStatus != nullptr && api_.GetGraphicsResetStatus() != GL_NO_ERROR)
        fail<ContextLost>("the GPU was reset, and the adopted context is lost");
      fail("the context that the device adopted is not current on this thread");
    }
    const BorrowedState borrowed(api_);
    running_on_ = std::this_thread::get_id();
    try {
      job();
    } catch (...) {
      running_on_ = std::thread::id();
      throw;
    }
    running_on_ = std::thread::id();
  }

  bool alive() const final {
    if (is_inside_run()) return true;
    GLint found = 0;
    if (api_.IsVertexArray(mark_) == GL_TRUE)
      with_mark([&] { api_.GetVertexAttribiv(0, GL_VERTEX_ATTRIB_ARRAY_DIVISOR, &found); });
    return found == signature_;
  }
  Device::GlLoader loader() const override { return loader_; }

 private:
  bool is_inside_run() const { return running_on_ == std::this_thread::get_id(); }
  void with_mark(FunctionRef<void()> use) const {
    GLint bound = 0;
    api_.GetIntegerv(GL_VERTEX_ARRAY_BINDING, &bound);
    api_.BindVertexArray(mark_);
    use();
    api_.BindVertexArray(bound);
  }

  Device::GlLoader loader_;
  Functions api_{};
  /// The context is known again by a vertex array, which contexts do not share. A later context may have one
  /// of the same name, so it holds a random number.
  GLuint mark_ = 0;
  GLint signature_ = static_cast<GLint>(std::random_device()() >> 1 | 1);
  std::atomic<std::thread::id> running_on_;
};

}  // namespace

std::unique_ptr<Executor> adopt_current(Device::GlLoader loader) {
  return std::make_unique<AdoptedExecutor>(loader);
}

}  // namespace glconv::gl
