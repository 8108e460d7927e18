#include <algorithm>
#include <array>

#include "files/page_filter.hpp"
#include "files/volume_inputs.hpp"

namespace glconv {
namespace {

std::vector<std::string> notes_on(const files::Pages& pages) {
  std::vector<std::string> notes = files::notes_on_values(*pages.front());
  std::ranges::move(files::notes_on_further_inputs(pages), std::back_inserter(notes));
  return notes;
}

}  // namespace

void FileFilter::measure(const std::filesystem::path& input, const FurtherInputs& further,
                         const std::function<void(const Measurement&)>& take) {
  files::Inputs inputs(input, options_.read, steps_, further);
  files::PageFilter pictures(pipeline_, options_.before_frame);
  // Each plane of a volume has statistics of its own. `numbers` are their pages.
  const auto measure_planes = [&](const files::Pages& pages, std::span<const ImageView> pixels,
                                  std::span<const int> numbers) {
    for (const files::Part& part : files::parts_of(*pages.front())) {
      std::unique_lock lock(pipeline_mutex_);
      const std::vector<Image> values =
          pictures.measure(pages, files::Settings::of(pages, steps_), part, pixels, numbers.front());
      lock.unlock();
      const int depth = std::ranges::max(values, {}, &Image::depth).depth();
      for (int z = 0; z < depth; ++z) {
        const int count = static_cast<int>(numbers.size());
        Measurement one{numbers[std::clamp(z + (count - depth) / 2, 0, count - 1)],
                        {},
                        pictures.steps(),
                        notes_on(pages)};
        for (const Image& value : values) {
          if (value.depth() != 1 && value.depth() != depth)
            fail<InvalidArgument>("the statistics are of volumes of different depths");
          one.values.emplace_back(value.view().plane(value.depth() == 1 ? 0 : z));
        }
        take(one);
      }
    }
  };
  if (steps_.spans_planes()) {
    files::VolumeInputs volumes(inputs, input);
    for (int volume = 0; volume < std::ssize(volumes.volumes()); volumes.close(volume++)) {
      const files::Pages pages = volumes.pages_at(volume, 0);
      if (pages.front()->meaning().role != Role::picture) continue;
      std::vector<int> numbers;
      for (const int plane : volumes.volumes()[volume].planes)
        numbers.push_back(*volumes.planes()[plane].page);
      std::vector<std::shared_ptr<const void>> owners;
      measure_planes(pages, volumes.take(volume, files::whole_of(pages), owners), numbers);
    }
    return volumes.finish();
  }
  const bool is_chosen = options_.read.page || !options_.read.name.empty();
  for (files::Pages pages = inputs.next(); !pages.empty(); pages = inputs.next()) {
    if (pages.front()->meaning().role != Role::picture && !is_chosen) continue;
    const std::vector<Need> needs = files::whole_of(pages);
    const std::vector<files::Rows> rows = inputs.take(needs);
    measure_planes(pages, files::views_of(rows, needs), std::array{inputs.first_reader().page_number()});
  }
}

}  // namespace glconv
