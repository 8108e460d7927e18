#include "core/kernels/limits.hpp"
#include "core/kernels/weights.hpp"
#include "core/text.hpp"
#include "glconv/kernels.hpp"
#include "io/formats.hpp"
#include "io/orientation.hpp"

namespace glconv {
namespace {

namespace fs = std::filesystem;

/// A grey image's values. Editors often save grey as RGB, or with an alpha channel that is all opaque.
Kernel kernel_of(ImageView image) {
  const Size size = image.size();
  const int colors = image.format().color_channels();
  const double opaque = is_integer(image.type()) ? highest_value(image.type()) : 1;
  std::vector<double> weights;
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

Kernel read_picture(io::Decoder& decoder) {
  const auto page = decoder.next_page();
  if (!page || page->count != 1) fail("it is a stack or a video, and a kernel is one image");
  Image image =
      Image::uninitialized(kernels::checked_size(page->size.width, page->size.height), page->format);
  decoder.read_rows(0, image);
  return kernel_of(io::upright(image, page->orientation));
}

}  // namespace

Kernel load_kernel(std::string_view argument) {
  if (!names_file(argument)) return parse_kernel(argument);
  return io::naming("read the kernel", argument, [&] {
    io::Input input(argument);
    const io::FileFormat* format = io::recognize(input);
    return format != nullptr ? read_picture(*format->open(input)) : read_text(input);
  });
}

}  // namespace glconv
