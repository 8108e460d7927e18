#include "graph/lattice.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_map>

namespace glconv::graph {
namespace {

using State = Node::State;

/// The pixels of a map or mask of the whole picture that lie on the lattice.
SideImage sampled(const SideImage& whole, const Lattice& lattice) {
  const Image downloaded = whole.host() != nullptr ? Image() : whole.device()->download();
  const ImageView from = whole.host() != nullptr ? whole.host()->view() : downloaded.view();
  Image samples = Image::uninitialized(lattice.size, from.format());
  for (int y = 0; y < samples.height(); ++y) {
    const int row = std::min(static_cast<int>(lattice.y) + y * lattice.cell.height, from.height() - 1);
    for (int x = 0; x < samples.width(); ++x) {
      const int column = std::min(static_cast<int>(lattice.x) + x * lattice.cell.width, from.width() - 1);
      std::memcpy(samples.view().address(x, y), from.address(column, row), from.format().pixel_bytes());
    }
  }
  return samples;
}

}  // namespace

std::vector<Step::Output> on_lattice(std::vector<Step::Output> outputs, const Lattice& lattice,
                                     FunctionRef<Size(const std::string&)> input_size,
                                     ParameterValues parameters, const PixelSize* pixel_size) {
  // For each of the original nodes. An image of another size, such as a table, is no map of the picture.
  std::unordered_map<const State*, Lattice> lattices;
  return rewritten(std::move(outputs), [&](const Node& original, Node updated) {
    const State& node = original.state();
    Lattice& own = lattices[&node];
    if (node.kind == NodeKind::input || node.kind == NodeKind::held_image) {
      const Size size = node.image ? node.image->size() : input_size(node.name);
      own = size == lattice.picture && node.definition == nullptr ? lattice : Lattice{size, size};
      return node.image && own == lattice ? Node(sampled(*node.image, lattice)) : updated;
    }
    if (node.extent != Extent::image) {
      own = {{1, 1}, {1, 1}};
      return updated;
    }

    std::vector<Size> sizes;
    for (int i = 0; i < std::ssize(node.images); ++i) {
      const State& image = node.images[i].state();
      const bool is_single = node.operation->is_arithmetic() && image.extent != Extent::image;
      sizes.push_back(is_single ? Size() : lattices.at(&image).size);
      if (!is_single && own.size.empty() && node.operation->use(i) != ops::Use::table)
        own = lattices.at(&image);
    }
    const Lattice before = own;
    if (node.definition->on_lattice != nullptr) {
      const ops::Arguments values = arguments_of(node, parameters, pixel_size);
      const std::vector<Node>& images = updated.state().images;
      updated = node.definition->on_lattice({{images.begin(), images.end()},
                                             updated.state().given,
                                             values,
                                             *node.definition->make(values),
                                             own});
    }
    const State& moved = updated.state();
    const bool is_same_function = moved.definition == node.definition;
    if (is_same_function)
      blaming(node, [&] {
        own.size = moved.definition->make(arguments_of(moved, parameters, pixel_size))->size(sizes);
      });
    if (own.picture == before.picture) {
      own.picture.width += (own.size.width - before.size.width) * own.cell.width;
      own.picture.height += (own.size.height - before.size.height) * own.cell.height;
    }
    return updated;
  });
}

}  // namespace glconv::graph
