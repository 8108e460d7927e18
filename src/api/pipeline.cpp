#include "glconv/pipeline.hpp"

#include <algorithm>
#include <utility>

#include "api/device_image.hpp"
#include "api/rehearsal.hpp"
#include "core/fail.hpp"
#include "core/values.hpp"
#include "glconv/pixel.hpp"
#include "graph/executor.hpp"
#include "graph/fusion.hpp"
#include "graph/operands.hpp"
#include "graph/recipe.hpp"

namespace glconv {
namespace {

/// Names that are meant for convolutions keep those out of programs.
bool may_join_filters(const PlanOptions& options) {
  const tuner::VariantFilter filter(options.variants);
  const auto admits = [&](const char* name) { return filter.admits(name); };
  return std::ranges::any_of(std::array{"cpu/fused:512", "compute/fused:4x1", "fragment/fused"}, admits) ||
         options.variants.find("/fused") != std::string::npos ||
         options.variants.find("/bank") != std::string::npos;
}

}  // namespace

class Pipeline::State {
 public:
  State(Device device, PlanOptions options) : executor_(std::move(device), std::move(options)) {}
  State(const State& other, Device device)
      : count_clipped(other.count_clipped),
        verify(other.verify),
        first_plane(other.first_plane),
        progress(other.progress),
        recipe_(other.recipe_),
        executor_(std::move(device), other.executor_.options()) {}

  const Device& device() const { return executor_.device(); }
  void pay_in_advance() { executor_.pay_in_advance(); }
  graph::Recipe& recipe() { return recipe_; }
  graph::Recipe& changed_recipe() {
    executor_.forget_routes();
    return recipe_;
  }

  void start_call() {
    given_.clear();
    inputs_.clear();
    outputs_.clear();
  }
  void add_input(const Surface& input) {
    inputs_.push_back({static_cast<int>(given_.size()), Rect::all_of(input.size()), input});
    given_.push_back({input.size(), input.format()});
  }
  void add_output(const Surface& output) { outputs_.push_back(output); }
  void add_patches(std::span<const Layout> inputs, std::span<const Need> needs,
                   std::span<const ImageView> pixels);
  /// Of the inputs that have been added.
  const std::vector<Layout>& output_layouts() { return recipe_.shapes_for(given_).outputs; }
  void run(std::optional<Rect> region = {});

  RunReport report;
  bool count_clipped = false;
  bool verify = false;
  int first_plane = 0;
  std::function<void(double)> progress;

 private:
  void check_outputs(const graph::Recipe::Shapes& shapes, std::optional<Rect> region) const;
  void execute(const graph::Recipe::Shapes& shapes, std::optional<Rect> region);

  graph::Recipe recipe_;
  graph::Executor executor_;
  std::vector<Layout> given_;
  std::vector<graph::Patch> inputs_;
  std::vector<Surface> outputs_;
  /// For results whose clipping is counted.
  std::deque<gl::Store> unclipped_;
  std::optional<PixelOps> host_ops_;
};

void Pipeline::State::add_patches(std::span<const Layout> inputs, std::span<const Need> needs,
                                  std::span<const ImageView> pixels) {
  if (pixels.size() != needs.size())
    fail<InvalidArgument>("the region has {} needs, but {} were given", needs.size(), pixels.size());
  given_.assign(inputs.begin(), inputs.end());
  for (std::size_t i = 0; i < needs.size(); ++i) {
    const auto [input, rect] = needs[i];
    const Format format = inputs[input].format;
    if (pixels[i].size() != rect.size() || pixels[i].type() != format.type ||
        pixels[i].channels() != format.channels) {
      fail<InvalidArgument>("need {} is {} of {}, not {} of {}", i, to_string(rect.size()), to_string(format),
                            to_string(pixels[i].size()), to_string(pixels[i].format()));
    }
    inputs_.push_back({input, rect, ImageView(pixels[i].data(), rect.size(), format, pixels[i].strides())});
  }
}

void Pipeline::State::check_outputs(const graph::Recipe::Shapes& shapes, std::optional<Rect> region) const {
  if (outputs_.size() != shapes.outputs.size())
    fail<InvalidArgument>("the pipeline has {} outputs, but this call takes {}", shapes.outputs.size(),
                          outputs_.size());
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    const Size size = region ? region->size() : shapes.outputs[i].size;
    const int channels = shapes.outputs[i].format.channels;
    if (outputs_[i].size() != size || outputs_[i].format().channels != channels) {
      fail<InvalidArgument>("the result is {} with {} channels, but the output is {} with {}",
                            to_string(size), channels, to_string(outputs_[i].size()),
                            outputs_[i].format().channels);
    }
  }
}

