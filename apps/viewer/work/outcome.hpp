#pragma once

#include <memory>

#include "glconv/user_shader.hpp"
#include "viewer/gl/texture.hpp"
#include "viewer/model/design.hpp"
#include "viewer/model/kernel_plot.hpp"
#include "viewer/model/statistics.hpp"

namespace glconv::viewer {

/// What the window asks of the thread that filters.
struct Order {
  std::shared_ptr<const Image> image;
  /// By which further inputs are found.
  std::filesystem::path file;
  /// For linear light, where the file says.
  std::optional<double> white;
  Design design;
  /// Counts changes to the files that the steps name.
  int revision = 0;
  /// Of the channels that go into textures.
  int first_channel = 0;
  bool wants_difference = false;
  /// Even where the CPU would be faster.
  bool wants_shaders = false;
  /// While a slider moves, statistics may lag behind.
  bool hurried = false;

  bool operator==(const Order&) const = default;
};

struct Picture {
  std::shared_ptr<const Texture> texture;
  /// Null until they have been read back.
  std::shared_ptr<const Image> pixels;
  std::shared_ptr<const Statistics> statistics;

  bool can_be_drawn() const { return texture && statistics; }
};

struct KernelPictures {
  KernelPictures(const Gl& gl, StepText text)
      : step(std::move(text)),
        plot(step.kind->kernel(step.values)),
        heat_map(gl, plot.heat_map),
        response(gl, plot.response) {
    response.smooth();
  }

  StepText step;
  KernelPlot plot;
  Texture heat_map;
  Texture response;
};

struct Outcome {
  Order order;
  Picture original;
  Picture result;
  /// Its texture is the result's, from which the display takes the original.
  Picture difference;
  /// One for each step; null where it is no plain convolution.
  std::vector<std::shared_ptr<const KernelPictures>> kernels;
  /// One list for each step; empty unless it is a shader.
  std::vector<std::vector<ShaderParameter>> parameters;
  /// Its files include the further inputs.
  cli::Steps::Findings formulas;
  RunReport run;
  double ms = 0;
  /// Whether the result went to its texture with no trip through host memory.
  bool direct = false;
};

}  // namespace glconv::viewer
