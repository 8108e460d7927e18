#pragma once

#include "files/treatment.hpp"

namespace glconv::files {

/// Some rows of a page's result, and the pixels that they are made from.
struct Band {
  std::shared_ptr<const PagePlan> plan;
  Rect region;
  /// For a whole page, each input in turn. Else as Pipeline::needs() lists them.
  std::vector<Need> needs = {};
  std::vector<Rows> rows = {};
  /// The first input's rows for the channels that are only copied, if it has any.
  Rows unfiltered = {};
  /// Whether its pixels go through the steps as whole images.
  bool stands_alone = false;
  /// The rows of the result that this gives. Only those of `region` are right.
  Rect computed = region;

  bool starts_page() const { return region.y == 0; }
  bool ends_page() const { return region.y + region.height == plan->result.size.height; }
  std::vector<ImageView> pixels() const { return views_of(rows, needs); }
};

/// Cuts the results of a file's pages into bands, and reads what each needs.
class BandReader {
 public:
  BandReader(Inputs& inputs, const Pipeline& steps, Effect& effect, std::size_t least_bytes)
      : inputs_(inputs), steps_(steps), effect_(effect), least_bytes_(least_bytes) {}

  std::optional<Band> next();

 private:
  bool start_page();
  int band_height() const;
  Rect band_from(int first) const;

  Inputs& inputs_;
  const Pipeline& steps_;
  Effect& effect_;
  std::size_t least_bytes_;
  std::shared_ptr<const PagePlan> plan_;
  std::vector<Layout> layouts_;
  int band_height_ = 0;
  int next_row_ = 0;
  /// Under the border `wrap`, the first band has read some of these already.
  std::vector<Need> last_needs_;
};

}  // namespace glconv::files
