#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "glconv/convolution.hpp"
#include "glconv/device.hpp"
#include "glconv/length.hpp"
#include "glconv/step.hpp"
#include "glconv/tune.hpp"

namespace glconv {

/// How one step of a pipeline ran.
struct StepReport {
  std::string variant;
  DeviceInfo device;
  /// Whether the variant came from an earlier measurement.
  bool remembered = false;
  /// Why the CPU stood in, if the step was meant for a GL device.
  std::string fallback = {};
  /// False for a user's shader, which has no reference.
  bool validated = true;
};

struct RunReport {
  /// In the order run. What was fused counts as one, but a chain without arithmetic as one for each kernel.
  std::vector<StepReport> steps;
  /// Values that did not fit the integer output type. Counted only after Pipeline::count_clipped().
  std::int64_t clipped = 0;
};

/// A number that a formula leaves open.
struct PipelineParameter {
  std::string name;
  double value = 0;
  double low = 0;
  double high = 0;
};

using ParameterSettings = std::vector<std::pair<std::string, double>>;

/// A graph of operations that is built once and applied to many images, of any size and format. A volume
/// goes through it plane by plane, except at 3-D kernels, and an input of one plane goes with every plane.
/// One thread at a time may use a pipeline; a copy has the same steps and is independent.
class Pipeline {
 public:
  explicit Pipeline(Device device = Device(), PlanOptions options = {});
  Pipeline(const Pipeline& other);
  Pipeline(Pipeline&& other) noexcept;
  Pipeline& operator=(Pipeline other) noexcept;
  ~Pipeline();

  /// A pipeline whose one step is this formula.
  static Pipeline parse(std::string_view text, Device device = Device(), PlanOptions options = {});
  /// A copy that runs on another device.
  Pipeline on(Device device) const;
  /// A formula for all its steps, with the present values of all that can change. Images that it holds become
  /// inputs.
  std::string text() const;

  Pipeline& convolve(Kernel kernel, const ConvOptions& options = {});
  Pipeline& convolve(const LiveKernel& kernel, const ConvOptions& options = {});
  /// Only the last step may have several outputs.
  Pipeline& then(const Step& step);
  /// Holds this image as the named input, which calls then leave out.
  Pipeline& bind(std::string_view input, SideImage image);
  /// Drops all other outputs, and the work that only they need.
  Pipeline& keep_output(std::string_view name);
  /// Shows in the next call. Nothing is compiled again, unless a kernel leaves its size class.
  Pipeline& set(std::string_view parameter, double value);
  /// Sets all or none, in whatever order their limits allow. Returns what undoes that.
  ParameterSettings exchange(ParameterSettings values);

  /// Decode sRGB before the first step and encode it after the last, as steps::decode_srgb() describes.
  Pipeline& linear_light(bool on = true, std::optional<double> white = {});
  /// The type of the images that it returns. The default is the input's type, or f32 if the steps can leave
  /// an integer input's range.
  Pipeline& output_type(PixelType type);
  /// The type of the images between steps, such as f16 or u8 to save memory. The default is f32, or f64 after
  /// i32 and f64.
  Pipeline& intermediate_type(PixelType type);
  /// For the steps that leave it at Missing::automatic.
  Pipeline& missing(Missing mode);
  /// Turns lengths with a unit, as in "sigma=0.4um", into pixels.
  Pipeline& pixel_size(const PixelSize& size);
  /// Is told the share that is done of a step that iterates, on the calling thread. What it throws ends the
  /// call.
  Pipeline& on_progress(std::function<void(double done)> report);
  /// For images that are part of a series, such as frames: the number of their first plane in it. Each plane
  /// has noise() of its own.
  Pipeline& first_plane(int number);
  /// Fill in RunReport::clipped for host images, at the cost of a pass where clipping is possible.
  Pipeline& count_clipped(bool on = true);
  /// Compare each step's result with the CPU reference on every call, and throw where it is off.
  Pipeline& verify(bool on = true);

  /// What a call gives and gets, in order. The first input is "in".
  std::vector<std::string> inputs() const;
  std::vector<std::string> outputs() const;
  std::vector<PipelineParameter> parameters() const;
  /// Throws if the inputs do not fit the steps or one another.
  std::vector<Layout> output_layouts(std::span<const Layout> inputs) const;

  /// Whether this output depends on images only through statistics, such as mean().
  bool is_statistic(std::size_t output) const;
  bool is_in_linear_light() const;
  /// What missing() and pixel_size() were given.
  Missing missing_mode() const;
  PixelSize given_pixel_size() const;
  /// Whether some step runs across the planes of a volume.
  bool spans_planes() const;
  /// Whether first_plane() makes a difference.
  bool depends_on_plane() const;
  /// These two are for one input and one output.
  Size output_size(Size input) const;
  Format output_format(Format input) const;
  /// Nothing if some step depends on where in the image a pixel is, or on a second image.
  std::optional<Reach> reach() const;
  /// Nothing unless every step is a convolution, or a scaling that does not round.
  std::optional<std::vector<LinearStep>> linear_steps() const;
  /// Of the first output.
  Lineage lineage(std::span<const Layout> inputs) const;
  /// The same steps for a lattice, with their positions, sizes, maps and masks scaled to it. Kernels stay as
  /// they are. `others` are the sizes that the inputs after the first have beside the whole picture.
  Pipeline on_lattice(const Lattice& lattice, std::span<const Size> others = {}) const;

  /// Does now the compiling, validating and allocating that calls on such inputs need. Parameters that have
  /// both bounds are tried across them. It covers host images, and device images once a GL device is open; in
  /// an adopted context, device images and textures.
  Pipeline& prepare(Size size, Format format);
  /// The same for calls on images just like these. It overwrites the outputs, so they cannot be the inputs.
  Pipeline& prepare(const Source& input, const Target& output) { return prepare({&input, 1}, {&output, 1}); }
  Pipeline& prepare(std::span<const Source> inputs, std::span<const Target> outputs);

  Image operator()(ImageView input);
  /// `output` may be of any type, and may be the input.
  void operator()(ImageView input, MutableView output);
  /// These return once the work is started.
  DeviceImage operator()(const DeviceImage& input);
  void operator()(const DeviceImage& input, const DeviceImage& output);
  /// For any number of inputs and outputs, on the host or on the device.
  std::vector<Image> run(std::span<const Source> inputs);
  void run(std::span<const Source> inputs, std::span<const Target> outputs);

  /// What one region of the outputs, which have to be of one size, depends on. An input may be needed in
  /// several places, or not at all.
  std::vector<Need> needs(Rect region, std::span<const Layout> inputs) const;
  /// Computes that region of the whole result, given the pixels of each need in turn.
  void run_region(Rect region, std::span<const Layout> inputs, std::span<const ImageView> needed,
                  std::span<const MutableView> outputs);

  const RunReport& last_run() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace glconv
