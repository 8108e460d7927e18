#include "cli/conv_options.hpp"

#include <fmt/format.h>

#include "cli/output.hpp"

namespace glconv::cli {
namespace {

struct Option {
  /// A flag has no values.
  Usage usage;
  std::function<void(const std::string&)> set;
  std::string text;
  bool* flag = nullptr;
};

Option flag(std::string name, std::string help, bool& target) {
  return {{std::move(name), "", std::move(help)},
          [&target](const std::string& text) {
            target = text == "true" || (text != "false" && to_integer(text) != 0);
          },
          target ? "true" : "false",
          &target};
}

/// They point into `own`.
std::vector<Option> options_in(ConvOptions& own) {
  const auto setter = [](auto& target, auto parse) {
    return [&target, parse](const std::string& text) { target = parse(text); };
  };
  const auto set_anchor = [&own](const std::string& text) {
    const std::size_t end = text.find(',', text.find(',') + 1);
    const auto [x, y] = to_integer_pair(text.substr(0, end));
    own.anchor = {x, y};
    own.anchor_plane = end == text.npos ? std::nullopt : std::optional(to_integer(text.substr(end + 1)));
  };
  const std::string plane = own.anchor_plane ? fmt::format(",{}", *own.anchor_plane) : "";
  return {
      {{"--border", "BORDER", "replicate (default), zero, constant=V, symmetric, reflect101 or wrap"},
       setter(own.border, parse_border),
       to_string(own.border)},
      {{"--shape", "SHAPE", "same (default), full or valid, as in conv2"},
       setter(own.shape, parse_shape),
       std::string(to_string(own.shape))},
      {{"--color", "MODE", "auto (default), each, keep-alpha, weighted, luma or first"},
       setter(own.color, parse_color_mode),
       std::string(to_string(own.color))},
      {{"--missing", "MODE",
        "spread, interpolate or keep (default: keep where the file marks\nmissing pixels, else spread)"},
       setter(own.missing, parse_missing),
       std::string(to_string(own.missing))},
      flag("--correlate", "Do not flip the kernel", own.correlate),
      {{"--anchor", "X,Y[,Z]", "The kernel's element that lies over the output pixel, from 0,0"},
       set_anchor,
       own.anchor ? fmt::format("{},{}{}", own.anchor->x, own.anchor->y, plane) : ""},
      flag("--normalize", "Divide each kernel by its sum", own.normalize),
      {{"--scale", "A", "Multiply the final result by A"},
       setter(own.scale, to_real),
       fmt::format("{}", own.scale)},
      {{"--offset", "B", "Then add B"}, setter(own.offset, to_real), fmt::format("{}", own.offset)},
  };
}

}  // namespace

void define_conv_options(const Arguments& arguments, ConvOptions& options) {
  for (const Option& option : options_in(options)) {
    option.flag != nullptr ? arguments.flag(option.usage.names, option.usage.help, *option.flag)
                           : arguments.option(option.usage, option.set);
  }
}

void set_conv_option(ConvOptions& options, const std::string& name, const std::string& value) {
  Arguments::Values names;
  for (const Option& option : options_in(options)) {
    if (names.emplace_back(option.usage.names.substr(2)) == name) return option.set(value);
  }
  refuse("a convolution has no option '{}'; it has {}", name, fmt::join(names, ", "));
}

Arguments::Values words_for(const ConvOptions& options) {
  ConvOptions given = options;
  ConvOptions usual;
  const std::vector<Option> defaults = options_in(usual);
  Arguments::Values words;
  for (std::size_t i = 0; const Option& option : options_in(given)) {
    if (option.text == defaults[i++].text) continue;
    words.push_back(option.usage.names);
    if (option.flag == nullptr) words.push_back(option.text);
  }
  return words;
}

}  // namespace glconv::cli
