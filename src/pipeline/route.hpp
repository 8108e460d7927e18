#pragma once

#include "pipeline/tiles.hpp"

namespace glconv::pipeline {

/// How images of one format and size class go through a pipeline: on which device, in which groups of
/// channels, and whole or in tiles.
class Route {
 public:
  struct Key {
    Key(const Surface& from, const Surface& to);

    Format input;
    PixelType output;
    int size_class;
    bool on_host;

    bool operator==(const Key&) const = default;
  };

  Route(detail::DeviceState& device, const Recipe& recipe, const PlanOptions& options, const Surface& input,
        const Surface& output);

  const Key& key() const { return key_; }
  void run(const Surface& input, const Surface& output, bool verify);
  const std::vector<StepReport>& reports() const { return groups_.front().whole->reports(); }

 private:
  /// The chains for one number of channels.
  struct Group {
    std::optional<Chain> whole;
    /// A chain for each step, made only if an image that wraps has to be tiled.
    std::vector<Chain> single_steps;
    int revision = -1;
  };

  void run_group(Group& group, const Surface& input, const Surface& output, bool verify);
  void run_tiled_in_place(Group& group, MutableView input, MutableView output, Reach reach, bool verify);
  void run_tiled(Group& group, ImageView input, MutableView output, Reach reach, bool verify);
  void run_step_by_step(Group& group, ImageView input, MutableView output, bool verify);
  void plan(Group& group, Size size, Format format);

  detail::DeviceState& device_;
  const Recipe& recipe_;
  const PlanOptions& options_;
  Key key_;
  gl::Context* side_ = nullptr;
  std::optional<Tiles> tiles_;
  int group_channels_;
  /// For full groups of channels, and for a smaller last one.
  std::array<Group, 2> groups_;
};

}  // namespace glconv::pipeline
