#pragma once

#include "files/settings.hpp"

namespace glconv::files {

enum class Treatment : std::uint8_t { filter, propagate, copy, leave_out };

/// What becomes of one page, or of a volume whose pages have its depth.
struct PagePlan {
  Pages pages;
  Treatment treatment = Treatment::filter;
  /// The page that is written for it, or that stands for it if it is left out.
  io::Page result = {};
  bool goes_in_bands = false;
  Settings settings = {};
  /// For an uncertainty that is propagated.
  std::vector<LinearStep> linear_steps = {};

  const io::Page& page() const { return *pages.front(); }
  Placement placement() const { return io::placement_of(result); }
};

/// What a pipeline does to each kind of page.
class Effect {
 public:
  Effect(const Pipeline& given, const FileFilter::Options& options);

  /// With the pixel size of the latest pages. It is only asked, and never runs.
  const Pipeline& steps() const { return steps_; }
  /// Whether every result is one of the input's own values.
  bool keeps_values() const { return values_ == io::Values::unchanged; }
  /// Takes a file's pages in their order. Throws if the result could not be stored as such a page.
  PagePlan plan_for(Pages pages);

 private:
  /// Of the result of a whole picture.
  struct Geometry {
    Size input;
    Size size;
    Lineage lineage;
  };

  void study_steps();
  void take_settings(const Pages& pages);
  void check_axes(const Pages& pages) const;
  Treatment treatment_of(const io::Page& page) const;
  Geometry geometry_of(const Pages& pages, Treatment treatment);
  Size size_on_lattices(const io::Page& page, const Geometry& geometry) const;
  Format format_of(const Pages& pages) const;
  void describe_picture(PagePlan& plan, const Lineage& lineage) const;

  const Pipeline& given_;
  const FileFilter::Options& options_;
  Settings settings_;
  /// What the steps were studied for. Nothing while they have lengths that wait for a pixel size.
  std::optional<PixelSize> studied_;
  Pipeline steps_;
  /// Decoding sRGB and encoding it again keeps levels, though neither does alone.
  Pipeline without_light_;
  std::optional<std::vector<LinearStep>> linear_;
  io::Values values_ = io::Values::changed;
  /// Where the steps are linear.
  std::optional<double> gain_;
  std::string history_;
  std::optional<Geometry> last_picture_;
};

}  // namespace glconv::files
