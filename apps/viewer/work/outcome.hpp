#pragma once

#include <memory>

#include "viewer/gl/texture.hpp"
#include "viewer/model/convolution.hpp"
#include "viewer/model/kernel_plot.hpp"
#include "viewer/model/statistics.hpp"
#include "viewer/work/live_pipeline.hpp"
#include "viewer/work/order.hpp"

namespace glconv::viewer {

struct Picture {
  /// Without one, the display cuts what it shows out of the pixels.
  std::shared_ptr<const Texture> texture = {};
  /// Null until they have been read back.
  std::shared_ptr<const Image> pixels = {};
  std::shared_ptr<const Statistics> statistics = {};

  bool can_be_drawn() const { return (texture || pixels) && statistics; }
  Size size() const { return texture ? texture->size() : pixels ? pixels->size() : Size(); }
};

struct KernelPictures {
  KernelPictures(const Gl& gl, Convolution shown)
      : convolution(std::make_shared<const Convolution>(std::move(shown))),
        plot(convolution->kernel),
        heat_map(gl, plot.heat_map),
        response(gl, plot.response) {
    response.smooth();
  }

  std::shared_ptr<const Convolution> convolution;
  KernelPlot plot;
  Texture heat_map;
  Texture response;
};

struct Outcome {
  /// While the design has a fault, this has the last good one.
  Order order;
  std::shared_ptr<const io::Page> page;
  PixelSize pixel_size;
  Picture original;
  Picture result;
  /// Where it has a texture, that is the result's, from which the display takes the original.
  Picture difference;
  /// Whether the result's values are in the original's units.
  bool keeps_levels = false;
  bool spans_planes = false;
  /// Of a deconvolution that is under way, as in "iteration 4 of 30".
  std::string stage;
  /// Null unless the order has a convolution to plot.
  std::shared_ptr<const KernelPictures> kernel;
  LivePipeline::Uniforms uniforms;
  /// Of further inputs.
  Words files;
  RunReport run;
  double ms = 0;
  /// Counts the results that have been computed.
  int number = 0;
};

}  // namespace glconv::viewer
