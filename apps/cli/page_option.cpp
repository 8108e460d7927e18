#include "cli/page_option.hpp"

#include "cli/output.hpp"
#include "glconv/kernels.hpp"

namespace glconv::cli {

void define_page(const Arguments& arguments, ReadOptions& options) {
  arguments.option(
      {"--page", "N|NAME",
       "Take only this page of a stack, counting from 0, or the image of\nthis name, as in SCI or SCI,2"},
      [&options](const std::string& text) {
        if (text.find_first_not_of("+-.0123456789") == text.npos) {
          options.page = to_integer(text);
        } else {
          options.name = text;
        }
      });
}

std::optional<int> page_number(const std::filesystem::path& file, const ReadOptions& options) {
  return options.name.empty() || file.empty() ? options.page : list_planes(file, options).front().page;
}

void define_axes(const Arguments& arguments, ReadOptions& options) {
  arguments.option(
      {"--axes", "AXES", "What the input's axes are, as in zyx, yxc or tzcyx (default: as it says)"},
      options.axes);
}

void define_pixel_size(const Arguments& arguments, PixelSize& size, std::string_view otherwise) {
  arguments.option(
      {"--pixel-size", "X[,Y[,Z]]",
       fmt::format("For lengths with units, as in 0.1um,0.1um,0.3um (default: {})", otherwise)},
      [&size](const std::string& text) {
        std::vector<Length> sides;
        for (std::size_t start = 0, end = 0; end != text.npos; start = end + 1) {
          end = text.find(',', start);
          const Length side = sides.emplace_back(parse_length(text.substr(start, end - start)));
          if (side.value <= 0 || side.unit.empty() || sides.size() > 3)
            refuse("'{}' is not up to three positive lengths with units", text);
        }
        size = {sides[0], sides[sides.size() > 1 ? 1 : 0], sides.size() > 2 ? sides[2] : Length()};
      });
}

void define_raw(const Arguments& arguments, ReadOptions& options) {
  arguments.option({"--raw", "WxH:FORMAT", "The input is video frames with no header, as in 1920x1080:rgb24"},
                   options.raw);
}

}  // namespace glconv::cli
