#include "core/kernels/lengths.hpp"
#include "core/kernels/limits.hpp"
#include "core/kernels/measured.hpp"
#include "core/kernels/weights.hpp"
#include "core/text.hpp"
#include "glconv/kernel_files.hpp"
#include "glconv/kernels.hpp"
#include "io/formats.hpp"
#include "io/orientation.hpp"
#include "io/reader.hpp"

namespace glconv {
namespace {

namespace fs = std::filesystem;

/// A grey image's values. Editors often save grey as RGB, or with an alpha channel that is all opaque.
void append_grey(ImageView image, std::vector<double>& weights) {
  const Size size = image.size();
  const int colors = image.format().color_channels();
  const double opaque = is_integer(image.type()) ? highest_value(image.type()) : 1;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      weights.push_back(image.at(x, y));
      for (int channel = 1; channel < colors; ++channel) {
        if (image.at(x, y, channel) != weights.back())
          fail("its {} channels differ, and a kernel has one", colors);
      }
      if (image.format().alpha && image.at(x, y, colors) != opaque) {
        fail("it is partly transparent, and a kernel has no alpha");
      }
    }
  }
}

/// A NumPy array of three axes, which is read as rows, columns and channels.
Kernel volume_of(ImageView array) {
  const Size size = kernels::checked_size(array.channels(), array.width(), array.height());
  std::vector<double> weights;
  for (int z = 0; z < size.depth; ++z) {
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) weights.push_back(array.at(y, z, x));
    }
  }
  return {size, std::move(weights)};
}

/// Whether the user meant a file, so that a missing one is reported as such and not as an unknown generator.
bool names_file(std::string_view argument) {
  if (kernels::find_generator(argument) != nullptr) return false;
  std::error_code ignored;
  if (io::is_pipe(argument) || fs::exists(argument, ignored)) return true;
  return !kernels::is_literal(argument) && has_any(argument.substr(0, argument.find_first_of(":=")), "./");
}

Kernel read_text(io::Input& input) {
  constexpr std::size_t most_bytes = std::size_t{64} << 20;
  if (input.available(most_bytes, 1) != 0)
    fail("it is longer than the limit of 64 MiB for text; save it as .npy");
  return parse_kernel_text(input.all());
}

struct KernelFile {
  Kernel weights;
  PixelSize pixel_size = {};
};

/// The distance between planes, if they are those of one volume.
Length plane_spacing(const Meaning& meaning) {
  std::vector<Axis> axes = meaning.axes;
  std::erase_if(axes, [](const Axis& axis) { return axis.length == 1; });
  for (const Axis& axis : axes) {
    if (axis.kind == Axis::Kind::channel || axis.kind == Axis::Kind::time) {
      fail("its planes are {}, but those of a kernel lie along z; save one volume, with the axes ZYX",
           axis.kind == Axis::Kind::time ? "times" : "channels");
    }
  }
  if (axes.size() > 1) fail("it has {} dimensions, and a kernel has three at most", axes.size() + 2);
  return axes.empty() ? Length() : Length{std::abs(axes[0].spacing), axes[0].unit};
}

Image pixels_of(io::Decoder& decoder, const io::Page& page, int planes) {
  Image image = Image::uninitialized(kernels::checked_size(page.size.width, page.size.height, planes).plane(),
                                     page.format);
  decoder.read_rows(0, image);
  return Image(io::upright(image, page.orientation));
}

KernelFile read_pictures(const io::FileFormat& format, io::Input& input) {
  const std::unique_ptr<io::Decoder> decoder = format.open(input);
  // An array of three axes is a volume here whatever its lengths, which volume_of() sees to.
  decoder->want({.volumes = &format != &io::npy_format()});
  std::optional<io::Page> first = decoder->next_page();
  if (!first || (format.holds.video && first->count != 1))
    fail("it is a video, and a kernel is one image or one volume");
  if (&format == &io::npy_format() && first->rank == 3 && first->count == 1)
    return {volume_of(pixels_of(*decoder, *first, 1))};
  const Length spacing = plane_spacing(first->meaning());
  std::vector<double> weights;
  Size size{0, 0, 0};
  for (std::optional<io::Page> page = first; page; page = decoder->next_page()) {
    if (page->size != first->size || page->meaning().series != first->meaning().series)
      fail("it holds several images, and a kernel is one image or one volume");
    const Image plane = pixels_of(*decoder, *page, size.depth + 1);
    append_grey(plane, weights);
    size = {plane.width(), plane.height(), size.depth + 1};
  }
  io::calibrate_by_resolution(first->metadata);
  const Calibration& scale = first->meaning().calibration;
  PixelSize pixel_size{
      {scale.pixel_width, scale.pixel_unit}, {scale.pixel_height, scale.pixel_unit}, spacing};
  // EXIF's orientations from 5 on exchange rows and columns.
  if (first->orientation >= 5) std::swap(pixel_size.x, pixel_size.y);
  return {{size, std::move(weights)}, pixel_size};
}

Argument argument_for(const KernelFile& file, std::string_view settings, KernelUse use) {
  const PixelSize& stated = file.pixel_size;
  if (settings == "pixel=file") {
    const bool lacks_z = file.weights.depth() > 1 && !kernels::is_physical(stated.z);
    if (!kernels::is_physical(stated.x) || !kernels::is_physical(stated.y) || lacks_z)
      fail("it does not state its pixel size{}; give it, as in :pixel=0.1um", lacks_z ? " along z" : "");
    return kernels::measured(file.weights, stated);
  }
  if (settings == "pixel=image") return file.weights;
  if (!settings.empty()) return fmt::format("{}:{}", kernels::to_literal(file.weights), settings);
  if (use == KernelUse::filter || (kernels::is_placeholder(stated.x) && kernels::is_placeholder(stated.z)))
    return file.weights;
  return kernels::measured_as_stated(file.weights, stated);
}

}  // namespace

Argument load_kernel_argument(std::string_view argument, KernelUse use) {
  const kernels::MeasuredText parts = kernels::split_measured(argument);
  Argument loaded =
      !names_file(parts.weights) ? std::string(argument) : io::naming("read the kernel", parts.weights, [&] {
        io::Input input(parts.weights);
        const io::FileFormat* format = io::recognize(input);
        return argument_for(format != nullptr ? read_pictures(*format, input) : KernelFile{read_text(input)},
                            parts.settings, use);
      });
  const auto* text = std::get_if<std::string>(&loaded.value());
  if (text == nullptr) return loaded;
  if (!needs_pixel_size(*text)) return parse_kernel(*text);
  // Only for its errors, which should not wait for an image.
  kernels::stand_in_for(*text);
  return loaded;
}

Kernel load_kernel(std::string_view argument, const PixelSize& pixel_size, KernelUse use) {
  const Argument loaded = load_kernel_argument(argument, use);
  const auto* text = std::get_if<std::string>(&loaded.value());
  return text != nullptr ? parse_kernel(*text, pixel_size) : std::get<Kernel>(loaded.value());
}

Kernel load_kernel(std::string_view argument) { return load_kernel(argument, {}); }

}  // namespace glconv
