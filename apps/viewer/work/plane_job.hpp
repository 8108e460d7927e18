#pragma once

#include "viewer/work/order.hpp"

namespace glconv::viewer {

/// The files of further inputs that are open.
using FurtherFiles = std::map<std::filesystem::path, std::shared_ptr<Original>>;

/// One plane of what `glconv filter` would give, from only the pages that it depends on.
class PlaneJob {
 public:
  /// Gives the pipeline what the file says of its pixels' size, of white and of missing values.
  PlaneJob(Pipeline& pipeline, const Subject& subject, FurtherFiles& further);

  /// The plane's page of each input.
  const std::vector<Slice>& slices() const { return slices_; }
  const Layout& result() const { return result_; }
  const Lineage& lineage() const { return lineage_; }
  /// Whether the result is just the pipeline's of those pages.
  bool is_plain() const { return !z_axis_ && !has_parts_; }
  /// As Pipeline::on_progress().
  void on_progress(const std::function<void(double)>& report) { pipeline_.on_progress(progress_ = report); }
  void run(MutableView result);

  /// Whether one plane takes as long as all of its volume.
  bool takes_whole_volume() const { return z_axis_ && lineage_.takes_whole_images; }

  Image run_volume(PixelType type);
  /// The plane's place in that volume.
  int result_plane() const { return result_plane_; }

 private:
  void find_z_axis();
  int page_of(std::size_t input, int own_page) const;
  void run_region(Rect region, MutableView result);
  void run_in_color(MutableView result);
  void run_in_parts(MutableView result);

  Pipeline& pipeline_;
  const Subject& subject_;
  FurtherFiles& further_;
  std::function<void(double)> progress_;
  std::vector<std::shared_ptr<Original>> inputs_;
  std::vector<Slice> slices_;
  /// With the volume's depth under a 3-D step.
  std::vector<Layout> layouts_;
  /// Among the series' axes, under a 3-D step.
  std::optional<std::size_t> z_axis_;
  /// The page is a mosaic, a plane of YUV video, or has layers.
  bool has_parts_ = false;
  Layout result_;
  Lineage lineage_;
  int result_depth_ = 1;
  int result_plane_ = 0;
};

}  // namespace glconv::viewer
