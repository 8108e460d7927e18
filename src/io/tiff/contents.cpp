#include "io/tiff/contents.hpp"

#include <tiff.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "core/numbers.hpp"
#include "io/exif.hpp"
#include "io/tiff/imagej.hpp"
#include "io/tiff/ome.hpp"
#include "io/tiff/shaped.hpp"

namespace glconv::io::tiff {
namespace {

/// MetaMorph's. It has a value for each plane of the stack.
constexpr int stk_planes_tag = 33629;
constexpr int lsm_tag = 34412;
constexpr int ndpi_tag = 65420;

const auto tells_contents = [](int tag) {
  constexpr std::array<int, 18> tags = {TIFFTAG_SUBFILETYPE,
                                        TIFFTAG_OSUBFILETYPE,
                                        TIFFTAG_IMAGEWIDTH,
                                        TIFFTAG_IMAGELENGTH,
                                        TIFFTAG_BITSPERSAMPLE,
                                        TIFFTAG_COMPRESSION,
                                        TIFFTAG_IMAGEDESCRIPTION,
                                        TIFFTAG_SAMPLESPERPIXEL,
                                        TIFFTAG_PLANARCONFIG,
                                        TIFFTAG_PAGENAME,
                                        TIFFTAG_XRESOLUTION,
                                        TIFFTAG_YRESOLUTION,
                                        TIFFTAG_RESOLUTIONUNIT,
                                        TIFFTAG_SUBIFD,
                                        TIFFTAG_SAMPLEFORMAT,
                                        stk_planes_tag,
                                        lsm_tag,
                                        ndpi_tag};
  return std::ranges::count(tags, tag) != 0;
};

/// Empty if the directory has no such description.
std::string_view description_in(const Directory& directory, bool (*is_wanted)(std::string_view)) {
  for (const Entry& entry : directory.entries) {
    if (entry.tag == TIFFTAG_IMAGEDESCRIPTION && is_wanted(entry.text())) return entry.text();
  }
  return {};
}

Listed listed_as(const Directory& directory, std::uint64_t offset) {
  const auto length = [&](int tag) {
    return static_cast<int>(std::min<std::uint64_t>(directory.number(tag, 1), 1 << 24));
  };
  Listed listed{offset,
                {length(TIFFTAG_IMAGEWIDTH), length(TIFFTAG_IMAGELENGTH)},
                length(TIFFTAG_SAMPLESPERPIXEL) & INT16_MAX};
  const std::uint64_t kind = directory.number(TIFFTAG_SUBFILETYPE);
  if ((kind & FILETYPE_MASK) != 0) listed.meaning.role = Role::mask;
  if ((kind & FILETYPE_REDUCEDIMAGE) != 0 || directory.number(TIFFTAG_OSUBFILETYPE) == OFILETYPE_REDUCEDIMAGE)
    listed.meaning.role = Role::preview;
  if (const Entry* name = directory.find(TIFFTAG_PAGENAME)) listed.meaning.name = name->text();
  return listed;
}

class Survey {
 public:
  Survey(Input& input, Layout layout, Contents& contents)
      : input_(input), layout_(layout), contents_(contents) {}

  /// libtiff would take a chain that breaks off for one that ends.
  void list(std::uint64_t offset) {
    std::unordered_set<std::uint64_t> seen;
    while (offset != 0) {
      if (!seen.insert(offset).second) fail("bad TIFF data: its pages go round in a loop");
      const Directory directory = read_directory(input_, layout_, offset, tells_contents);
      if (seen.size() == 1) first_ = directory;
      Listed listed = listed_as(directory, offset);
      if (listed.meaning.role == Role::picture) check_below(directory, listed.size);
      find_slide_previews(directory, listed);
      if (listed.meaning.role == Role::picture) find_series(directory, listed);
      contents_.directories.push_back(std::move(listed));
      offset = directory.next;
    }
  }

  void apply_account(const std::filesystem::path& file) {
    if (contents_.directories.empty()) return;
    if (const std::string_view text = description_in(first_, ome::is_description); !text.empty())
      return apply_ome(text, file);
    if (const std::string_view text = description_in(first_, imagej::is_description); !text.empty())
      return apply_imagej(text);
    if (const Entry* planes = first_.find(stk_planes_tag)) return apply_stk(*planes);
    if (const Entry* info = first_.find(lsm_tag)) return apply_lsm(info->values);
  }

