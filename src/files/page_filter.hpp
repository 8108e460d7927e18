#pragma once

#include <map>

#include "files/bands.hpp"
#include "files/parts.hpp"

namespace glconv::files {

/// Runs a pipeline on the pictures of one file's pages.
class PageFilter {
 public:
  using BeforeFrame = decltype(FileFilter::Options::before_frame);

  explicit PageFilter(Pipeline& pipeline, BeforeFrame before_frame = {})
      : pipeline_(pipeline), before_frame_(std::move(before_frame)) {}

  /// Gives the rows `computed`. They are of this type, unless they need one that is more precise or has NaN.
  /// `progress` is told the share that is done of steps that iterate.
  Image operator()(const Band& band, PixelType type, const std::function<void(double)>& progress = {});
  /// The pipeline's statistics of one part of these whole pages.
  std::vector<Image> measure(const Pages& pages, const Settings& settings, const Part& part,
                             std::span<const ImageView> pixels, int first_plane);
  /// How the first picture ran.
  const std::vector<StepReport>& steps() const { return steps_; }
  SeriesFrame last_frame() const { return frame_; }

 private:
  struct OnLattice {
    Lattice lattice;
    std::vector<Size> others;
    Pipeline pipeline;
  };

  Pipeline& on_lattice(const Pages& pages, const Part& part);
  Pipeline& pipeline_for(const Pages& pages, const Settings& settings, const Part& part, bool is_widened);
  void start_frame(Pipeline& pipeline, const io::Page& page, int first_plane);
  void run(const Band& band, std::span<const ImageView> pixels, MutableView result,
           const std::function<void(double)>& progress = {});
  const Image* correction_for(const Band& plane);

  Pipeline& pipeline_;
  BeforeFrame before_frame_;
  std::vector<OnLattice> on_lattices_;
  /// By neutral value, which tells chroma from alpha, and by the number of fields.
  std::map<std::pair<int, int>, Image> corrections_;
  std::vector<StepReport> steps_;
  SeriesFrame frame_;
  bool checked_white_ = false;
};

}  // namespace glconv::files
