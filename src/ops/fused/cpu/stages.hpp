#pragma once

#include <optional>
#include <vector>

#include "ops/fused/cpu/loops.hpp"

namespace glconv::fused {

/// An instruction as the CPU runs it on a strip: a batch of rows at a time, `halo.y` rows ahead of the
/// output.
struct Stage {
  program::Instruction instruction;
  /// Takes the place of the instruction's code.
  std::optional<Extra> extra = {};
  /// Earlier stages.
  std::vector<int> arguments = {};
  /// Whether all pixels have the same value, so that it runs once.
  bool is_uniform = false;
  glm::ivec2 halo{};
  /// The stages and outputs that use it.
  int readers = 0;
  /// Its ring among a worker's rows. A uniform stage has one row among the uniform ones.
  int first_row = 0;
  int rows = batch_rows;
};

/// A program's stages, and the rows that they need.
struct Stages {
  explicit Stages(const program::Program& program);

  /// The channels of an input follow one another.
  std::vector<Stage> list;
  /// For each output, the stage of each channel.
  std::vector<std::vector<int>> outputs;
  int rows = 0;
  int uniform_rows = 0;
  /// The largest of any stage, and of any filter.
  glm::ivec2 halo{};
  glm::ivec2 reach{};
};

}  // namespace glconv::fused
