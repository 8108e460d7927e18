#include "api/rehearsal.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "gl/store.hpp"
#include "tune/device_state.hpp"
#include "tune/solver.hpp"

namespace glconv::rehearsal {
namespace {

using Run = FunctionRef<void(std::span<const Source>, std::span<const Target>)>;

template <class Make>
void run_on(std::span<const Layout> inputs, std::span<const Layout> outputs, Run run, const Make& make) {
  std::deque<decltype(make(inputs.front()))> images;
  std::vector<Source> sources;
  std::vector<Target> targets;
  for (const Layout& input : inputs) sources.emplace_back(images.emplace_back(make(input)));
  for (const Layout& output : outputs) targets.emplace_back(images.emplace_back(make(output)));
  run(sources, targets);
}

/// Stands in for callers' textures, which take shaders of their own: one for each target that is read, and
/// for each kind of rounding.
class Textures {
 public:
  explicit Textures(const Device& device) : device_(device), context_(*device.state().opened_context()) {}

  /// An f32 image is one that counts from 0 to 1.
  DeviceImage blank(const Layout& layout, GLenum target, GLenum internal_for_f32) {
    const Size size = layout.size;
    const Format format = layout.format;
    const bool is_sampled = format.type == PixelType::f32 && (format.channels != 2 || format.alpha);
    const gl::TextureFormat stored =
        is_sampled ? gl::TextureFormat{internal_for_f32, GL_RGBA, GL_FLOAT} : gl::texture_format(format);
    context_.run([&] {
      context_.api().BindTexture(target, owned_.emplace_back(context_, gl::ObjectKind::texture).name());
      context_.api().TexImage2D(target, 0, static_cast<GLint>(stored.internal), size.width, size.height, 0,
                                stored.layout, stored.type, nullptr);
      context_.check("allocating a texture");
    });
    const GLuint name = owned_.back().name();
    DeviceImage image =
        is_sampled ? device_.wrap_texture(name, Orientation::bottom_up, format.channels, format.alpha)
                   : device_.wrap_texture(name, format, target);
    image.upload(Image(size, format));
    return image;
  }

 private:
  const Device& device_;
  gl::Context& context_;
  std::vector<gl::Object> owned_;
};

bool fits(const gl::Context& context, Storage storage, const Layout& layout) {
  try {
    gl::check_fits(context.caps(), storage, layout.size, layout.format);
  } catch (const Unsupported&) {
    return false;
  }
  return layout.format.channels <= tuner::most_shader_channels;
}

/// Spreads its draws evenly, and differently for each parameter. Kernels' size classes widen as they grow, so
/// every second draw is on a log scale.
double value_for(const PipelineParameter& parameter, int place, int draw) {
  constexpr std::array primes = {5.0, 2.0, 3.0, 7.0, 11.0, 13.0, 17.0, 19.0};
  constexpr double widest_ratio = 100;
  if (draw < 2) return draw == 0 ? parameter.high : parameter.low;
  // A kernel may be of another kind at a bound, such as an amount of 0.
  constexpr int draws_per_bound = 7;
  if ((draw + 2 * place) % draws_per_bound == 0)
    return draw / draws_per_bound % 2 == 0 ? parameter.low : parameter.high;
  const int turn = draw / 2;
  double share = std::fmod(turn * (std::sqrt(primes[place % primes.size()]) - 1) / 2, 1);
  if (draw % 2 == 1) share = (std::pow(widest_ratio, share) - 1) / (widest_ratio - 1);
  return std::lerp(parameter.low, parameter.high, share);
}

/// The pipeline may refuse it, as a band does whose edges would cross.
void try_to_set(Pipeline& pipeline, const std::string& name, double value) {
  for (const double attempt : {value, std::rint(value)}) {
    try {
      pipeline.set(name, attempt);
      return;
    } catch (const InvalidArgument&) {
      // It may have to be whole.
    }
  }
}

std::int64_t set_up_so_far(const Device& device) {
  const DeviceCounters counters = device.counters();
  return counters.programs_built + counters.allocations + counters.validations;
}

}  // namespace

OwnSpares::OwnSpares(const Device& device) : context_(device.state().opened_context()) {
  if (context_ != nullptr) context_->clean_up([&] { others_.merge(context_->spares()); });
}

OwnSpares::~OwnSpares() {
  if (context_ != nullptr) context_->clean_up([&] { context_->spares().merge(others_); });
}

void for_each_kind_of_image(const Device& device, std::span<const Layout> inputs,
                            std::span<const Layout> outputs, Run run) {
  detail::DeviceState& state = device.state();
  const gl::Context* context = state.opened_context() != nullptr ? state.context() : nullptr;
  const auto all_fit = [&](Storage storage) {
    const auto does = [&](const Layout& layout) { return fits(*context, storage, layout); };
    return std::ranges::all_of(inputs, does) && std::ranges::all_of(outputs, does);
  };
  const bool on_device = context != nullptr && all_fit(context->native_storage());
  if (on_device)
    run_on(inputs, outputs, run, [&](const Layout& one) { return device.create(one.size, one.format); });
  if (!on_device || !state.is_adopted())
    return run_on(inputs, outputs, run, [](const Layout& one) { return Image(one.size, one.format); });
  if (!all_fit(Storage::texture)) return;
  for (const GLenum target : {GL_TEXTURE_2D, GL_TEXTURE_RECTANGLE}) {
    Textures textures(device);
    run_on(inputs, outputs, run, [&](const Layout& one) { return textures.blank(one, target, GL_RGBA8); });
  }
  for (const GLenum internal : {GL_SRGB8_ALPHA8, GL_RGBA16F, GL_RGBA32F}) {
    for (const Layout& output : outputs)
      Textures(device).blank({{1, 1}, output.format}, GL_TEXTURE_2D, internal);
  }
}

void across_parameters(Pipeline& pipeline, const Device& device, FunctionRef<void()> run) {
  constexpr int most_draws = 1000;
  std::vector<PipelineParameter> bounded = pipeline.parameters();
  std::erase_if(bounded, [](const PipelineParameter& one) { return !std::isfinite(one.high - one.low); });
  const int quiet_draws = 48 * static_cast<int>(bounded.size());
  ParameterSettings as_found;
  for (const PipelineParameter& one : bounded) as_found.emplace_back(one.name, one.value);
  try {
    for (int draw = 0, last_news = 0;
         !bounded.empty() && draw < std::min(last_news + quiet_draws, most_draws); ++draw) {
      for (int i = 0; i < std::ssize(bounded); ++i)
        try_to_set(pipeline, bounded[i].name, value_for(bounded[i], i, draw));
      const std::int64_t before = set_up_so_far(device);
      run();
      if (set_up_so_far(device) != before) last_news = draw;
    }
  } catch (...) {
    pipeline.exchange(as_found);
    throw;
  }
  pipeline.exchange(as_found);
}

}  // namespace glconv::rehearsal
