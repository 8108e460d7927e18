#include "glconv/file_filter.hpp"

#include <future>

#include "files/bands.hpp"
#include "files/page_filter.hpp"
#include "files/uncertainty.hpp"
#include "io/formats.hpp"
#include "io/writer.hpp"

namespace glconv {

namespace fs = std::filesystem;
using files::Band;
using files::Treatment;

/// One file. While a band is filtered, the next is read and the one before is written.
class FileFilter::Job {
 public:
  Job(FileFilter& filter, const fs::path& input, fs::path output)
      : filter_(filter),
        output_(std::move(output)),
        named_(io::named_format(output_, filter.options_.write)),
        effect_(filter.steps_),
        reader_(input, filter.options_.read),
        bands_(reader_, effect_, filter.options_.band_bytes),
        pictures_(filter.pipeline_) {
    const bool same_format = named_ == nullptr || named_ == &reader_.format();
    reader_.want({.masks = same_format,
                  .indices = same_format && effect_.keeps_values() && !filter.options_.write.type});
  }

  FileReport run(const Progress& progress) {
    std::future<std::optional<Band>> reading;
    std::future<void> writing;
    for (std::optional<Band> band = bands_.next(); band; band = reading.get()) {
      const io::Page& page = *band->page;
      if (!writer_) open_writer(page);
      // Nothing is left to overlap with the last band.
      const auto policy =
          band->ends_page() && ++pages_done_ == page.count ? std::launch::deferred : std::launch::async;
      reading = std::async(policy, [this] { return bands_.next(); });
      std::optional<io::Page> started;
      if (band->starts_page()) row_type_ = writer_->row_type(started.emplace(effect_.result_of(page)));
      Image result = compute(*band);
      if (writing.valid()) writing.get();
      const Rect kept{0, band->kept_from, result.width(), band->rows};
      writing =
          std::async(policy, [this, started = std::move(started), kept, rows = std::move(result)]() mutable {
            write(std::move(started), rows, kept);
          });
      const double part =
          band->ends_page() ? 0 : 1.0 * (band->output_first + band->rows) / band->output_size.height;
      if (progress) progress((pages_done_ + part) / page.planes, page.count / page.planes);
    }
    writing.get();
    if (report_.size.empty())
      fail(
          "nothing is left to write: the chosen page is a preview, or an uncertainty that these steps cannot "
          "carry");
    report_.notes = writer_->finish();
    report_.run = {pictures_.steps(), writer_->clipped()};
    return report_;
  }

 private:
  /// With no format named, what PNG and .npy could not hold stays in the format that it came in.
  void open_writer(const io::Page& first) {
    WriteOptions options = filter_.options_.write;
    const io::FileFormat& input = reader_.format();
    if (named_ == nullptr && input.holds.pages && (first.count != 1 || !input.holds.only_pictures))
      options.format = input.extensions.front();
    writer_.emplace(output_, std::move(options));
  }

  /// Empty for a page that is left out.
  Image compute(const Band& band) {
    const io::Page& page = *band.page;
    const Treatment treatment = effect_.treatment_of(page);
    if (treatment == Treatment::leave_out) return {};
    if (treatment == Treatment::filter) {
      const std::lock_guard lock(filter_.pipeline_mutex_);
      return pictures_(page, *band.pixels, row_type_);
    }
    Image result = Image::uninitialized(band.output_size, page.format.with(row_type_));
    if (treatment == Treatment::copy) {
      files::copy_centred(*band.pixels, result);
      return result;
    }
    for (const files::Part& part : files::parts_of(page.meaning(), *band.pixels, result))
      files::propagate(effect_.linear_steps(), page.meaning().uncertainty, part.input, part.output);
    return result;
  }

  void write(std::optional<io::Page> started, ImageView result, Rect kept) {
    if (result.size().empty()) return writer_->skip_page(*started);
    if (started) {
      const io::Page stored = writer_->add_page(std::move(*started));
      if (report_.size.empty())
        std::tie(report_.size, report_.format) = std::pair(stored.size, stored.format);
      if (stored.numbered) report_.pages = ++pages_written_ / stored.planes;
    }
    writer_->write_rows(result.region(kept));
  }

  FileFilter& filter_;
  fs::path output_;
  const io::FileFormat* named_;
  files::Effect effect_;
  io::Reader reader_;
  files::BandReader bands_;
  files::PageFilter pictures_;
  std::optional<io::Writer> writer_;
  PixelType row_type_ = PixelType::f32;
  std::int64_t pages_done_ = 0;
  std::int64_t pages_written_ = 0;
  FileReport report_;
};

FileFilter::FileFilter(Pipeline pipeline, Options options)
    : pipeline_(std::move(pipeline)), steps_(pipeline_), options_(std::move(options)) {
  if (!options_.read.raw.empty()) io::check_raw(options_.read.raw);
  // The writer counts, since it sees no band's spoiled rows.
  pipeline_.count_clipped(false);
}

FileReport FileFilter::operator()(const fs::path& input, const fs::path& output, const Progress& progress) {
  return Job(*this, input, output).run(progress);
}

}  // namespace glconv
