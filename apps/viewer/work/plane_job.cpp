#include "viewer/work/plane_job.hpp"

#include <algorithm>

#include "files/page_filter.hpp"
#include "io/axes.hpp"
#include "io/conversion.hpp"
#include "viewer/model/video_colors.hpp"

namespace glconv::viewer {
namespace {

files::Pages pages_of(std::span<const Slice> slices) {
  files::Pages pages(slices.size());
  std::ranges::transform(slices, pages.begin(), &Slice::page);
  return pages;
}

/// About how many copies of its input an iteration keeps, and any other step.
constexpr int copies_to_iterate = 12;
constexpr int copies_to_filter = 3;

void copy_converted(ImageView from, MutableView to) {
  from.type() == to.type() ? copy_pixels(from, to) : copy_pixels(io::with_type(from, to.type()), to);
}

}  // namespace

PlaneJob::PlaneJob(Pipeline& pipeline, const Subject& subject, FurtherFiles& further)
    : pipeline_(pipeline), subject_(subject), further_(further), inputs_{subject.original} {
  const auto files =
      subject.design.inputs.beside(subject.original->file(), pipeline, subject.original->options());
  for (const std::string& name : pipeline.inputs()) {
    if (name == "in") continue;
    if (!files.contains(name)) throw Error(fmt::format("the input '{}' needs a file", name));
    std::shared_ptr<Original>& opened = further[files.at(name).path];
    if (!opened) opened = std::make_shared<Original>(files.at(name).path, files.at(name).read);
    inputs_.push_back(opened);
  }
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const Image& image = *slices_.emplace_back(inputs_[i]->read(page_of(i, subject.page()))).image;
    layouts_.push_back({image.size(), image.format()});
  }

  const io::Page& page = *slices_.front().page;
  Pipeline given(Device("cpu"));
  const files::Settings settings =
      files::Settings::of(pages_of(slices_), given.pixel_size(subject.pixel_size));
  pipeline.pixel_size(settings.pixel_size).missing(settings.missing);
  pipeline.linear_light(subject.design.linear_light,
                        subject.design.linear_light ? page.metadata.white : std::nullopt);
  if (pipeline.spans_planes()) find_z_axis();
  for (std::size_t i = 0; i < inputs_.size() && !z_axis_; ++i)
    inputs_[i]->keep_only({page_of(i, subject.page())});
  pipeline.first_plane((z_axis_ ? subject.at_first_z().page() : subject.page()) / page.planes);
  has_parts_ = !z_axis_ && page.meaning().role == Role::picture &&
               page.format.channels == layouts_[0].format.channels &&
               (page.planes > 1 || files::has_lattices(page.meaning()) || !page.meaning().layers.empty());
  if (has_parts_) {
    const FileFilter::Options options;
    const io::Page planned = files::Effect(pipeline, options).plan_for(pages_of(slices_)).result;
    result_ = {planned.size, planned.format};
    if (subject.original->is_in_color(subject.place.series)) result_.format.channels = 3;
    lineage_ = {io::placement_of(planned), planned.metadata.gain == 1};
    return;
  }
  result_ = pipeline.output_layouts(layouts_).front();
  lineage_ = pipeline.lineage(layouts_);
  result_depth_ = std::exchange(result_.size.depth, 1);
  if (!z_axis_) return;
  const int z = subject.place.indices[*z_axis_];
  result_plane_ = z - ((layouts_[0].size.depth - result_depth_) >> 1);
  if (result_plane_ < 0 || result_plane_ >= result_depth_)
    throw Error(fmt::format("the result has only {} planes, and none at {}", result_depth_, z));
}

void PlaneJob::find_z_axis() {
  const std::vector<Axis>& axes = subject_.series().axes;
  const auto z = std::ranges::find(axes, Axis::Kind::z, &Axis::kind);
  if (z == axes.end()) io::fail_without_z({{}, layouts_[0].size, layouts_[0].format, {.axes = axes}});
  z_axis_ = z - axes.begin();
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    if (inputs_[i]->count_pages() == inputs_[0]->count_pages())
      layouts_[i].size.depth = static_cast<int>(z->length);
    // Any plane may turn out to have missing pixels.
    if (slices_[i].page->metadata.missing) layouts_[i].format = files::format_with_nan(*slices_[i].page);
  }
}

