#include <algorithm>
#include <deque>

#include "core/fail.hpp"
#include "ops/conv/generated.hpp"
#include "ops/conv/live_kernel.hpp"
#include "ops/conv/operation.hpp"

namespace glconv {
namespace conv {
namespace {

using ops::Arguments;
using ops::Kind;

void set_anchor(const Arguments& arguments, ConvOptions& options) {
  if (arguments.has("anchor_plane")) options.anchor_plane = arguments.integer("anchor_plane");
  if (!arguments.has("anchor")) return;
  const std::vector<double> place = arguments.numbers("anchor");
  const auto is_whole = [](double value) { return std::abs(value) < 1e9 && value == std::rint(value); };
  if (place.size() != 2 || !is_whole(place[0]) || !is_whole(place[1]))
    fail<InvalidArgument>("the anchor is a column and a row, as in [0 2]");
  options.anchor = glm::ivec2(place[0], place[1]);
}

ops::OperationPtr convolution(Kernel kernel, const Arguments& arguments) {
  if (arguments.may_change) return changing_convolution(std::move(kernel), options_of(arguments), {});
  return operation_for(std::move(kernel), options_of(arguments));
}

ops::OperationPtr convolve(const Arguments& arguments) {
  const auto* live = arguments.get_if<LiveKernel>("kernel");
  if (live == nullptr) return convolution(arguments.matrix("kernel"), arguments);
  return changing_convolution(*live->state()->kernel(), options_of(arguments), live->state()->room());
}

std::vector<ParameterInfo> with_options(std::vector<ParameterInfo> own) {
  own.insert(own.begin(), {"image"});
  const auto add = [&](std::initializer_list<ParameterInfo> options) {
    for (const ParameterInfo& option : options) {
      if (std::ranges::count(own, option.name, &ParameterInfo::name) == 0) own.push_back(option);
    }
  };
  add({ops::border_parameter,
       {"shape", Kind::word, "same", "same, full or valid"},
       {"color", Kind::word, "auto", "auto, each, keep_alpha, weighted, luma or first"},
       {"correlate", Kind::flag, "false", "Do not flip the kernel"},
       {"anchor", Kind::numbers, "none", "The column and row of the kernel that lie over the output pixel"},
       {"normalize", Kind::flag, "false", "Divide the kernel by its sum"},
       {"scale", Kind::number, "1", "Multiplies the result"},
       {"offset", Kind::number, "0", "Is then added"},
       {"anchor_plane", Kind::integer, "none", "The plane of a 3-D kernel that holds the anchor"},
       {"missing", Kind::word, "auto", "What NaN does: auto, spread, interpolate or keep"}});
  return own;
}

/// Their names as functions, in the order of the generators.
const std::vector<std::string>& function_names() {
  // The rows only point at their texts.
  static const auto* const names = [] {
    auto* all = new std::vector<std::string>;
    for (const kernels::Generator& generator : kernels::generators()) {
      // A formula has its own log().
      all->emplace_back(generator.name == "log" ? "laplacian_of_gaussian" : generator.name);
      std::ranges::replace(all->back(), '-', '_');
    }
    return all;
  }();
  return *names;
}

/// A function for each generator of kernels, whose parameters it takes. The graph makes its "kernel" of them.
ops::Definition generated(const kernels::Generator& generator) {
  static auto& defaults = *new std::deque<std::string>;
  std::vector<ParameterInfo> first;
  std::vector<ParameterInfo> last;
  for (const kernels::Parameter& parameter : generator.parameters) {
    const bool is_size = parameter.kind == kernels::Parameter::Kind::size;
    (parameter.is_extra ? last : first)
        .push_back({parameter.name, is_size ? Kind::word : Kind::number,
                    defaults.emplace_back(
                        parameter.default_value ? fmt::format("{}", *parameter.default_value) : "none"),
                    parameter.summary});
  }
  std::vector<ParameterInfo> all = with_options(std::move(first));
  all.insert(all.end(), last.begin(), last.end());
  return {{function_names()[&generator - kernels::generators().data()], generator.summary, std::move(all)},
          convolve};
}

}  // namespace

ConvOptions options_of(const Arguments& arguments) {
  std::string color = arguments.word("color");
  std::ranges::replace(color, '_', '-');
  ConvOptions options{.border = arguments.border(),
                      .shape = parse_shape(arguments.word("shape")),
                      .color = parse_color_mode(color),
                      .correlate = arguments.flag("correlate"),
                      .normalize = arguments.flag("normalize"),
                      .scale = arguments.number("scale"),
                      .offset = arguments.number("offset"),
                      .missing = parse_missing(arguments.word("missing"))};
  set_anchor(arguments, options);
  return options;
}

const kernels::Generator* generator_called(std::string_view function) {
  const auto found = std::ranges::find(function_names(), function);
  return found == function_names().end() ? nullptr : &kernels::generators()[found - function_names().begin()];
}

ops::Definitions definitions() {
  ops::Definitions rows = {
      {{"convolve", "Convolution by any kernel",
        with_options(
            {{"kernel", Kind::kernel, "", "A matrix, outer(column, row), a generator's text or a file"}})},
       convolve},
  };
  std::ranges::transform(kernels::generators(), std::back_inserter(rows), generated);
  return rows;
}

namespace {

NamedArguments arguments_for(const ConvOptions& options) {
  const ConvOptions usual;
  NamedArguments named;
  if (options.border.mode != usual.border.mode)
    named.emplace_back("border", ops::argument_for(options.border));
  if (options.shape != usual.shape) named.emplace_back("shape", std::string(to_string(options.shape)));
  if (options.color != usual.color) named.emplace_back("color", std::string(to_string(options.color)));
  if (options.correlate) named.emplace_back("correlate", true);
  if (options.anchor)
    named.emplace_back("anchor", Kernel{{1.0 * options.anchor->x, 1.0 * options.anchor->y}});
  if (options.anchor_plane) named.emplace_back("anchor_plane", *options.anchor_plane);
  if (options.normalize) named.emplace_back("normalize", true);
  if (options.scale != usual.scale) named.emplace_back("scale", options.scale);
  if (options.offset != usual.offset) named.emplace_back("offset", options.offset);
  if (options.missing != usual.missing)
    named.emplace_back("missing", std::string(to_string(options.missing)));
  return named;
}

}  // namespace
}  // namespace conv

Node nodes::convolve(const Node& image, const Argument& kernel, const ConvOptions& options) {
  return call("convolve", {image, kernel}, conv::arguments_for(options));
}

Node nodes::gaussian(const Node& image, const Node& sigma) {
  return call("gaussian", {image}, {{"sigma", sigma}});
}

Step steps::unsharp_mask(double sigma, double amount, const ConvOptions& options) {
  return call("unsharp_mask", {Node::input(), sigma, amount}, conv::arguments_for(options));
}

}  // namespace glconv
