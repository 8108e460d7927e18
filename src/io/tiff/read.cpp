// TIFF and BigTIFF through libtiff, one image after another.
#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "io/opaque.hpp"
#include "io/tiff/contents.hpp"
#include "io/tiff/geo.hpp"
#include "io/tiff/pixels.hpp"
#include "io/tiff/tags.hpp"

namespace glconv::io::tiff {
namespace {

class TiffDecoder final : public Decoder {
 public:
  explicit TiffDecoder(Input& input)
      : input_(input), header_(read_header(input)), contents_(input, header_, input.path()), tiff_(input) {
    for (const Listed& listed : contents_.directories) {
      (listed.meaning.role == Role::picture ? pictures_
       : listed.meaning.role == Role::mask  ? masks_
                                            : previews_) += listed.images;
    }
    if (pictures_ == 0) fail("it shows only a preview, as camera raw files do; export it as TIFF first");
  }

  void want(const Wanted& wanted) override {
    wanted_ = wanted;
    for (std::size_t i = 0; i < contents_.directories.size(); ++i) masks_ -= masks_its_picture(i) ? 1 : 0;
  }

  std::optional<Page> next_page() override {
    if (next_ > 0 && ++image_ < listed().images) return unlisted_page();
    do {
      if (next_++ >= contents_.directories.size()) return std::nullopt;
    } while (!is_wanted(listed().meaning.role) || masks_its_picture(next_ - 1));
    image_ = 0;
    Page page{.size = listed().size,
              .format = {PixelType::u8, listed().samples},
              .count = pictures_ + (wanted_.masks ? masks_ : 0)};
    page.meaning() = listed().meaning;
    page.metadata.place = static_cast<std::int64_t>(next_ - 1);
    page.numbered = page.meaning().role == Role::picture;
    if (page.meaning().role != Role::preview) open_page(page);
    return page;
  }

  bool seek(int page) override {
    const std::vector<Listed>& all = contents_.directories;
    std::int64_t rest = page;
    for (next_ = 0; all.at(next_).meaning.role != Role::picture || rest >= all[next_].images; ++next_)
      rest -= all[next_].meaning.role == Role::picture ? all[next_].images : 0;
    tiff_.shift_by(0);
    tiff_.check(TIFFSetSubDirectory(tiff_.get(), all[opened_ = next_].offset) == 1);
    image_ = INT32_MAX;
    if (rest == 0) return true;
    next_page();
    image_ = rest - 1;
    return true;
  }

  std::vector<Meaning> meanings() const override {
    std::vector<Meaning> all;
    for (const Listed& one : contents_.directories) {
      for (std::int64_t i = 0; one.meaning.role == Role::picture && i < one.images; ++i) {
        Meaning& meaning = all.emplace_back(one.meaning);
        if (i > 0) meaning.axes = placed(meaning.axes, i);
      }
    }
    return all;
  }

  void take_out(Page& page, bool /*alone*/) override {
    if (std::exchange(taken_out_, true) ||
        std::ranges::any_of(page.metadata.items, &Metadata::Item::about_all_pages))
      return;
    page.metadata.items.insert(page.metadata.items.end(), account_.begin(), account_.end());
  }

  void read_rows(int first, MutableView rows) override { pixels_->read_rows(first, rows); }
  void read_mask(int first, MutableView rows) override { mask_pixels_->read_rows(first, rows); }

 private:
  const Listed& listed() const {
    return contents_.directories[std::min(next_, contents_.directories.size()) - 1];
  }
  bool is_wanted(Role role) const {
    return role == Role::picture || (role == Role::mask ? wanted_.masks : wanted_.previews);
  }

  /// Whether this directory is read with the picture before it, and not as a page.
  bool masks_its_picture(std::size_t directory) const {
    const std::vector<Listed>& all = contents_.directories;
    return wanted_.missing_as_nan && directory > 0 && directory < all.size() &&
           all[directory].meaning.role == Role::mask && all[directory].samples == 1 &&
           all[directory - 1].meaning.role == Role::picture && all[directory - 1].size == all[directory].size;
  }

