#pragma once

#include <optional>

#include "core/accuracy.hpp"
#include "core/resampling.hpp"
#include "tune/solver.hpp"

namespace glconv::resize {

std::string_view to_string(Method method);
/// The pyramid's two are operations of their own, and have no name here.
Method parse_method(std::string_view name);

/// What pyramid_down makes of this size.
constexpr Size halved(Size size) { return {size.width - size.width / 2, size.height - size.height / 2}; }
/// Throws InvalidArgument unless the method leads from the one size to the other.
void check_sizes(Method method, Size input, Size output);

/// The part of the input that this part of the output needs. A solver's input may hold more.
Rect input_window(Method method, bool antialias, Size input, Size output, Rect output_window);

inline PixelType arithmetic(const Spec& spec) { return sum_type(spec.input.type, spec.output); }
inline bool has_straight_alpha(const Spec& spec) { return spec.input.alpha && !spec.input.premultiplied; }
/// Whether each output is one input, as it is.
inline bool copies(const Spec& spec, const Place& place) {
  return spec.method == Method::nearest || place.input == place.output;
}
/// The pass across is the dearer one, so it gets the fewer rows. Tiles choose as the whole image does.
inline bool goes_down_first(const Place& place) { return place.output.height <= place.input.height; }

class Solver : public tuner::Solver {
 public:
  /// Until it is called, the operands are whole images.
  void set(const Place& place) { place_ = place; }

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) final;

 protected:
  explicit Solver(const Spec& spec) : spec_(spec) {}
  const Spec& spec() const { return spec_; }

  /// Makes the tables for a place other than the last.
  virtual void prepare(const Place& place) = 0;
  virtual void resample(const Surface& input, const Surface& output) = 0;

 private:
  Spec spec_;
  std::optional<Place> place_;
  std::optional<Place> prepared_;
};

}  // namespace glconv::resize