void Pipeline::State::run(std::optional<Rect> region) {
  const graph::Recipe::Shapes& shapes = recipe_.shapes_for(given_);
  for (std::size_t i = 0; i < std::min(outputs_.size(), shapes.outputs.size()); ++i)
    outputs_[i] = gl::fitted(outputs_[i], shapes.outputs[i].format);
  check_outputs(shapes, region);
  report.clipped = 0;
  std::vector<std::pair<Surface, MutableView>> narrowed;
  for (std::size_t i = 0; count_clipped && i < outputs_.size(); ++i) {
    const Format format = outputs_[i].format();
    if (outputs_[i].storage() != Storage::host || !is_integer(format.type) ||
        graph::fits(shapes.ranges[i], format.type))
      continue;
    if (unclipped_.size() == narrowed.size()) unclipped_.emplace_back();
    const PixelType type =
        std::max(arithmetic_type(given_.front().format.type), arithmetic_type(format.type));
    const Surface wide =
        unclipped_[narrowed.size()].shape(Storage::host, outputs_[i].size(), format.with(type));
    narrowed.emplace_back(wide, std::exchange(outputs_[i], wide).host());
  }
  execute(shapes, region);
  for (const auto& [wide, output] : narrowed) {
    report.clipped += glconv::count_clipped(wide.host(), output.type());
    if (!host_ops_) host_ops_.emplace(Device("cpu"));
    host_ops_->convert(wide.host(), output);
  }
}

void Pipeline::State::execute(const graph::Recipe::Shapes& shapes, std::optional<Rect> region) {
  const graph::Graph& graph = recipe_.present_graph();
  int operand = static_cast<int>(given_.size());
  for (const SideImage& held : graph.held_images())
    inputs_.push_back(
        {operand++, Rect::all_of(held.size()),
         held.host() != nullptr ? held.host()->view() : detail::surface_on(device(), *held.device())});
  const auto describe = [&](std::span<const Format> operands, std::span<const Format> outputs,
                            bool in_shaders) {
    std::vector<PixelType> types(outputs.size());
    std::ranges::transform(outputs, types.begin(), &Format::type);
    return graph::with_fusion(graph.flow(operands, types, recipe_.intermediate_type), in_shaders,
                              may_join_filters(executor_.options()));
  };
  executor_.run({.operands = shapes.operands,
                 .given_operands = static_cast<int>(given_.size()),
                 .inputs = inputs_,
                 .outputs = outputs_,
                 .region = region,
                 .first_plane = first_plane,
                 .numbers = graph.numbers(),
                 .describe = describe,
                 .revision = graph.revision(),
                 .verify = verify,
                 .progress = {progress ? &progress : nullptr}});
  report.steps = executor_.reports();
}

Pipeline::Pipeline(Device device, PlanOptions options)
    : state_(std::make_unique<State>(std::move(device), std::move(options))) {}
Pipeline::Pipeline(const Pipeline& other)
    : state_(std::make_unique<State>(*other.state_, other.state_->device())) {}
Pipeline::Pipeline(Pipeline&& other) noexcept = default;
Pipeline::~Pipeline() = default;

Pipeline& Pipeline::operator=(Pipeline other) noexcept {
  std::swap(state_, other.state_);
  return *this;
}

Pipeline Pipeline::parse(std::string_view text, Device device, PlanOptions options) {
  Pipeline pipeline(std::move(device), std::move(options));
  pipeline.then(Step::parse(text));
  return pipeline;
}

Pipeline Pipeline::on(Device device) const {
  Pipeline copy(device);
  copy.state_ = std::make_unique<State>(*state_, std::move(device));
  return copy;
}

std::string Pipeline::text() const { return state_->recipe().text(); }

Pipeline& Pipeline::convolve(Kernel kernel, const ConvOptions& options) {
  return then(nodes::convolve(Node::input(), std::move(kernel), options));
}

Pipeline& Pipeline::convolve(const LiveKernel& kernel, const ConvOptions& options) {
  return then(nodes::convolve(Node::input(), kernel, options));
}

