#pragma once

#include "files/inputs.hpp"

namespace glconv::files {

enum class Treatment : std::uint8_t { filter, propagate, copy, leave_out };

/// What becomes of one page.
struct PagePlan {
  Pages pages;
  Treatment treatment = Treatment::filter;
  /// The page that is written for it, or that stands for it if it is left out.
  io::Page result = {};
  bool goes_in_bands = false;

  const io::Page& page() const { return *pages.front(); }
  Placement placement() const { return io::placement_of(result); }
};

/// What a pipeline does to each kind of page.
class Effect {
 public:
  explicit Effect(const Pipeline& steps);

  /// Whether every result is one of the input's own values.
  bool keeps_values() const { return values_ == io::Values::unchanged; }
  std::span<const LinearStep> linear_steps() const { return *linear_; }
  /// Takes a file's pages in their order. Throws if the result could not be stored as such a page.
  PagePlan plan_for(Pages pages);

 private:
  /// Of the result of a whole picture.
  struct Geometry {
    Size input;
    Size size;
    Lineage lineage;
  };

  Treatment treatment_of(const io::Page& page) const;
  Geometry geometry_of(const Pages& pages, Treatment treatment);
  Size size_on_lattices(const io::Page& page, const Geometry& geometry) const;
  Format format_of(const Pages& pages) const;
  void describe_picture(PagePlan& plan, const Lineage& lineage) const;

  const Pipeline& steps_;
  /// Decoding sRGB and encoding it again keeps levels, though neither does alone.
  Pipeline without_light_;
  std::optional<std::vector<LinearStep>> linear_;
  io::Values values_ = io::Values::changed;
  /// Where the steps are linear.
  std::optional<double> gain_;
  std::string history_ = "filtered";
  std::optional<Geometry> last_picture_;
};

}  // namespace glconv::files
