#include "io/writer.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/values.hpp"
#include "io/axes.hpp"
#include "io/formats.hpp"
#include "io/upkeep.hpp"

namespace glconv {
namespace io {
namespace {

const FileFormat& exact_format(Format format, std::int64_t pages) {
  const bool fits_png = pages == 1 && unsigned_type(format.type) == format.type &&
                        (format.color_channels() == 1 || format.color_channels() == 3);
  return fits_png ? png_format() : npy_format();
}

/// Keeps the first of each, since every page of a stack says the same, or the start of the same list.
void drop_repeats(Notes& notes) {
  for (auto note = notes.begin(); note != notes.end(); ++note) {
    const auto is_said = [&](const std::string& later) {
      return later == *note || note->starts_with(later + ", ");
    };
    notes.erase(std::remove_if(note + 1, notes.end(), is_said), notes.end());
  }
}

void refuse_losses(Notes losses) {
  drop_repeats(losses);
  if (!losses.empty())
    fail("it is the input, and replacing it would lose {}; write to another file", fmt::join(losses, "; "));
}

}  // namespace

Writer::Writer(std::filesystem::path path, WriteOptions options)
    : path_(std::move(path)), options_(std::move(options)), named_(named_format(path_, options_)) {
  if (options_.quality < 1 || options_.quality > 100) {
    fail<InvalidArgument>("the quality goes from 1 to 100, and cannot be {}", options_.quality);
  }
}

PixelType Writer::row_type(const Page& page) const {
  const PixelType stored = stored_type(page, named_, options_);
  if (stored == page.format.type || !is_integer(stored)) return stored;
  const PixelType source = arithmetic_type(page.source_type.value_or(page.format.type));
  return source == PixelType::f64 ? source : arithmetic_type(stored);
}

void Writer::open(const Page& first) {
  format_ = named_ != nullptr
                ? named_
                : &exact_format(first.format.with(stored_type(first, nullptr, options_)), first.count);
  output_.emplace(path_, format_->patches);
  encoder_ = format_->create(sink());
}

void Writer::check_room(const Page& page) const {
  if (page.size.empty()) fail("the image is empty");
  if (page.planes > 1 && !format_->holds.video)
    fail("{} cannot hold planar video; write .y4m or .raw", format_->title);
  if (page.count != 1 && (!format_->holds.pages || (page.count == 0 && format_->holds.one_array))) {
    fail("{} holds one image, and there are {} pages; write .tif, or choose one page", format_->title,
         page.count == 0 ? "many" : std::to_string(page.count));
  }
}

void Writer::prepare(const Page& first) {
  naming("write", path_, [&] {
    open(first);
    if (first.meaning().role == Role::picture) check_room(first);
  });
}

void Writer::take_reports(const Metadata& metadata) {
  if (!replaces_source_) replaces_source_ = replaces(path_, metadata.source);
  notes_.insert(notes_.end(), metadata.remarks.begin(), metadata.remarks.end());
  losses_.insert(losses_.end(), metadata.losses.begin(), metadata.losses.end());
}

void Writer::check_losses() {
  drop_repeats(notes_);
  drop_repeats(losses_);
  if (replaces_source_.value_or(false)) refuse_losses(losses_);
}

Page Writer::add_page(Page page) {
  naming("write", path_, [&] {
    if (!encoder_) open(page);
    check_room(page);
    marker_.write_mask(Marks::Mask::inside, *encoder_);
    framing_ = Framing::plan(page, *format_);
    const bool had_alpha = page.format.alpha;
    conversion_ = Conversion::plan(page, *format_, options_, notes_);
    if (had_alpha && !page.format.alpha) losses_.emplace_back("its alpha");
    marker_.start(page, *format_, conversion_);
    fit_metadata(page, *format_, sink());
    if (!sidecars_) sidecars_.emplace(path_, page, *format_, sink());
    take_reports(page.metadata);
    encoder_->add_page(page);
    check_losses();
  });
  return page;
}

void Writer::skip_page(const Page& page) {
  naming("write", path_, [&] {
    if (!encoder_) open(page);
    take_reports(page.metadata);
    encoder_->skip_page(page);
    check_losses();
  });
}

void Writer::encode(ImageView rows) {
  if (has_gaps(rows)) return encode(Image(rows));
  Conversion::Result converted;
  if (marker_.inspect(rows, conversion_, *encoder_) || rows.type() != conversion_.output.type ||
      conversion_.changes_values()) {
    converted = conversion_.apply(rows);
    clipped_ += converted.clipped;
    rows = converted.image;
  }
  marker_.note_stored(rows);
  encoder_->write_rows(rows);
}

void Writer::write_rows(ImageView rows) {
  // Converting and compressing take memory in proportion.
  const int step = static_cast<int>(std::max<std::size_t>((std::size_t{16} << 20) / rows.row_bytes(), 1));
  naming("write", path_, [&] {
    for (int y = 0; y < rows.height(); y += step) {
      framing_.pass(rows.region({0, y, rows.width(), std::min(step, rows.height() - y)}),
                    [this](ImageView framed) { encode(framed); });
    }
  });
}

Notes Writer::finish() {
  naming("write", path_, [&] {
    marker_.write_mask(Marks::Mask::inside, *encoder_);
    encoder_->finish();
    check_losses();
    output_->commit();
  });
  if (sidecars_) sidecars_->commit([&](Encoder& mask) { marker_.write_mask(Marks::Mask::beside, mask); });
  if (std::string note = marker_.note(); !note.empty()) notes_.push_back(std::move(note));
  if (clipped_ != 0) {
    notes_.push_back(fmt::format(
        "{} {} clipped to the range of {}; a float file such as .npy, or a scale and an offset, can keep {}",
        clipped_, clipped_ == 1 ? "value" : "values",
        conversion_.highest ? fmt::format("0-{}", *conversion_.highest) : to_string(conversion_.output.type),
        clipped_ == 1 ? "it" : "them"));
  }
  drop_repeats(notes_);
  return notes_;
}

}  // namespace io

void check_replacement(const std::filesystem::path& path, const Metadata& metadata) {
  if (io::replaces(path, metadata.source))
    io::naming("write", path, [&] { io::refuse_losses(metadata.losses); });
}

std::vector<std::string> write_image(const std::filesystem::path& path, ImageView image,
                                     const WriteOptions& options, const Metadata& metadata) {
  io::Writer writer(path, options);
  if (image.depth() < 1) fail<InvalidArgument>("cannot write '{}': the volume has no planes", path.string());
  io::Page page{image.size(), image.format(), metadata};
  // The caller may have made anything of the image that the metadata came with.
  page.meaning().role = Role::picture;
  if (metadata.missing) page.source_type = metadata.missing->type;
  std::vector<Layer>& layers = page.meaning().layers;
  if (!layers.empty() && layers.back().first + layers.back().count != image.channels()) layers.clear();
  if (image.depth() <= 1 && metadata.described.depth == 1) {
    writer.add_page(std::move(page));
    writer.write_rows(image);
    return writer.finish();
  }
  const std::size_t axis = io::begin_volume(page);
  for (int z = 0; z < image.depth(); ++z) {
    io::Page plane = page;
    io::restack(plane, axis, z, image.depth());
    writer.add_page(std::move(plane));
    writer.write_rows(image.plane(z));
  }
  return writer.finish();
}

}  // namespace glconv