Pipeline& Pipeline::then(const Step& step) {
  for (const Node& node : graph::in_order(step.outputs())) {
    if (node.state().operation) node.state().operation->check_on(state_->device().state());
  }
  state_->changed_recipe().append(step);
  return *this;
}

Pipeline& Pipeline::bind(std::string_view input, SideImage image) {
  state_->changed_recipe().bind(input, std::move(image));
  return *this;
}

Pipeline& Pipeline::keep_output(std::string_view name) {
  state_->changed_recipe().keep_output(name);
  return *this;
}

Pipeline& Pipeline::set(std::string_view parameter, double value) {
  state_->recipe().set(parameter, value);
  return *this;
}

// One value may limit another, as a band's edges do. So what is refused is tried again after the rest.
ParameterSettings Pipeline::exchange(ParameterSettings values) {
  // In this order, it passes only through values that were accepted.
  ParameterSettings undoing;
  while (!values.empty()) {
    ParameterSettings refused;
    for (const auto& [name, value] : values) {
      try {
        const std::vector<PipelineParameter> before = parameters();
        set(name, value);
        undoing.emplace(undoing.begin(), name,
                        std::ranges::find(before, name, &PipelineParameter::name)->value);
      } catch (const Error&) {
        refused.emplace_back(name, value);
        if (refused.size() < values.size()) continue;
        for (const auto& [changed, earlier] : undoing) set(changed, earlier);
        throw;
      }
    }
    values = std::move(refused);
  }
  return undoing;
}

Pipeline& Pipeline::linear_light(bool on, std::optional<double> white) {
  const graph::Recipe::Light light{on, white};
  if (light != state_->recipe().light()) state_->changed_recipe().set_light(light);
  return *this;
}

Pipeline& Pipeline::pixel_size(const PixelSize& size) {
  if (state_->recipe().set_pixel_size(size)) state_->changed_recipe();
  return *this;
}

bool Pipeline::is_statistic(std::size_t output) const { return state_->recipe().is_statistic(output); }

bool Pipeline::is_in_linear_light() const { return state_->recipe().light().is_linear; }

Missing Pipeline::missing_mode() const { return state_->recipe().missing(); }

PixelSize Pipeline::given_pixel_size() const { return state_->recipe().pixel_size(); }

Pipeline& Pipeline::output_type(PixelType type) {
  state_->recipe().set_output_type(type);
  return *this;
}

Pipeline& Pipeline::intermediate_type(PixelType type) {
  state_->changed_recipe().intermediate_type = type;
  return *this;
}

Pipeline& Pipeline::on_progress(std::function<void(double)> report) {
  state_->progress = std::move(report);
  return *this;
}

Pipeline& Pipeline::first_plane(int number) {
  state_->first_plane = number;
  return *this;
}

Pipeline& Pipeline::missing(Missing mode) {
  if (mode != state_->recipe().missing()) state_->changed_recipe().set_missing(mode);
  return *this;
}

Pipeline& Pipeline::count_clipped(bool on) {
  state_->count_clipped = on;
  return *this;
}

Pipeline& Pipeline::verify(bool on) {
  state_->verify = on;
  return *this;
}

std::vector<std::string> Pipeline::inputs() const { return state_->recipe().ask(&graph::Graph::inputs); }
std::vector<std::string> Pipeline::outputs() const { return state_->recipe().output_names(); }
std::vector<PipelineParameter> Pipeline::parameters() const {
  return state_->recipe().ask(&graph::Graph::parameters);
}
bool Pipeline::spans_planes() const { return state_->recipe().ask(&graph::Graph::spans_planes); }
bool Pipeline::depends_on_plane() const { return state_->recipe().ask(&graph::Graph::depends_on_plane); }
std::optional<Reach> Pipeline::reach() const { return state_->recipe().ask(&graph::Graph::reach); }
std::optional<std::vector<LinearStep>> Pipeline::linear_steps() const {
  return state_->recipe().ask(&graph::Graph::linear_steps);
}

std::vector<Layout> Pipeline::output_layouts(std::span<const Layout> inputs) const {
  return state_->recipe().output_layouts(inputs);
}
Size Pipeline::output_size(Size input) const { return state_->recipe().output_size(input); }
Format Pipeline::output_format(Format input) const { return state_->recipe().output_format(input); }

