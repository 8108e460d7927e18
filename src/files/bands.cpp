#include "files/bands.hpp"

#include <algorithm>
#include <cmath>

#include "files/parts.hpp"
#include "files/unfiltered.hpp"
#include "io/missing.hpp"

namespace glconv::files {

int BandReader::band_height() const {
  constexpr double most_bytes = 64 << 20;
  const Size size = plan_->result.size;
  if (!plan_->goes_in_bands) return size.height;
  const auto bytes_of = [](const Layout& image) {
    return 1.0 * image.size.area() * image.format.pixel_bytes();
  };
  // Both count for one row of the result.
  double row_bytes = 0;
  double halo = 0;
  for (const Layout& input : layouts_) row_bytes += bytes_of(input) / size.height;
  row_bytes = std::max(row_bytes, 1.0 * size.width * layouts_.front().format.pixel_bytes());
  const double least_rows = static_cast<double>(least_bytes_) / row_bytes;
  if (size.height <= 1.5 * least_rows) return size.height;
  for (const Need& need : steps_.needs({0, size.height / 2, size.width, 1}, layouts_)) {
    const Layout& input = layouts_[need.input];
    // Every band may take all of a small table.
    if (need.rect.size() == input.size && input.size != size && bytes_of(input) <= least_bytes_) continue;
    halo = std::max(halo, 1.0 * need.rect.height * size.height / input.size.height - 1);
  }
  // The halo is filtered twice, so it should be a small share, but not at any cost in memory.
  const double rows = std::max({least_rows, std::min(8 * halo, most_bytes / row_bytes), halo + 2});
  return size.height <= 1.5 * rows ? size.height : static_cast<int>(rows);
}

Rect BandReader::band_from(int first) const {
  const Size size = plan_->result.size;
  return {0, first, size.width, std::min(band_height_, size.height - first)};
}

bool BandReader::start_page() {
  Pages pages = inputs_.next();
  if (pages.empty()) return false;
  plan_ = std::make_shared<const PagePlan>(effect_.plan_for(std::move(pages)));
  layouts_ = Part().layouts_of(plan_->pages);
  band_height_ = band_height();
  next_row_ = 0;
  const int last = (plan_->result.size.height - 1) / band_height_ * band_height_;
  last_needs_ = last == 0 ? std::vector<Need>() : steps_.needs(band_from(last), layouts_);
  return true;
}

void BandReader::read(Band& band) {
  band.stands_alone = band.region.size() == plan_->result.size;
  band.needs = band.stands_alone ? whole_of(plan_->pages) : steps_.needs(band.region, layouts_);
  if (plan_->treatment != Treatment::filter) band.needs.resize(1);
  if (const std::optional<Reach> reach = steps_.reach();
      reach && !reach->wraps && !band.stands_alone && !band.needs.empty()) {
    // Steps with a reach do not ask where a pixel is. Cutting the halo off later saves a copy of the result.
    const Rect rows = band.needs.front().rect;
    band.stands_alone = band.needs.size() == 1 && rows.width == plan_->page().size.width;
    if (band.stands_alone)
      band.computed = {0, rows.y, band.region.width, rows.height + io::growth_of(plan_->result).height};
  }
  std::vector<Need> wanted = band.needs;
  const bool copies = has_unfiltered_layers(plan_->page().meaning());
  if (copies) wanted.push_back({0, rows_behind(band.region, plan_->page().size, plan_->placement())});
  const std::vector<Rows> rows = inputs_.take(wanted, last_needs_);
  band.pixels = views_of(rows, band.needs);
  for (const Rows& some : rows) band.owners.push_back(some.pixels);
  if (copies) band.unfiltered = rows.back();
  if (plan_->treatment != Treatment::propagate) return;
  Image known = inputs_.first_reader().read_mask(0, plan_->page().size.height);
  if (io::has_value_within(known, 0, 0)) band.known = std::move(known);
}

std::optional<Band> BandReader::next() {
  if ((!plan_ || next_row_ == plan_->result.size.height) && !start_page()) return std::nullopt;
  Band band{plan_, band_from(next_row_)};
  Piece& piece =
      band.pieces.emplace_back(Piece{next_row_ == 0 ? std::optional(plan_->result) : std::nullopt});
  next_row_ += band.region.height;
  if (plan_->treatment != Treatment::leave_out) {
    read(band);
    piece.result = band.result;
    piece.place = {0, band.region.y - band.computed.y, band.region.width, band.region.height};
  }
  const io::Page& page = plan_->page();
  band.first_plane = static_cast<int>(pages_done_ / page.planes);
  band.done = (static_cast<double>(pages_done_) + 1.0 * next_row_ / plan_->result.size.height) / page.planes;
  band.total = page.count / page.planes;
  band.is_last = next_row_ == plan_->result.size.height && ++pages_done_ == page.count;
  return band;
}

}  // namespace glconv::files
