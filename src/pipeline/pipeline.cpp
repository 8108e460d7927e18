#include "glconv/pipeline.hpp"

#include <algorithm>
#include <list>
#include <utility>

#include "core/fail.hpp"
#include "core/values.hpp"
#include "glconv/pixel.hpp"
#include "pipeline/convolution_step.hpp"
#include "pipeline/device_image.hpp"
#include "pipeline/operands.hpp"
#include "pipeline/route.hpp"

namespace glconv {

class Pipeline::State {
 public:
  struct Settings {
    Device device;
    PlanOptions options;
    pipeline::Recipe recipe = {};
    std::optional<PixelType> output_type = {};
    bool count_clipped = false;
    bool verify = false;
  };

  explicit State(Settings settings) : settings_(std::move(settings)) {}

  Settings& settings() { return settings_; }
  /// With the live kernels' present weights.
  const pipeline::Recipe& recipe() {
    settings_.recipe.refresh();
    return settings_.recipe;
  }
  pipeline::Recipe& changed_recipe() {
    routes_.clear();
    return settings_.recipe;
  }
  RunReport& report() { return report_; }

  /// Host images are still there to be filtered again, after a wrong result or a reset.
  void run(const Surface& input, const Surface& output) {
    const bool on_host = input.storage() == Storage::host;
    for (bool was_reset = false;;) {
      try {
        return run_once(input, output);
      } catch (const WrongResult&) {
        routes_.pop_front();
        if (!on_host) throw;
      } catch (const gl::ContextLost&) {
        routes_.clear();
        if (!on_host || !settings_.device.state().chooses_per_job() || std::exchange(was_reset, true)) throw;
      }
    }
  }

  void run_counting_clipped(ImageView input, MutableView output) {
    const PixelType type = std::max(arithmetic_type(input.type()), arithmetic_type(output.type()));
    const Surface unclipped = unclipped_.shape(Storage::host, output.size(), output.format().with(type));
    run(input, unclipped);
    report_.clipped = glconv::count_clipped(unclipped.host(), output.type());
    if (!host_ops_) host_ops_.emplace(Device("cpu"));
    host_ops_->convert(unclipped.host(), output);
  }

 private:
  void run_once(const Surface& input, const Surface& output) {
    const auto known = std::ranges::find(routes_, pipeline::Route::Key(input, output), &pipeline::Route::key);
    if (known != routes_.end()) {
      routes_.splice(routes_.begin(), routes_, known);
      try {
        if (!known->is_outdated()) return run_newest(input, output);
      } catch (const Unsupported&) {
        // It was planned for a smaller image, and this one is beyond its variants' limits.
      }
      routes_.pop_front();
    }
    constexpr std::size_t most_routes = 8;
    if (routes_.size() == most_routes) routes_.pop_back();
    routes_.emplace_front(settings_.device.state(), settings_.recipe, settings_.options, input, output);
    run_newest(input, output);
  }

  void run_newest(const Surface& input, const Surface& output) {
    routes_.front().run(input, output, settings_.verify);
    report_.steps = routes_.front().reports();
    report_.clipped = 0;
  }

