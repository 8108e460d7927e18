#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "glconv/pipeline.hpp"

// Operations on single pixels. A mask has one channel of any type, and any non-zero value in it selects.
namespace glconv {

/// The pixel operations on one device, with their plans. Operands may be regions, and targets may overlap
/// sources. With targets on a GL device, calls return once the work is started. One thread at a time may use
/// it.
class PixelOps {
 public:
  explicit PixelOps(Device device = Device(), PlanOptions options = {});
  PixelOps(PixelOps&& other) noexcept;
  PixelOps& operator=(PixelOps&& other) noexcept;
  ~PixelOps();

  /// Compare every result with the CPU reference, and throw where it is off.
  PixelOps& verify(bool on = true);

  /// Up to four planes of one channel each, in order, with no conversion.
  void merge(std::span<const Source> planes, const Target& to);
  void merge(std::initializer_list<Source> planes, const Target& to) { merge(std::span(planes), to); }
  void split(const Source& from, std::span<const Target> planes);
  void split(const Source& from, std::initializer_list<Target> planes) { split(from, std::span(planes)); }

  /// OpenCV's setTo. `value` holds one number, or one for each channel; they are rounded and saturated.
  void fill(const Target& to, const std::vector<double>& value);
  void fill(const Target& to, const std::vector<double>& value, const Source& mask);

  /// OpenCV's copyTo, with no conversion. Pixels that the mask does not select keep their value.
  void copy(const Source& from, const Target& to);
  void copy(const Source& from, const Target& to, const Source& mask);

  /// OpenCV's convertTo: scale * value + offset in every channel, as the target's type. Integers round half
  /// to even and saturate, and NaN becomes 0.
  void convert(const Source& from, const Target& to, double scale = 1, double offset = 0);

  const StepReport& last_run() const;

  /// Validates and times the variants of the operation that `call` asks for, and remembers the fastest. Only
  /// the operands' sizes and formats count; nothing is written.
  static TuneReport tune(const Device& device, const std::function<void(PixelOps&)>& call,
                         const PlanOptions& plan = {.effort = Effort::measure});

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// These make new images, on the default device.
Image merge(const std::vector<ImageView>& planes);
std::vector<Image> split(ImageView image);
/// Pixels that the mask does not select are zero.
Image masked_copy(ImageView image, ImageView mask);
Image convert(ImageView image, PixelType type, double scale = 1, double offset = 0);

/// How many values that conversion would saturate, NaNs included. None for a float type.
std::int64_t count_clipped(ImageView image, PixelType type, double scale = 1, double offset = 0);

namespace steps {

/// As PixelOps::convert(). Next to a convolution it usually becomes part of that one's loads or stores.
Step convert(PixelType type, double scale = 1, double offset = 0);
/// Sets the pixels that the mask selects.
Step fill(std::vector<double> value, SideImage mask);
/// Takes the pixels that the mask selects from `source`, which may be of any type.
Step copy(SideImage source, SideImage mask);

/// From sRGB to linear light and back; Pipeline::linear_light() puts the two around all steps. Values keep
/// their units, and alpha is untouched. `white` is by default the largest value of an integer type and 1 for
/// floats, going by the pipeline's input or, after a conversion, by that one's type.
Step decode_srgb(std::optional<double> white = {});
Step encode_srgb(std::optional<double> white = {});

}  // namespace steps
}  // namespace glconv
