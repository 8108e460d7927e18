#include "glconv/file_filter.hpp"

#include <algorithm>
#include <cmath>
#include <future>

#include "files/page_filter.hpp"
#include "files/slabs.hpp"
#include "files/uncertainty.hpp"
#include "files/unfiltered.hpp"
#include "io/formats.hpp"
#include "io/writer.hpp"

namespace glconv {

namespace fs = std::filesystem;
using files::Band;
using files::Treatment;

/// One file. While a band is filtered, the next is read and the one before is written.
class FileFilter::Job {
 public:
  Job(FileFilter& filter, const fs::path& input, const FurtherInputs& further, fs::path output)
      : filter_(filter),
        output_(std::move(output)),
        named_(io::named_format(output_, filter.options_.write)),
        effect_(filter.steps_, filter.options_),
        inputs_(input, filter.options_.read, filter.steps_, further),
        reader_(inputs_.first_reader()),
        pictures_(filter.pipeline_, filter.options_.before_frame) {
    for (const auto& [name, file] : further) {
      if (io::replaces(output_, file.path))
        fail<InvalidArgument>("the result would replace {}, which is the input '{}'", file.path.string(),
                              name);
    }
    if (filter.steps_.spans_planes()) {
      bands_ = std::make_unique<files::SlabReader>(inputs_, input, effect_, filter.options_);
      return;
    }
    const bool same_format = named_ == nullptr || named_ == &reader_.format();
    reader_.want({.masks = same_format,
                  .indices = same_format && effect_.keeps_values() && !filter.options_.write.type});
    bands_ = std::make_unique<files::BandReader>(inputs_, effect_, filter.options_.band_bytes);
  }

  FileReport run(const Progress& progress) {
    std::future<std::optional<Band>> reading;
    std::future<void> writing;
    double done = 0;
    for (std::optional<Band> band = bands_->next(); band; band = reading.get()) {
      if (!writer_) open_writer(*band);
      // Nothing is left to overlap with the last band.
      const auto policy = band->is_last ? std::launch::deferred : std::launch::async;
      reading = std::async(policy, [this] { return bands_->next(); });
      *band->result = compute(*band, [&](double share) {
        if (progress) progress(done + share * (band->done - done), band->total);
      });
      done = band->done;
      const std::int64_t total = band->total;
      std::vector<files::Piece> pieces = std::move(band->pieces);
      band.reset();
      if (writing.valid()) writing.get();
      writing = std::async(policy, [this, pieces = std::move(pieces)]() mutable {
        for (files::Piece& piece : pieces) write(std::move(piece));
      });
      if (progress) progress(done, total);
    }
    writing.get();
    if (report_.size.empty())
      fail(
          "nothing is left to write: the chosen page is a preview, or an uncertainty that these steps cannot "
          "carry");
    report_.notes = writer_->finish();
    report_.run = {pictures_.steps(), writer_->clipped()};
    report_.last_frame = pictures_.last_frame();
    report_.missing = writer_->missing();
    return report_;
  }

 private:
  /// With no format named, what PNG and .npy could not hold stays in the format that it came in.
  void open_writer(const Band& first) {
    WriteOptions options = filter_.options_.write;
    const io::FileFormat& input = reader_.format();
    const bool holds_more = !input.holds.only_pictures && !input.holds.one_array;
    if (named_ == nullptr && input.holds.pages && (first.plan->page().count != 1 || holds_more))
      options.format = input.extensions.front();
    writer_.emplace(output_, std::move(options));
    writer_->prepare(*first.pieces.front().page);
  }

  /// Empty for a page that is left out.
  Image compute(Band& band, const std::function<void(double)>& progress) {
    const files::PagePlan& plan = *band.plan;
    if (plan.treatment == Treatment::leave_out) return {};
    const PixelType type = writer_->row_type(plan.result);
    if (plan.treatment == Treatment::filter) {
      if (plan.settings.missing != Missing::automatic) report_.missing_mode = plan.settings.missing;
      const std::lock_guard lock(filter_.pipeline_mutex_);
      return pictures_(band, type, progress);
    }
    Image result = Image::uninitialized(band.region.size(), plan.page().format.with(type));
    if (plan.treatment == Treatment::propagate) {
      propagate(band, result);
    } else {
      files::copy_nearest(band.pixels.front(), 0, {.count = result.channels()}, plan.placement(), 0, result);
    }
    return result;
  }

