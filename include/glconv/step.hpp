#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "glconv/node.hpp"
#include "glconv/placement.hpp"

namespace glconv {

/// How a formula gets at the files that it names. Without these, it can name none.
struct FormulaFiles {
  /// Is given every kernel's text that is no generator or matrix.
  std::function<Kernel(const std::string& path)> kernel = {};
  std::function<UserShader(const std::string& path)> shader = {};
  std::function<Image(const std::string& path)> image = {};
};

/// One step for Pipeline::then(): a node, or several that are the pipeline's outputs. Its `in` is the result
/// of the step before. The functions in the namespace `steps` make some.
class Step {
 public:
  struct Output {
    std::string name;
    Node node;
  };

  Step(Node result) : Step(std::vector<Output>{{"out", std::move(result)}}) {}
  /// Throws InvalidArgument for none, for a plain number, and for two of one name.
  explicit Step(std::vector<Output> outputs);
  /// A formula. Throws InvalidArgument, with `source`, the line and the column.
  static Step parse(std::string_view text, std::string_view source = "formula",
                    const FormulaFiles& files = {});

  const std::vector<Output>& outputs() const { return outputs_; }

 private:
  std::vector<Output> outputs_;
};

namespace steps {

/// A convolution by kernels::unsharp_mask(). For a slider, put that kernel in a LiveKernel.
Step unsharp_mask(double sigma, double amount = 1, const ConvOptions& options = {});

}  // namespace steps

/// An image without its pixels.
struct Layout {
  Size size;
  Format format;

  bool operator==(const Layout&) const = default;
};

/// Pixels of one input that a region of the result depends on.
struct Need {
  /// Its place in Pipeline::inputs().
  int input = 0;
  Rect rect;
};

/// How far from its own place, on each side, an output pixel depends on the input.
struct Reach {
  int left = 0;
  int right = 0;
  int above = 0;
  int below = 0;
  /// Some step has the border `wrap`, so pixels near an edge depend on the opposite edge too.
  bool wraps = false;
  /// Planes before and after its own.
  int front = 0;
  int back = 0;
};

/// A step that gives output(x, y) = offset + the sum of taps.at(i, j) * input(x + i - left, y + j - above).
struct LinearStep {
  Kernel taps;
  int left = 0;
  int above = 0;
  /// The output's size less the input's.
  Size growth = {};
  Border border = {};
  double offset = 0;
  /// With several channels, the above holds only for some mixture of them.
  bool mixes_channels = false;
};

/// How a result comes from the first input.
struct Lineage {
  /// Nothing if the result is a statistic, a warp, or of other images only.
  std::optional<Placement> placement = Placement();
  /// Whether a flat image keeps its value, as under blurs and resizing.
  bool keeps_levels = true;
  /// Whether some step works on a whole image, however small the region that is asked for.
  bool takes_whole_images = false;
};

/// Some of a picture's pixels, as an image of their own: one Bayer colour, one field, or halved chroma.
struct Lattice {
  Size picture;
  Size size;
  /// Its pixel (i, j) lies at (x + i * cell.width, y + j * cell.height) in the picture.
  Size cell = {1, 1};
  double x = 0;
  double y = 0;

  bool operator==(const Lattice&) const = default;
};

}  // namespace glconv
