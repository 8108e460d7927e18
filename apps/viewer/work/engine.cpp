#include "viewer/work/engine.hpp"

#include <algorithm>

#include "cli/step_kinds.hpp"
#include "glconv/error.hpp"
#include "viewer/model/filter_job.hpp"

namespace glconv::viewer {
namespace {

template <class Value>
std::shared_ptr<const Value> shared(Value value) {
  return std::make_shared<const Value>(std::move(value));
}

bool fits_float_texture(Format input) {
  return input.channels <= Texture::most_channels && full_precision(input.type) == PixelType::f32;
}

std::vector<std::vector<ShaderParameter>> shader_parameters(const Design& design) {
  std::vector<std::vector<ShaderParameter>> all;
  for (const StepText& step : design.steps.list())
    all.push_back(option_of(step) == "--shader" ? cli::shader_of(step).parameters()
                                                : std::vector<ShaderParameter>());
  return all;
}

}  // namespace

bool selects_window_device(const std::string& selector, const DeviceInfo& window) {
  return selector == "auto" || selector == "gl" || selector == to_string(window.kind);
}

Engine::Engine(const Gl& gl, std::string selector, PlanOptions plan, Publish publish)
    : gl_(gl), selector_(std::move(selector)), plan_(std::move(plan)), publish_(std::move(publish)) {}

void Engine::fulfil(const Order& order) {
  Outcome outcome = last_;
  show_original(order, outcome);
  load_kernels(order, outcome);
  const bool rebuilt = prepare_pipeline(order, outcome);
  const Format format = pipeline_->output_format(order.image->format());
  const bool subtracts = order.wants_difference && is_comparable(*order.image);
  // With the same kinds of steps, the last statistics are near enough to show a result by.
  const bool alike = std::ranges::equal(order.design.steps.list(), last_.order.design.steps.list(), {},
                                        &StepText::kind, &StepText::kind) &&
                     (order.hurried || !rebuilt) && last_.result.statistics &&
                     last_.result.statistics->format.with(format.type) == format &&
                     (last_.difference.statistics || !subtracts);
  outcome.parameters = shader_parameters(order.design);
  outcome.formulas = formulas_;
  outcome.order = order;
  outcome.order.wants_difference = subtracts;

  const auto start = Clock::now();
  outcome.direct = &device_for(order) == &window_device_ && fits_float_texture(order.image->format()) &&
                   fits_float_texture(format) && filter_in_textures(outcome);
  if (!outcome.direct) filter_on_host(outcome);
  outcome.ms = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  outcome.run = pipeline_->last_run();
  outcome.difference = {outcome.result.texture, nullptr, subtracts ? last_.difference.statistics : nullptr};

  // The screen does not wait for a read-back where the last statistics will do meanwhile.
  const bool surveys = !alike || !order.hurried || Clock::now() >= next_survey_;
  if (alike && (outcome.direct || !surveys)) publish(outcome);
  if (!surveys) return;
  survey(outcome);
  publish(outcome);
  if (order.wants_difference && !subtracts)
    throw Unsupported(
        "the original cannot be subtracted from a result of another scale or with other channels");
}

bool Engine::is_comparable(const Image& original) const {
  const Layout input{original.size(), original.format()};
  const Layout result = pipeline_->output_layouts({&input, 1}).front();
  const std::optional<Placement> placement = pipeline_->lineage({&input, 1}).placement;
  return result.format.channels == original.channels() &&
         (placement ? !placement->resizes() : result.size == input.size);
}

void Engine::show_original(const Order& order, Outcome& outcome) {
  if (order.image == last_.order.image && order.first_channel == last_.order.first_channel) return;
  outcome = {};
  outcome.order = order;
  outcome.original = {std::make_shared<Texture>(gl_, *order.image, order.first_channel), order.image,
                      shared(measure(*order.image))};
  input_.reset();
  needs_tiles_ = false;
  pipeline_key_.clear();
  publish(outcome);
}

void Engine::load_kernels(const Order& order, Outcome& outcome) {
  const std::vector<StepText>& steps = order.design.steps.list();
  if (order.revision != last_.order.revision) outcome.kernels.clear();
  outcome.kernels.resize(steps.size());
  for (std::size_t i = 0; i < steps.size(); ++i) {
    auto& pictures = outcome.kernels[i];
    if (steps[i].kind->kernel == nullptr) {
      pictures = nullptr;
    } else if (!pictures || pictures->step != steps[i]) {
      pictures = std::make_shared<KernelPictures>(gl_, steps[i]);
      require_planar(pictures->plot.planes > 1);
    }
  }
}

/// A software renderer's memory is the host's, and the CPU's variants are many times faster than its shaders.
const Device& Engine::device_for(const Order& order) {
  const DeviceInfo& window = window_device_.info();
  const bool cpu_is_better =
      selector_ == "auto" && window.kind == DeviceKind::software && !order.wants_shaders;
  if (selects_window_device(selector_, window) && !cpu_is_better) return window_device_;
  if (!other_device_) other_device_.emplace(selector_);
  return *other_device_;
}

bool Engine::prepare_pipeline(const Order& order, const Outcome& outcome) {
  const Design& design = order.design;
  const Device& device = device_for(order);
  // A named variant may need its weights as constants.
  const bool live = design.variant.empty();
  Words key = live ? design.structure() : design.words();
  key.insert(key.end(), {std::to_string(order.revision), &device == &window_device_ ? "window" : "other"});
  if (key == pipeline_key_) {
    for (std::size_t i = 0; i < live_kernels_.size(); ++i) {
      if (live_kernels_[i]) live_kernels_[i]->set(outcome.kernels[i]->plot.kernel);
    }
    design.steps.set_parameters(*pipeline_, formulas_);
    return false;
  }

  pipeline_key_.clear();
  live_kernels_.assign(outcome.kernels.size(), std::nullopt);
  plan_.variants = design.variant;
  formulas_ = design.steps.append_to(pipeline_.emplace(device, plan_), [&](std::size_t i) {
    const Kernel& kernel = outcome.kernels[i]->plot.kernel;
    const ConvOptions options = design.steps.options_for(i);
    live ? pipeline_->convolve(live_kernels_[i].emplace(kernel), options)
         : pipeline_->convolve(kernel, options);
  });
  require_planar(pipeline_->spans_planes());
  std::ranges::copy(bind_inputs(*pipeline_, design.steps, order.file), std::back_inserter(formulas_.files));
  pipeline_->linear_light(design.steps.linear_light(), order.white);
  pipeline_key_ = std::move(key);
  return true;
}

std::shared_ptr<Texture> Engine::take_texture(Size size, Format format) {
  return textures_.take(size, format, [&] { return std::make_unique<Texture>(gl_, size, format); });
}

std::shared_ptr<Image> Engine::take_image(Size size, Format format) {
  return images_.take(size, format,
                      [&] { return std::make_unique<Image>(Image::uninitialized(size, format)); });
}

bool Engine::filter_in_textures(Outcome& outcome) {
  if (needs_tiles_) return false;
  const Image& image = *outcome.order.image;
  const Format format = pipeline_->output_format(image.format()).with(PixelType::f32);
  // GPUs need not be able to render to three floats.
  const auto texture = take_texture(pipeline_->output_size(image.size()),
                                    {format.type, format.channels == 3 ? 4 : format.channels});
  try {
    if (!input_) input_ = window_device_.upload(image);
    (*pipeline_)(*input_, window_device_.wrap_texture(texture->name(), format));
    window_device_.finish();
  } catch (const WrongResult&) {
    // The variant is barred by now.
    return filter_in_textures(outcome);
  } catch (const Unsupported&) {
    needs_tiles_ = !input_;
    return false;
  }
  outcome.result.texture = texture;
  outcome.result.pixels = nullptr;
  return true;
}

void Engine::filter_on_host(Outcome& outcome) {
  const Image& image = *outcome.order.image;
  const auto result = take_image(pipeline_->output_size(image.size()),
                                 pipeline_->output_format(image.format()).with(full_precision(image.type())));
  (*pipeline_)(image, *result);
  const ImageView shown = some_channels(*result, outcome.order.first_channel);
  const auto texture = take_texture(shown.size(), {PixelType::f32, shown.channels()});
  texture->upload(shown);
  outcome.result.texture = texture;
  outcome.result.pixels = result;
}

void Engine::survey(Outcome& outcome) {
  const auto start = Clock::now();
  Picture& result = outcome.result;
  if (!result.pixels) {
    const auto copy = take_image(
        result.texture->size(), pipeline_->output_format(outcome.order.image->format()).with(PixelType::f32));
    window_device_.wrap_texture(result.texture->name(), copy->format()).download(*copy);
    result.pixels = copy;
  }
  result.statistics = shared(measure(*result.pixels));
  if (outcome.order.wants_difference) {
    outcome.difference.pixels = shared(subtract_original(*result.pixels, *outcome.order.image));
    outcome.difference.statistics = shared(measure(*outcome.difference.pixels));
  }
  // While a slider moves, at most a tenth of the time goes into this.
  next_survey_ = start + 10 * (Clock::now() - start);
}

void Engine::publish(const Outcome& outcome) {
  // Another context may use a texture only once the work on it is complete.
  gl_.Finish();
  last_ = outcome;
  publish_(outcome);
}

}  // namespace glconv::viewer
