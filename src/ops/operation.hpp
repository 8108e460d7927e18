#pragma once

#include <memory>
#include <optional>
#include <span>

#include "core/tone.hpp"
#include "glconv/step.hpp"
#include "ops/fused/builder.hpp"
#include "reference/interval.hpp"
#include "tune/problem.hpp"

namespace glconv::ops {

using reference::Interval;

/// An image of which a solver may get only a window.
struct Operand {
  Format format;
  Size whole;
  Rect window = Rect::all_of(whole);

  Size size() const { return window.size(); }
  void take_whole() { window = Rect::all_of(whole); }
};

/// One run of an operation. Its outputs have one size and one window.
struct Call {
  std::vector<Operand> inputs;
  std::vector<Operand> outputs;
  /// What may change from run to run without a new plan, such as a pipeline's parameters.
  std::vector<double> numbers = {};
  /// For an operation that sees one plane at a time: which of the whole series this is.
  int plane = 0;
};

/// What an operation wants of one input.
enum class Use : std::uint8_t {
  pixels,
  /// All of it, at a size of its own.
  table,
  /// Only its size and channels.
  layout,
};

/// How an operation can be part of a fused program.
enum class Fusing : std::uint8_t {
  never,
  /// It joins a program, but does not call for one.
  conversion,
  filter,
  arithmetic,
};

class Operation;
struct Recurrence;
using OperationPtr = std::shared_ptr<const Operation>;

/// An operation with its arguments, but without its images. It never changes, so pipelines share it.
class Operation {
 public:
  virtual ~Operation() = default;

  // What it makes. These throw if the inputs do not suit it.

  /// Arithmetic is given an empty size for what is a single value.
  virtual Size size(std::span<const Size> inputs) const { return inputs.front(); }
  /// Its type is ignored.
  virtual Format format(std::span<const Format> inputs) const { return inputs.front(); }
  /// The type that it converts to, if it does.
  virtual std::optional<PixelType> result_type() const { return std::nullopt; }
  /// The type that its result has between steps, if not that of the arithmetic. No value is rounded to it.
  virtual std::optional<PixelType> exact_type(PixelType /*input*/) const { return std::nullopt; }
  virtual Interval range(std::span<const Interval> /*inputs*/, std::span<const Format> /*formats*/) const {
    return Interval::anything();
  }
  /// Whether its result is one pixel that stands for a whole image, and goes with images of any size.
  virtual bool gives_statistic() const { return false; }
  /// The operation for values in the units of this format, or null if it is the same for all.
  virtual OperationPtr for_format(Format /*format*/) const { return nullptr; }
  /// Nothing unless it is a convolution, or a scaling that does not round.
  virtual std::optional<LinearStep> linear() const { return std::nullopt; }
  /// Where its result shows each place of its first input.
  virtual Placement placement(Size input, Size result) const { return Placement::centred(input, result); }
  /// Whether a flat image keeps its value. It is asked only where linear() gives nothing.
  virtual bool keeps_levels() const { return false; }

  // What it needs. Inputs whose use is `layout` come last, and are left out of a Call.

  /// Whether it is given volumes. All others see one plane at a time, in every function here.
  virtual bool spans_planes() const { return false; }
  /// Whether its result depends on Call::plane.
  virtual bool depends_on_plane() const { return false; }
  virtual Use use(int /*input*/) const { return Use::pixels; }
  /// Nothing unless each output pixel is made from the same neighbours in the same way.
  virtual std::optional<Reach> reach() const { return std::nullopt; }
  /// Given the window that is wanted of the outputs, sets the inputs' windows, and widens the outputs' to
  /// what a solver makes of those. Only the part that was wanted has to come out right. An input's window may
  /// go beyond the image, which then repeats. By default it goes by reach(), or else takes all.
  virtual void choose_windows(Call& call) const;
  /// Whether an image of many channels may go through it a few channels at a time.
  virtual bool runs_in_groups() const { return true; }
  /// Whether every channel of the output comes from the input's first.
  virtual bool spreads_first_channel() const { return false; }

  // How it fuses.

  /// Whether it takes numbers for images, and runs only as part of a program.
  virtual bool is_arithmetic() const { return false; }
  virtual Fusing fusing(Format /*input*/, PixelType /*output*/, bool /*in_shaders*/) const {
    return Fusing::never;
  }
  /// Its instructions, unless fusing() is `never`.
  virtual std::vector<fused::Term> lower(fused::Builder& /*builder*/,
                                         std::span<const fused::Pixel> /*inputs*/,
                                         PixelType /*output*/) const {
    return {};
  }
  /// For a conversion that may become part of the loads of the next operation, or of the stores of the last.
  virtual std::optional<Tone> tone_for_loads() const { return std::nullopt; }
  virtual std::optional<Tone> tone_for_stores() const { return std::nullopt; }
  /// The operation with that part, or null if it cannot take it on.
  virtual OperationPtr loading_through(const Tone& /*tone*/) const { return nullptr; }
  virtual OperationPtr storing_through(const Tone& /*tone*/) const { return nullptr; }
  /// Equal for operations that share work if they have the same input. Empty for all others.
  virtual std::string bank_key() const { return {}; }
  /// One operation with an output for each of these, which have its bank_key().
  virtual OperationPtr bank_of(std::span<const OperationPtr> /*members*/) const { return nullptr; }

  // How it runs.

  /// Null unless it runs as a loop of formulas.
  virtual const Recurrence* recurrence() const { return nullptr; }
  /// Null for arithmetic, and for a loop.
  virtual std::unique_ptr<tuner::Problem> problem(const Call& /*call*/) const { return nullptr; }
  /// Equal for operations whose solvers are alike once they are prepared.
  virtual const void* plan_identity() const { return this; }
  /// Throws if it is known not to work on the device. Called before it joins a pipeline.
  virtual void check_on(detail::DeviceState& /*device*/) const {}
  /// Tells a solver of its problem what may have changed since the last run.
  virtual void prepare(tuner::Solver& /*solver*/, const Call& /*call*/) const {}
  /// Whether prepare() reads values that the user may change at any time.
  virtual bool has_live_values() const { return false; }
  /// Whether host and buffer solvers can write an output that is the very same pixels as this input.
  virtual bool may_overwrite(int /*input*/) const { return false; }
  /// Whether buffer solvers can work on any region where it is.
  virtual bool takes_regions() const { return false; }

  // How it is checked. The images are the windows of the call's inputs.

  virtual bool has_reference() const { return true; }
  /// The reference's result for each output.
  virtual std::vector<tuner::Expectation> expect(std::span<const Image> /*inputs*/,
                                                 const Call& /*call*/) const {
    return {};
  }
  /// Whether one pixel needs only a small window, and answers_at() gives it.
  virtual bool answers_for_pixels() const { return true; }
  /// For one pixel of an output's window, by channel.
  virtual std::vector<reference::Answer> answers_at(int /*output*/, glm::ivec3 /*pixel*/,
                                                    std::span<const Image> /*inputs*/,
                                                    const Call& /*call*/) const {
    return {};
  }
};

/// choose_windows() for an operation of this reach. `is_table` tells the inputs that it takes whole.
void choose_windows_by_reach(Call& call, Reach reach, FunctionRef<bool(int input)> is_table);

/// Of two operations side by side, and of one after the other.
Reach wider_of(Reach a, Reach b);
Reach sum_of(Reach a, Reach b);

/// The formats of some operands.
std::vector<Format> formats_of(std::span<const Operand> operands);

}  // namespace glconv::ops
