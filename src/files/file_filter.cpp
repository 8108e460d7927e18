#include "glconv/file_filter.hpp"

#include <future>

#include "files/bands.hpp"
#include "files/page_filter.hpp"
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
        effect_(filter.steps_),
        inputs_(input, filter.options_.read, filter.steps_.inputs(), further),
        reader_(inputs_.first_reader()),
        bands_(inputs_, filter.steps_, effect_, filter.options_.band_bytes),
        pictures_(filter.pipeline_) {
    for (const auto& [name, file] : further) {
      if (io::replaces(output_, file.path))
        fail<InvalidArgument>("the result would replace {}, which is the input '{}'", file.path.string(),
                              name);
    }
    const bool same_format = named_ == nullptr || named_ == &reader_.format();
    reader_.want({.masks = same_format,
                  .indices = same_format && effect_.keeps_values() && !filter.options_.write.type});
  }

  FileReport run(const Progress& progress) {
    std::future<std::optional<Band>> reading;
    std::future<void> writing;
    for (std::optional<Band> band = bands_.next(); band; band = reading.get()) {
      const io::Page& page = band->plan->page();
      if (!writer_) open_writer(page);
      // Nothing is left to overlap with the last band.
      const auto policy =
          band->ends_page() && ++pages_done_ == page.count ? std::launch::deferred : std::launch::async;
      reading = std::async(policy, [this] { return bands_.next(); });
      std::optional<io::Page> started;
      if (band->starts_page()) row_type_ = writer_->row_type(started.emplace(band->plan->result));
      Image result = compute(*band);
      if (writing.valid()) writing.get();
      const Rect kept{0, band->region.y - band->computed.y, band->region.width, band->region.height};
      writing =
          std::async(policy, [this, started = std::move(started), kept, rows = std::move(result)]() mutable {
            write(std::move(started), rows, kept);
          });
      const double part = band->ends_page()
                              ? 0
                              : 1.0 * (band->region.y + band->region.height) / band->plan->result.size.height;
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
    const files::PagePlan& plan = *band.plan;
    const io::Page& page = plan.page();
    if (plan.treatment == Treatment::leave_out) return {};
    if (plan.treatment == Treatment::filter) {
      const std::lock_guard lock(filter_.pipeline_mutex_);
      return pictures_(band, row_type_);
    }
    Image result = Image::uninitialized(plan.result.size, page.format.with(row_type_));
    if (plan.treatment == Treatment::copy) {
      files::copy_nearest(band.rows.front(), {.count = page.format.channels}, plan.placement(), 0, result);
      return result;
    }
    for (const files::Part& part : files::parts_of(page)) {
      files::propagate(effect_.linear_steps(), page.meaning().uncertainty,
                       part.of_input(plan.pages, 0, band.pixels().front()),
                       part.of_result(page.meaning(), result));
    }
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
  files::Inputs inputs_;
  io::Reader& reader_;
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

void FileFilter::measure(const fs::path& input, const FurtherInputs& further,
                         const std::function<void(const Measurement&)>& take) {
  files::Inputs inputs(input, options_.read, steps_.inputs(), further);
  files::PageFilter pictures(pipeline_);
  const bool is_chosen = options_.read.page || !options_.read.name.empty();
  for (files::Pages pages = inputs.next(); !pages.empty(); pages = inputs.next()) {
    if (pages.front()->meaning().role != Role::picture && !is_chosen) continue;
    const std::vector<Need> needs = files::whole_of(pages);
    const std::vector<files::Rows> rows = inputs.take(needs);
    std::vector<std::string> notes = files::notes_on_values(*pages.front());
    std::ranges::move(files::notes_on_further_inputs(pages), std::back_inserter(notes));
    for (const files::Part& part : files::parts_of(*pages.front())) {
      std::unique_lock lock(pipeline_mutex_);
      std::vector<Image> values = pictures.measure(pages, part, files::views_of(rows, needs));
      lock.unlock();
      take({inputs.first_reader().page_number(), std::move(values), pictures.steps(), notes});
    }
  }
}

}  // namespace glconv