  Settings settings_;
  std::list<pipeline::Route> routes_;
  RunReport report_;
  gl::Store unclipped_;
  std::optional<PixelOps> host_ops_;
};

Pipeline::Pipeline(Device device, PlanOptions options)
    : state_(std::make_unique<State>(State::Settings{std::move(device), std::move(options)})) {}
Pipeline::Pipeline(const Pipeline& other) : state_(std::make_unique<State>(other.state_->settings())) {}
Pipeline::Pipeline(Pipeline&& other) noexcept = default;
Pipeline::~Pipeline() = default;

Pipeline& Pipeline::operator=(Pipeline other) noexcept {
  std::swap(state_, other.state_);
  return *this;
}

Pipeline& Pipeline::convolve(Kernel kernel, const ConvOptions& options) {
  return then(Step(std::make_shared<pipeline::ConvolutionStep>(std::move(kernel), options)));
}

Pipeline& Pipeline::convolve(const LiveKernel& kernel, const ConvOptions& options) {
  state_->changed_recipe().append({kernel, options});
  return *this;
}

Pipeline& Pipeline::then(const Step& step) {
  step.state()->check_on(state_->settings().device.state());
  state_->changed_recipe().append(step.state());
  return *this;
}

Pipeline& Pipeline::linear_light(bool on, std::optional<double> white) {
  const pipeline::Recipe& now = state_->settings().recipe;
  if (on == now.linear_light && white == now.white) return *this;
  pipeline::Recipe& recipe = state_->changed_recipe();
  recipe.linear_light = on;
  recipe.white = white;
  return *this;
}

bool Pipeline::is_in_linear_light() const { return state_->settings().recipe.linear_light; }

Pipeline& Pipeline::output_type(PixelType type) {
  state_->settings().output_type = type;
  return *this;
}

Pipeline& Pipeline::intermediate_type(PixelType type) {
  state_->changed_recipe().intermediate_type = type;
  return *this;
}

Pipeline& Pipeline::count_clipped(bool on) {
  state_->settings().count_clipped = on;
  return *this;
}

Pipeline& Pipeline::verify(bool on) {
  state_->settings().verify = on;
  return *this;
}

Size Pipeline::output_size(Size input) const { return state_->recipe().output_size(input); }

Format Pipeline::output_format(Format input) const {
  const auto type = state_->settings().output_type;
  return input.with(type ? *type : state_->recipe().default_output_type(input));
}

std::optional<Reach> Pipeline::reach() const { return pipeline::total_reach(state_->recipe().steps()); }

std::optional<std::vector<LinearStep>> Pipeline::linear_steps() const {
  if (is_in_linear_light()) return std::nullopt;
  std::vector<LinearStep> all;
  for (const pipeline::StepPtr& step : state_->recipe().steps()) {
    std::optional<LinearStep> linear = step->linear();
    if (!linear) return std::nullopt;
    all.push_back(std::move(*linear));
  }
  return all;
}

Pipeline Pipeline::on_lattice(const Lattice& lattice) const {
  const pipeline::Recipe& whole = state_->recipe();
  Pipeline scaled(*this);
  pipeline::Recipe& recipe = scaled.state_->changed_recipe() = {};
  recipe.intermediate_type = whole.intermediate_type;
  scaled.linear_light(whole.linear_light, whole.white);
  Lattice here = lattice;
  for (const pipeline::StepPtr& step : whole.steps()) {
    const pipeline::StepPtr moved = step->on_lattice(here);
    recipe.append(moved ? moved : step);
    const Size size = recipe.steps().back()->output_size(here.size);
    here.picture.width += (size.width - here.size.width) * here.cell.width;
    here.picture.height += (size.height - here.size.height) * here.cell.height;
    here.size = size;
  }
  return scaled;
}

namespace {

void check_output(const Pipeline& pipeline, const Surface& input, const Surface& output) {
  const Size size = pipeline.output_size(input.size());
  if (output.size() != size || output.format().channels != input.format().channels) {
    fail<InvalidArgument>("the result is {} with {} channels, but the output is {} with {}", to_string(size),
                          input.format().channels, to_string(output.size()), output.format().channels);
  }
}

}  // namespace

Image Pipeline::operator()(ImageView input) {
  Image output = Image::uninitialized(output_size(input.size()), output_format(input.format()));
  (*this)(input, output);
  return output;
}

void Pipeline::operator()(ImageView input, MutableView output) {
  check_output(*this, input, output);
  if (!state_->settings().count_clipped || !is_integer(output.type()) ||
      state_->settings().recipe.fits(input.format(), output.type())) {
    return state_->run(input, output);
  }
  state_->run_counting_clipped(input, output);
}

DeviceImage Pipeline::operator()(const DeviceImage& input) {
  DeviceImage output(std::make_shared<detail::DeviceImageState>(
      state_->settings().device, output_size(input.size()), output_format(input.format())));
  (*this)(input, output);
  return output;
}

void Pipeline::operator()(const DeviceImage& input, const DeviceImage& output) {
  const detail::DeviceState& device = state_->settings().device.state();
  check_output(*this, pipeline::surface_on(device, input), pipeline::surface_on(device, output));
  state_->run(input.state().surface(), output.state().surface());
}

const RunReport& Pipeline::last_run() const { return state_->report(); }

}  // namespace glconv