std::vector<Need> Pipeline::needs(Rect region, std::span<const Layout> inputs) const {
  return state_->recipe().needs(region, inputs);
}

Lineage Pipeline::lineage(std::span<const Layout> inputs) const { return state_->recipe().lineage(inputs); }

Pipeline Pipeline::on_lattice(const Lattice& lattice, std::span<const Size> others) const {
  Pipeline scaled(*this);
  scaled.state_->changed_recipe().move_to(lattice, others);
  return scaled;
}

Pipeline& Pipeline::prepare(Size size, Format format) {
  const std::vector<Layout> layouts(inputs().size(), {size, format});
  rehearsal::for_each_kind_of_image(
      state_->device(), layouts, output_layouts(layouts),
      [&](std::span<const Source> sources, std::span<const Target> targets) { prepare(sources, targets); });
  return *this;
}

Pipeline& Pipeline::prepare(std::span<const Source> inputs, std::span<const Target> outputs) {
  // For the first spot checks, and for a GPU to prove slower than the CPU.
  constexpr int settling_runs = 6;
  const Device& device = state_->device();
  std::vector<Layout> layouts;
  for (const Source& input : inputs) {
    const Surface pixels = detail::surface_on(device, input);
    layouts.push_back({pixels.size(), pixels.format()});
    for (const Target& output : outputs) {
      if (graph::may_overlap(pixels, detail::surface_on(device, output)))
        fail<InvalidArgument>("preparing would filter the input many times over; give it another output");
    }
  }
  const rehearsal::OwnSpares own_spares(device);
  const auto run_and_wait = [&] {
    run(inputs, outputs);
    device.finish();
  };
  run_and_wait();
  state_->pay_in_advance();
  for (int turn = 0; turn < settling_runs; ++turn) run_and_wait();
  const Size size = output_layouts(layouts).front().size;
  int revision = state_->recipe().present_graph().revision();
  rehearsal::across_parameters(*this, device, [&] {
    const int before = std::exchange(revision, state_->recipe().present_graph().revision());
    if (revision != before && output_layouts(layouts).front().size == size) run_and_wait();
  });
  run_and_wait();
  return *this;
}

Image Pipeline::operator()(ImageView input) {
  state_->start_call();
  state_->add_input(input);
  const Layout layout = state_->output_layouts().front();
  Image output = Image::uninitialized(layout.size, layout.format);
  state_->add_output(output.view());
  state_->run();
  return output;
}

void Pipeline::operator()(ImageView input, MutableView output) {
  state_->start_call();
  state_->add_input(input);
  state_->add_output(output);
  state_->run();
}

DeviceImage Pipeline::operator()(const DeviceImage& input) {
  state_->start_call();
  state_->add_input(detail::surface_on(state_->device(), input));
  const Layout layout = state_->output_layouts().front();
  DeviceImage output(
      std::make_shared<detail::DeviceImageState>(state_->device(), layout.size, layout.format));
  state_->add_output(output.state().surface());
  state_->run();
  return output;
}

void Pipeline::operator()(const DeviceImage& input, const DeviceImage& output) {
  state_->start_call();
  state_->add_input(detail::surface_on(state_->device(), input));
  state_->add_output(detail::surface_on(state_->device(), output));
  state_->run();
}

std::vector<Image> Pipeline::run(std::span<const Source> inputs) {
  state_->start_call();
  for (const Source& input : inputs) state_->add_input(detail::surface_on(state_->device(), input));
  std::vector<Image> outputs;
  for (const Layout& layout : state_->output_layouts())
    state_->add_output(outputs.emplace_back(Image::uninitialized(layout.size, layout.format)).view());
  state_->run();
  return outputs;
}

void Pipeline::run(std::span<const Source> inputs, std::span<const Target> outputs) {
  state_->start_call();
  for (const Source& input : inputs) state_->add_input(detail::surface_on(state_->device(), input));
  for (const Target& output : outputs) state_->add_output(detail::surface_on(state_->device(), output));
  state_->run();
}

void Pipeline::run_region(Rect region, std::span<const Layout> inputs, std::span<const ImageView> needed,
                          std::span<const MutableView> outputs) {
  state_->start_call();
  state_->add_patches(inputs, needs(region, inputs), needed);
  for (const MutableView& output : outputs) state_->add_output(output);
  state_->run(region);
}

const RunReport& Pipeline::last_run() const { return state_->report; }

}  // namespace glconv
