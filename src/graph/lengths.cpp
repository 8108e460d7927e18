#include "graph/lengths.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/kernels/measured.hpp"
#include "core/kernels/settings.hpp"
#include "ops/conv/generated.hpp"

namespace glconv::graph {
namespace {

const kernels::Parameter* generators_own(const ops::Definition& definition, std::string_view name) {
  const kernels::Generator* generator = conv::generator_called(definition.info.name);
  if (generator == nullptr) return nullptr;
  const auto found = std::ranges::find(generator->parameters, name, &kernels::Parameter::name);
  return found == generator->parameters.end() ? nullptr : &*found;
}

bool takes_kernel(const ops::Definition& definition, std::string_view name) {
  const auto found = std::ranges::find(definition.info.parameters, name, &ParameterInfo::name);
  return found != definition.info.parameters.end() && found->kind == ops::Kind::kernel;
}

std::string text_for(const kernels::Generator& generator, const ops::Arguments& arguments) {
  std::string text(generator.name);
  for (const kernels::Parameter& parameter : generator.parameters) {
    if (!arguments.has(parameter.name)) continue;
    text += fmt::format("{}{}={}", text == generator.name ? ':' : ',', parameter.name,
                        arguments.word(parameter.name));
  }
  return text;
}

Kernel resolved(std::string_view text, const PixelSize* pixel_size) {
  return pixel_size != nullptr ? parse_kernel(text, *pixel_size) : kernels::stand_in_for(text);
}

}  // namespace

bool is_for_generator(const ops::Definition& definition, const ParameterInfo& parameter) {
  return generators_own(definition, parameter.name) != nullptr;
}

bool is_length_for(const ops::Definition& definition, const ParameterInfo& parameter, std::string_view text) {
  const kernels::Parameter* own = generators_own(definition, parameter.name);
  return own != nullptr && own->is_length && kernels::length_in(text);
}

bool has_lengths(const Node::State& call) {
  return std::ranges::any_of(call.given, [&](const auto& argument) {
    const auto* text = std::get_if<std::string>(&argument.second.value());
    if (text == nullptr) return false;
    if (takes_kernel(*call.definition, argument.first)) return needs_pixel_size(*text);
    return generators_own(*call.definition, argument.first) != nullptr && kernels::has_units(*text);
  });
}

void resolve_kernels(const ops::Definition& definition, const PixelSize* pixel_size,
                     ops::Arguments& arguments) {
  for (auto& [name, value] : arguments.values) {
    const auto* text = std::get_if<std::string>(&value);
    if (text != nullptr && takes_kernel(definition, name) && needs_pixel_size(*text))
      value = resolved(*text, pixel_size);
  }
  if (const kernels::Generator* generator = conv::generator_called(definition.info.name))
    arguments.values.emplace_back("kernel", resolved(text_for(*generator, arguments), pixel_size));
}

}  // namespace glconv::graph
