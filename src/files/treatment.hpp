#pragma once

#include "glconv/pipeline.hpp"
#include "io/codec.hpp"

namespace glconv::files {

enum class Treatment : std::uint8_t { filter, propagate, copy, leave_out };

/// What a pipeline does to each kind of page.
class Effect {
 public:
  explicit Effect(const Pipeline& steps);

  /// Whether every result is one of the input's own values.
  bool keeps_values() const { return values_ == io::Values::unchanged; }
  std::span<const LinearStep> linear_steps() const { return *linear_; }
  Treatment treatment_of(const io::Page& page) const;
  Size size_of(const io::Page& page) const;
  /// Nothing if the page cannot go in bands.
  std::optional<Reach> reach_on(const io::Page& page) const;
  /// The page that is written for this one, or that stands for it if it is left out.
  io::Page result_of(io::Page page) const;

 private:
  const Pipeline& steps_;
  std::optional<std::vector<LinearStep>> linear_;
  io::Values values_ = io::Values::changed;
  std::optional<double> gain_;
  std::string history_;
};

}  // namespace glconv::files