 private:
  /// Directories below a page are its pyramid, or else images that no page number reaches.
  void check_below(const Directory& directory, Size size) {
    const Entry* below = directory.find(TIFFTAG_SUBIFD);
    for (std::size_t i = 0; below != nullptr && i < below->count(); ++i) {
      if (below->number(i) == 0) continue;
      const Listed image = listed_as(read_directory(input_, layout_, below->number(i), tells_contents), 0);
      if (image.meaning.role != Role::preview && image.size.area() >= size.area())
        fail("it has full-size images below its pages, as camera raw files do; save them as pages");
      contents_.has_pyramid = true;
    }
  }

  /// Slide scanners do not mark their pyramids.
  void find_slide_previews(const Directory& directory, Listed& listed) {
    const bool is_slide =
        first_.find(ndpi_tag) != nullptr || !description_in(first_, is_slide_description).empty();
    if (!is_slide || contents_.directories.empty() ||
        listed.size.area() >= contents_.directories[0].size.area())
      return;
    listed.meaning.role = Role::preview;
    const auto is_label = [](std::string_view text) {
      return text.find("\nlabel") != text.npos || text.find("\nmacro") != text.npos ||
             text.find(">Label<") != text.npos;
    };
    contents_.has_label |= first_.find(ndpi_tag) != nullptr || !description_in(directory, is_label).empty();
  }

  void find_series(const Directory& directory, Listed& listed) {
    const std::string_view text = description_in(directory, shaped::is_description);
    const auto record =
        text.empty() ? std::nullopt : shaped::series_of(text, listed.size.area() * listed.samples);
    const bool goes_on = !record && listed.size == last_.size && listed.samples == last_.samples &&
                         listed.meaning.name.empty() &&
                         (pages_left_ > 0 || (last_.meaning.axes.empty() && last_.meaning.name.empty()));
    if (goes_on) {
      listed.meaning = last_.meaning;
      listed.plane = last_.plane + 1;
    } else {
      listed.meaning.series = series_++;
      pages_left_ = record ? record->pages : 0;
    }
    if (record) {
      listed.meaning.axes = record->axes;
      if (!record->sideways_axes.empty()) contents_.sideways_axes = record->sideways_axes;
      if (!record->name.empty()) listed.meaning.name = record->name;
      const bool alone = contents_.directories.empty() && directory.next == 0;
      if (record->truncated || alone) find_unlisted(directory, listed, record->pages, record->truncated);
    }
    listed.meaning.axes = placed(listed.meaning.axes, listed.plane);
    pages_left_ -= listed.images;
    last_ = listed;
  }