int PlaneJob::page_of(std::size_t input, int own_page) const {
  const Original& file = *inputs_[input];
  if (file.count_pages() == inputs_[0]->count_pages()) return own_page;
  std::size_t pictures = 0;
  for (const io::Series& series : *file.contents())
    pictures += series.role == Role::picture ? series.pages.size() : 0;
  if (pictures <= 1) return file.first_number();
  throw Error(
      fmt::format("'{}' has {} pictures, but a further input has one, or one for each of the {} pages",
                  file.file().string(), pictures, inputs_[0]->count_pages()));
}

void PlaneJob::run(MutableView result) {
  if (z_axis_) return run_region(Rect::all_of(result_.size).in_planes(result_plane_), result);
  if (subject_.original->is_in_color(subject_.place.series)) return run_in_color(result);
  if (has_parts_) return run_in_parts(result);
  std::vector<Source> sources;
  sources.reserve(slices_.size());
  for (const Slice& slice : slices_) sources.emplace_back(slice.image->view());
  pipeline_.run(sources, std::array{Target(result)});
}

Image PlaneJob::run_volume(PixelType type) {
  const Rect all = Rect::all_of(result_.size).in_planes(0, result_depth_);
  check_memory({all.size(), result_.format}, copies_to_iterate);
  Image volume = Image::uninitialized(all.size(), result_.format.with(type));
  run_region(all, volume);
  return volume;
}

void PlaneJob::run_region(Rect region, MutableView result) {
  std::vector<Image> blocks;
  std::vector<std::set<int>> used(inputs_.size());
  std::vector<int> indices = subject_.place.indices;
  for (const auto& [input, rect] : pipeline_.needs(region, layouts_)) {
    const Layout& layout = layouts_[input];
    check_memory({rect.size(), layout.format}, copies_to_filter);
    Image& block = blocks.emplace_back(Image::uninitialized(rect.size(), layout.format));
    for (int z = 0; z < rect.depth; ++z) {
      indices[*z_axis_] = rect.z + z;
      const int page = page_of(input, subject_.series().page_at(indices));
      const Slice slice = inputs_[input]->read(page);
      if (slice.image->size() != layout.size.plane() || slice.page->format != slices_[input].page->format)
        throw Error("the planes of the volume differ in their size or type");
      copy_converted(slice.image->view().region(rect.in_planes(0)), block.view().plane(z));
      // The next plane's result needs most of the same pages, unless it comes from this very run.
      region.depth == 1 ? void(used[input].insert(page)) : inputs_[input]->keep_only({});
    }
  }
  for (std::size_t i = 0; i < inputs_.size(); ++i) inputs_[i]->keep_only(used[i]);
  pipeline_.run_region(region, layouts_, std::vector<ImageView>(blocks.begin(), blocks.end()), {&result, 1});
}

void PlaneJob::run_in_color(MutableView result) {
  std::array<Image, 3> planes;
  Subject own = subject_;
  Size cell;
  for (Image& plane : planes) {
    ++own.place.series;
    PlaneJob job(pipeline_, own, further_);
    plane = Image::uninitialized(job.result().size, {PixelType::f32});
    job.on_progress(progress_);
    job.run(plane);
    cell = job.slices().front().page->meaning().subsampling;
  }
  if (result.type() == PixelType::f32) return to_rgb(planes, *slices_.front().page, cell, result);
  Image rgb = Image::uninitialized(result.size(), {PixelType::f32, 3});
  to_rgb(planes, *slices_.front().page, cell, rgb);
  copy_converted(rgb, result);
}

void PlaneJob::run_in_parts(MutableView result) {
  const FileFilter::Options options;
  const files::Pages pages = pages_of(slices_);
  files::Band band;
  band.plan = std::make_shared<files::PagePlan>(files::Effect(pipeline_, options).plan_for(pages));
  band.region = band.computed = Rect::all_of(result.size());
  band.needs = files::whole_of(pages);
  band.first_plane = subject_.page() / pages.front()->planes;
  band.stands_alone = true;
  band.unfiltered.pixels = slices_.front().image;
  for (const Slice& slice : slices_) band.pixels.push_back(*slice.image);
  copy_converted(files::PageFilter(pipeline_)(band, result.type(), progress_), result);
}

}  // namespace glconv::viewer
