#include "graph/flow.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"

namespace glconv::graph {
namespace {

/// It takes the depths off the inputs.
Size size_plane_by_plane(const ops::Operation& operation, std::span<Size> inputs) {
  int depth = 1;
  for (Size& input : inputs) {
    if (input.depth > 1 && depth > 1 && input.depth != depth)
      fail<InvalidArgument>("volumes of {} and {} planes do not go together", depth, input.depth);
    depth = std::max(depth, std::exchange(input.depth, 1));
  }
  const Size plane = operation.size(inputs);
  return {plane.width, plane.height, depth};
}

/// A 3-D kernel can leave one plane of a volume.
bool follows_a_volume(const Flow& flow, std::span<const Size> sizes, int place) {
  std::vector<bool> follows(place + 1);
  for (int i = 0; i <= place; ++i) {
    follows[i] = sizes[i].depth > 1 ||
                 std::ranges::any_of(flow.values[i].inputs, [&](int input) { return follows[input]; });
  }
  return follows[place];
}

bool takes_psf(const Node::State* node) {
  return node != nullptr && std::ranges::count(node->given, "psf", &NamedArguments::value_type::first) > 0;
}

}  // namespace

std::vector<Size> sizes_of(const Flow& flow, std::span<const Layout> operands, Size output_size) {
  std::vector<Size> sizes;
  sizes.reserve(flow.values.size());
  int deepest = 1;
  for (const Layout& operand : operands) {
    deepest = std::max(deepest, operand.size.depth);
    if (operand.size.empty()) fail("the image is empty");
    sizes.push_back(operand.size);
  }
  std::vector<Size> inputs;
  for (const Value& value : std::span(flow.values).subspan(operands.size())) {
    if (!value.operation) {
      sizes.push_back(value.extent == Extent::image ? output_size : Size{1, 1});
      continue;
    }
    inputs.clear();
    for (const int input : value.inputs) {
      const bool goes_with_any =
          value.operation->is_arithmetic() && flow.values[input].extent != Extent::image;
      inputs.push_back(goes_with_any ? Size{0, 0, sizes[input].depth} : sizes[input]);
    }
    const auto measure = [&] {
      const ops::Operation& operation = *value.operation;
      if (operation.spans_planes() && inputs.front().depth == 1 && takes_psf(value.node))
        fail<InvalidArgument>("the PSF is 3-D, but the image has one plane");
      sizes.push_back(operation.spans_planes() ? operation.size(inputs)
                                               : size_plane_by_plane(operation, inputs));
    };
    value.node != nullptr ? blaming(*value.node, measure) : measure();
    // One plane stands for all, but its noise has to differ among them, as it does from page to page.
    if (value.operation->depends_on_plane() && sizes.back().depth == 1 &&
        !follows_a_volume(flow, sizes, value.inputs.front()))
      sizes.back().depth = deepest;
  }
  return sizes;
}

std::vector<int> pixel_inputs(const Value& value) {
  std::vector<int> inputs;
  for (int i = 0; i < std::ssize(value.inputs); ++i) {
    if (value.operation->use(i) != ops::Use::layout) inputs.push_back(value.inputs[i]);
  }
  return inputs;
}

std::vector<bool> find_needed(const Flow& flow) {
  std::vector<bool> is_needed(flow.values.size());
  for (const int output : flow.outputs) is_needed[output] = true;
  for (std::size_t i = flow.values.size(); i-- > 0;) {
    if (!is_needed[i]) continue;
    for (const int input : pixel_inputs(flow.values[i])) is_needed[input] = true;
  }
  return is_needed;
}

}  // namespace glconv::graph
