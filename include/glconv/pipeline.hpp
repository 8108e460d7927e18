#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "glconv/convolution.hpp"
#include "glconv/device.hpp"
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
  /// Steps that were fused count as one.
  std::vector<StepReport> steps;
  /// Values that did not fit the integer output type. Counted only after Pipeline::count_clipped().
  std::int64_t clipped = 0;
};

/// Steps that are built once and applied to many images, of any size and format. One thread at a time may
/// use a pipeline; a copy has the same steps and is independent.
class Pipeline {
 public:
  explicit Pipeline(Device device = Device(), PlanOptions options = {});
  Pipeline(const Pipeline& other);
  Pipeline(Pipeline&& other) noexcept;
  Pipeline& operator=(Pipeline other) noexcept;
  ~Pipeline();

  Pipeline& convolve(Kernel kernel, const ConvOptions& options = {});
  Pipeline& convolve(const LiveKernel& kernel, const ConvOptions& options = {});
  Pipeline& then(const Step& step);

  /// Decode sRGB before the first step and encode it after the last, as steps::decode_srgb() describes.
  Pipeline& linear_light(bool on = true, std::optional<double> white = {});
  /// The type of the images that it returns. The default is the input's type, or f32 if the steps can leave
  /// an integer input's range.
  Pipeline& output_type(PixelType type);
  /// The type of the images between steps, such as f16 or u8 to save memory. The default is f32, or f64 after
  /// i32 and f64.
  Pipeline& intermediate_type(PixelType type);
  /// Fill in RunReport::clipped for host images, at the cost of a pass where clipping is possible.
  Pipeline& count_clipped(bool on = true);
  /// Compare each step's result with the CPU reference on every call, and throw where it is off.
  Pipeline& verify(bool on = true);

  bool is_in_linear_light() const;
  Size output_size(Size input) const;
  Format output_format(Format input) const;
  /// Nothing if some step depends on where in the image a pixel is, or on a second image.
  std::optional<Reach> reach() const;
  /// Nothing unless every step is a convolution, or a scaling that does not round.
  std::optional<std::vector<LinearStep>> linear_steps() const;
  /// The same steps for a lattice, with their positions, maps and masks scaled to it. Kernels stay as they
  /// are, and live ones keep their present weights.
  Pipeline on_lattice(const Lattice& lattice) const;

  Image operator()(ImageView input);
  /// `output` may be of any type, and may be the input.
  void operator()(ImageView input, MutableView output);
  /// These return once the work is started.
  DeviceImage operator()(const DeviceImage& input);
  void operator()(const DeviceImage& input, const DeviceImage& output);

  const RunReport& last_run() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace glconv
