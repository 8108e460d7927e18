#include "viewer/model/convolution.hpp"

#include <algorithm>

#include "graph/node.hpp"
#include "ops/conv/generated.hpp"
#include "viewer/model/controls.hpp"

namespace glconv::viewer {

std::vector<Convolution> convolutions_in(const Step& step, const PixelSize& pixel_size) {
  std::vector<Convolution> chain;
  const Node::State* node = &step.outputs().front().node.state();
  for (; node->kind == graph::NodeKind::call; node = &node->images.front().state()) {
    if (!is_convolution(node->definition->info.name)) return {};
    const ops::Arguments arguments = graph::arguments_of(
        *node, [](const Node::State& parameter) { return parameter.value; }, &pixel_size);
    chain.insert(chain.begin(), {arguments.matrix("kernel"), conv::options_of(arguments)});
  }
  return node->kind == graph::NodeKind::input && node->name == "in" ? chain : std::vector<Convolution>();
}

std::string first_convolution(const Outline& outline, std::size_t statement) {
  if (statement >= outline.statements.size()) return "";
  const std::vector<Outline::Call>& calls = outline.statements[statement].calls;
  const auto call = std::ranges::find_if(calls, is_convolution, &Outline::Call::function);
  if (call == calls.end() || call->arguments.empty()) return "";
  std::string text;
  for (const Outline::Statement& earlier : std::span(outline.statements).first(statement)) {
    if (!earlier.is_image) text += outline.at(earlier.span) + "\n";
  }
  const Span image = call->arguments.front().value;
  return text + outline.at({call->span.begin, image.begin}) + "in" + outline.at({image.end, call->span.end});
}

}  // namespace glconv::viewer