  void propagate(Band& band, MutableView result) {
    const files::PagePlan& plan = *band.plan;
    const Meaning& meaning = plan.page().meaning();
    const ImageView errors = band.pixels.front();
    Image picture = band.known.size().empty() ? Image() : blank_picture_filtered(band);
    for (const files::Part& part : files::parts_of(plan.page())) {
      const ImageView input = part.of_input(plan.pages, 0, errors);
      const MutableView output = part.of_result(meaning, result);
      if (picture.size().empty()) {
        files::propagate(plan.linear_steps, meaning.uncertainty, input, output);
      } else {
        files::propagate_around_gaps(plan.linear_steps, meaning.uncertainty, input,
                                     part.of_input(plan.pages, 0, band.known),
                                     part.of_result(meaning, picture.view()), output);
      }
    }
    const auto is_wide = [](const LinearStep& step) { return step.taps.size().area() > 1; };
    if (!picture.size().empty() && std::ranges::count_if(plan.linear_steps, is_wide) > 1)
      band.pieces.front().page->remark(
          "near missing pixels, errors after several kernels are only estimates");
  }

  /// Shows which outputs the steps leave missing in the picture that an uncertainty belongs to.
  Image blank_picture_filtered(const Band& band) {
    Image blank = Image::uninitialized(band.known.size(), {PixelType::f32});
    std::ranges::transform(std::span(band.known.view().row<std::uint8_t>(0), blank.size().area()),
                           blank.view().row<float>(0),
                           [](std::uint8_t known) { return known != 0 ? 0 : NAN; });
    const std::lock_guard lock(filter_.pipeline_mutex_);
    return pictures_({.plan = band.plan,
                      .region = band.region,
                      .needs = band.needs,
                      .pixels = {blank},
                      .stands_alone = true},
                     PixelType::f32);
  }

  void write(files::Piece piece) {
    if (!piece.result) return writer_->skip_page(*piece.page);
    if (piece.page) {
      const io::Page stored = writer_->add_page(std::move(*piece.page));
      if (report_.size.empty())
        std::tie(report_.size, report_.format) = std::pair(stored.size, stored.format);
      if (stored.numbered) report_.pages = ++pages_written_ / stored.planes;
      if (stored.meaning().role == Role::picture) report_.pictures = ++pictures_written_ / stored.planes;
    }
    writer_->write_rows(piece.result->view().region(piece.place));
  }

  FileFilter& filter_;
  fs::path output_;
  const io::FileFormat* named_;
  files::Effect effect_;
  files::Inputs inputs_;
  io::Reader& reader_;
  std::unique_ptr<files::BandSource> bands_;
  files::PageFilter pictures_;
  std::optional<io::Writer> writer_;
  std::int64_t pages_written_ = 0;
  std::int64_t pictures_written_ = 0;
  FileReport report_;
};

FileFilter::FileFilter(Pipeline pipeline, Options options)
    : pipeline_(std::move(pipeline)), steps_(pipeline_), options_(std::move(options)) {
  if (!options_.read.raw.empty()) io::check_raw(options_.read.raw);
  if (!options_.read.axes.empty()) io::AxisNames{options_.read.axes};
  // The writer counts, since only it knows the range that the file holds.
  pipeline_.count_clipped(false);
}

FileReport FileFilter::operator()(const fs::path& input, const fs::path& output, const Progress& progress) {
  return (*this)(input, {}, output, progress);
}

FileReport FileFilter::operator()(const fs::path& input, const FurtherInputs& further, const fs::path& output,
                                  const Progress& progress) {
  return Job(*this, input, further, output).run(progress);
}

}  // namespace glconv