  /// Unless it is `certain` that there are more, the description may have come with a page that another
  /// program took out of its stack.
  void find_unlisted(const Directory& directory, Listed& listed, std::int64_t images, bool certain) {
    if (images <= 1) return;
    const auto is_start = [](int tag) { return tag == TIFFTAG_STRIPOFFSETS; };
    const std::uint64_t start =
        read_directory(input_, layout_, listed.offset, is_start).number(TIFFTAG_STRIPOFFSETS);
    if (start == 0 || directory.number(TIFFTAG_COMPRESSION, COMPRESSION_NONE) != COMPRESSION_NONE) {
      if (certain)
        fail(
            "it lists one of its {} planes, and the others are compressed or tiled; save it as a stack of "
            "pages",
            images);
      return;
    }
    const int planes =
        directory.number(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? std::max(listed.samples, 1) : 1;
    const std::uint64_t row_bits =
        (directory.number(TIFFTAG_BITSPERSAMPLE, 1) & 0xFF) * listed.size.width * (listed.samples / planes);
    const std::uint64_t bytes = ceil_div<std::uint64_t>(row_bits, 8) * listed.size.height * planes;
    const std::uint64_t room = input_.size() - std::min(input_.size(), start);
    // A small page may be followed by tags that are larger than itself.
    const std::uint64_t before_tags = listed.offset > start ? listed.offset - start : room;
    if (bytes == 0 || (!certain && before_tags / 2 < bytes)) return;
    if (room / images < bytes) fail_truncated();
    listed.images = images;
    listed.image_bytes = bytes;
  }

  std::int64_t count_pictures() const {
    std::int64_t count = 0;
    for (const Listed& listed : contents_.directories)
      count += listed.meaning.role == Role::picture ? listed.images : 0;
    return count;
  }

  void make_one_series(const Meaning& meaning) {
    std::int64_t plane = 0;
    for (Listed& listed : contents_.directories) {
      if (listed.meaning.role != Role::picture) continue;
      listed.meaning = meaning;
      listed.meaning.axes = placed(meaning.axes, listed.plane = plane++);
    }
  }

  void apply_ome(std::string_view text, const std::filesystem::path& file) {
    contents_.measures = true;
    std::vector<Listed>& directories = contents_.directories;
    const ome::Description description(text, file, std::ssize(directories), directories[0].samples);
    for (Listed& listed : directories) listed.meaning.series += static_cast<int>(description.series.size());
    for (int number = 0; number < std::ssize(description.series); ++number) {
      for (const auto& [directory, position] : description.series[number].planes) {
        directories[directory].meaning = ome::meaning_of(description.series[number], position);
        directories[directory].meaning.series = number;
      }
    }
  }

  /// Beyond 4 GB, ImageJ writes one directory.
  void apply_imagej(std::string_view text) {
    contents_.measures = true;
    if (contents_.directories.size() == 1)
      find_unlisted(first_, contents_.directories[0], imagej::count_images(text), false);
    const bool is_unsigned = first_.number(TIFFTAG_BITSPERSAMPLE) <= 16 &&
                             first_.number(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT) == SAMPLEFORMAT_UINT;
    Meaning meaning = imagej::meaning_of(text, is_unsigned, count_pictures());
    imagej::calibrate_rows(text, resolution_of(first_).value_or(Metadata::Resolution()), meaning.calibration);
    make_one_series(meaning);
  }

  void apply_stk(const Entry& planes) {
    if (contents_.directories.size() != 1 || planes.count() < 2) return;
    const auto count = static_cast<std::int64_t>(planes.count());
    find_unlisted(first_, contents_.directories[0], count, true);
    // Each plane has its distance from the next, as a fraction, and then its times.
    make_one_series(
        {.axes = {{planes.real() != 0 ? Axis::Kind::z : Axis::Kind::time, count, 0, planes.real()}}});
  }

  void apply_lsm(std::string_view info) {
    if (input_.size() > UINT32_MAX)
      fail("LSM files beyond 4 GB are not supported, since their offsets wrap round");
    constexpr std::size_t needed = 64;
    if (info.size() < needed) return;
    const auto length = [&](std::size_t at) {
      return std::max<std::int64_t>(to_unsigned(info.substr(at, 3), layout_.order), 1);
    };
    const auto microns = [&](std::size_t at) {
      return 1e6 * std::bit_cast<double>(to_unsigned(info.substr(at, 8), layout_.order));
    };
    const std::int64_t slices = length(16);
    const std::int64_t frames = length(24);
    if (count_pictures() % (slices * frames) != 0) return;
    Meaning meaning{
        .axes = {{Axis::Kind::z, slices, 0, microns(56), "µm"},
                 {Axis::Kind::time, frames},
                 {Axis::Kind::other, count_pictures() / (slices * frames)}},
        .calibration = {.pixel_width = microns(40), .pixel_height = microns(48), .pixel_unit = "µm"}};
    std::erase_if(meaning.axes, [](const Axis& axis) { return axis.length <= 1; });
    make_one_series(meaning);
  }

  Input& input_;
  Layout layout_;
  Contents& contents_;
  Directory first_;
  /// The latest picture, and how many more its series is said to have.
  Listed last_;
  std::int64_t pages_left_ = 0;
  int series_ = 0;
};

}  // namespace

Contents::Contents(Input& input, const Header& header, const std::filesystem::path& file) {
  if (input.read_up_to(8, 3) == "CR\2") fail("it is a camera raw file; export it as TIFF first");
  Survey survey(input, header.layout, *this);
  survey.list(header.first_directory);
  survey.apply_account(file);
}

bool is_slide_description(std::string_view text) {
  const auto has = [&](std::string_view mark) { return text.find(mark) != text.npos; };
  return text.starts_with("Aperio") || has("<PerkinElmer-QPI") || has("leica-microsystems.com/scn") ||
         has("\"DPUfsImport\"");
}

}  // namespace glconv::io::tiff