  void open_mask(Page& page) {
    if (!mask_tiff_) mask_tiff_.emplace(input_);
    mask_tiff_->check(TIFFSetSubDirectory(mask_tiff_->get(), contents_.directories[next_].offset) == 1);
    Page mask{};
    mask_pixels_.emplace(*mask_tiff_, input_.size(), Pixels::Reading{.measures = true}, mask);
    if (mask.format != Format{PixelType::u8} || mask.size != page.size)
      fail("bad TIFF data: its mask is no mask");
    page.has_mask = true;
    page.metadata.missing = page.metadata.missing.value_or(Marks());
    page.metadata.missing->mask = Marks::Mask::inside;
  }

  void take_no_data(std::optional<double> value, Page& page) {
    pixels_->set_absent_value(value.value_or(0));
    if (!value || !page.numbered) return;
    if (wanted_.missing_as_nan) {
      page.metadata.missing = {value};
    } else if (!std::isnan(*value)) {
      page.remark("GDAL's no-data value was treated as any other value");
    }
  }

  void check_sideways(Page& page) const {
    if (contents_.sideways_axes.empty() || !wanted_.axes.empty()) return;
    const std::string fact =
        fmt::format("its axes are {}, so its pages are not planes of Y and X", contents_.sideways_axes);
    if (wanted_.volumes) fail<UnclearAxes>("{}; save it as ZYX, or name the axes to take it as stored", fact);
    page.remark(fact + "; they were taken as stored");
  }

  void open_pixels(Page& page) {
    pixels_.emplace(tiff_, input_.size(), Pixels::Reading{contents_.measures, wanted_.indices}, page);
  }

  void open_page(Page& page) {
    tiff_.shift_by(0);
    for (; opened_ + 1 < next_; ++opened_) tiff_.check(TIFFReadDirectory(tiff_.get()) == 1);
    open_pixels(page);
    describe(input_, header_.layout, listed().offset, contents_.measures, page);
    if (const std::optional<Entry> no_data = kept_tag(page, geo::no_data_tag))
      take_no_data(parse_number<double>(trim(no_data->text())), page);
    if (masks_its_picture(next_)) open_mask(page);
    if (!page.numbered) {
      page.orientation = latest_.orientation;
      return;
    }
    check_sideways(page);
    if (previews_ > 0 || contents_.has_pyramid) note_preview(page.metadata.remarks);
    if (contents_.has_label) page.lose("the slide's label and overview");
    if (masks_ > 0 && !wanted_.masks) page.lose("its mask");
    latest_ = page;
    // What describes a stack is on its first page.
    if (std::ranges::none_of(page.metadata.items, &Metadata::Item::about_all_pages)) return;
    account_ = page.metadata.items;
    std::erase_if(account_, [](const Metadata::Item& item) { return !item.about_all_pages; });
  }

  Page unlisted_page() {
    tiff_.shift_by(listed().image_bytes * image_);
    Page page = latest_;
    Page same{};
    open_pixels(same);
    page.meaning().axes = placed(page.meaning().axes, image_);
    page.metadata.place += image_;
    std::erase_if(page.metadata.items, [](const Metadata::Item& item) {
      return item.about_all_pages || item.kind == Kind::description;
    });
    return page;
  }

  Input& input_;
  Header header_;
  Contents contents_;
  Handle tiff_;
  Wanted wanted_;
  std::int64_t pictures_ = 0;
  std::int64_t masks_ = 0;
  std::int64_t previews_ = 0;
  /// The directory after the current one, the one that libtiff is at, and the image within the current one.
  std::size_t next_ = 0;
  std::size_t opened_ = 0;
  std::int64_t image_ = 0;
  Page latest_;
  std::vector<Metadata::Item> account_;
  bool taken_out_ = false;
  std::optional<Pixels> pixels_;
  std::optional<Handle> mask_tiff_;
  std::optional<Pixels> mask_pixels_;
};

}  // namespace

std::unique_ptr<Decoder> open(Input& input) { return open_as<TiffDecoder>(input); }

}  // namespace glconv::io::tiff
