#include "cli/page_option.hpp"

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

void define_raw(const Arguments& arguments, ReadOptions& options) {
  arguments.option({"--raw", "WxH:FORMAT", "The input is video frames with no header, as in 1920x1080:rgb24"},
                   options.raw);
}

}  // namespace glconv::cli
