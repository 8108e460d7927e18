#pragma once

#include "files/treatment.hpp"

namespace glconv::files {

/// Some rows of one page that are written next.
struct Piece {
  /// Only with its first rows.
  std::optional<io::Page> page;
  /// Null for a page that is left out.
  std::shared_ptr<const Image> result = nullptr;
  Rect place = {};
};

/// Some rows of a page's result or some planes of a volume's, and the pixels that they are made from.
struct Band {
  std::shared_ptr<const PagePlan> plan;
  Rect region;
  /// For a whole page, each input in turn. Else as Pipeline::needs() lists them.
  std::vector<Need> needs = {};
  std::vector<ImageView> pixels = {};
  /// What the pixels lie in.
  std::vector<std::shared_ptr<const void>> owners = {};
  /// The first input's rows for the channels that are only copied, if it has any.
  Rows unfiltered = {};
  /// For an uncertainty whose picture has missing pixels: 0 at those.
  Image known = {};
  /// The number in the file of its page or frame, or of its volume's first plane.
  int first_plane = 0;
  /// Whether its pixels go through the steps as whole images.
  bool stands_alone = false;
  /// The rows of the result that this gives. Only those of `region` are right.
  Rect computed = region;

  /// To be filled with `computed`. The pieces may also be of earlier bands.
  std::shared_ptr<Image> result = std::make_shared<Image>();
  std::vector<Piece> pieces = {};
  /// How many pages or frames are done with it, and how many there are, or 0.
  double done = 0;
  std::int64_t total = 0;
  bool is_last = false;
};

/// Gives the next band while the latest is still in use. Those before that are done.
class BandSource {
 public:
  virtual ~BandSource() = default;
  virtual std::optional<Band> next() = 0;
};

/// Cuts the results of a file's pages into bands of rows, and reads what each needs.
class BandReader final : public BandSource {
 public:
  BandReader(Inputs& inputs, Effect& effect, std::size_t least_bytes)
      : inputs_(inputs), steps_(effect.steps()), effect_(effect), least_bytes_(least_bytes) {}

  std::optional<Band> next() override;

 private:
  bool start_page();
  int band_height() const;
  Rect band_from(int first) const;
  void read(Band& band);

  Inputs& inputs_;
  const Pipeline& steps_;
  Effect& effect_;
  std::size_t least_bytes_;
  std::shared_ptr<const PagePlan> plan_;
  std::vector<Layout> layouts_;
  int band_height_ = 0;
  int next_row_ = 0;
  std::int64_t pages_done_ = 0;
  /// Under the border `wrap`, the first band has read some of these already.
  std::vector<Need> last_needs_;
};

}  // namespace glconv::files
