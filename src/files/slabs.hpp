#pragma once

#include <deque>
#include <map>

#include "files/bands.hpp"
#include "files/volume_inputs.hpp"

namespace glconv::files {

/// Cuts the results of a file's volumes into slabs of planes, in the order in which their pages are written,
/// and reads what each needs.
class SlabReader final : public BandSource {
 public:
  SlabReader(Inputs& inputs, const std::filesystem::path& first, Effect& effect,
             const FileFilter::Options& options)
      : inputs_(inputs, first), effect_(effect), options_(options) {}

  std::optional<Band> next() override;

 private:
  struct Slab {
    Rect region;
    std::vector<Need> needs = {};
    /// For each input, the first plane that a later slab needs.
    std::vector<int> kept_from = {};
    /// Null until it is under way, and after its last page is handed on.
    std::shared_ptr<const Image> result = nullptr;
    bool is_started = false;
    int pages_left = region.depth;
  };
  /// The work on one volume.
  struct Course {
    std::shared_ptr<const PagePlan> plan;
    int first_plane = 0;
    std::vector<Slab> slabs = {};
    int pages_left = plan->result.size.depth;

    Slab& slab_at(int z) { return slabs[z / slabs.front().region.depth]; }
    int added_planes() const { return plan->result.size.depth - plan->page().size.depth; }
  };
  /// A volume, and a plane of its result.
  using Place = std::pair<int, int>;

  bool start_group();
  int slab_depth(const PagePlan& plan, std::size_t volumes) const;
  void cut(Course& course, std::size_t volumes) const;
  std::vector<Axis> axes_at(Place place) const;
  Piece piece_at(Place place);

  VolumeInputs inputs_;
  Effect& effect_;
  const FileFilter::Options& options_;
  /// The volumes whose planes are stored among one another, and the pages of their results that are to come.
  std::map<int, Course> group_;
  std::deque<Place> order_;
  int planes_grouped_ = 0;
  int planes_numbered_ = 0;
  double planes_done_ = 0;
  /// The volumes and `kept_from` of the latest two bands.
  std::deque<std::pair<int, std::vector<int>>> in_use_;
};

}  // namespace glconv::files
