#pragma once

#include <deque>

#include "pipeline/tiles.hpp"
#include "tune/placement.hpp"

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
  /// Whether it has to make way for a new one: on another side, or with other variants.
  bool is_outdated() const;
  /// If it throws, a host input is as it was, even where it is also the output.
  void run(const Surface& input, const Surface& output, bool verify);
  const std::vector<StepReport>& reports() const { return groups_.front().whole->reports(); }

 private:
  /// The chains for one number of channels.
  struct Group {
    std::optional<Chain> whole;
    /// A chain for each step, made only if an image that wraps has to be tiled.
    std::deque<Chain> single_steps;
    int revision = -1;
  };

  void run_in_place(MutableView input, MutableView output, bool verify);
  void run_groups(const Surface& input, const Surface& output, bool verify);
  void run_host_group(Group& group, ImageView input, MutableView output, bool verify);
  void run_step_by_step(Group& group, ImageView input, MutableView output, bool verify);
  void plan(Group& group, Size size, Format format);

  detail::DeviceState& device_;
  const Recipe& recipe_;
  const PlanOptions& options_;
  Key key_;
  tuner::Placement placement_;
  gl::Context* side_;
  std::optional<Tiles> tiles_;
  int group_channels_;
  /// For full groups of channels, and for a smaller last one.
  std::array<Group, 2> groups_;
};

}  // namespace glconv::pipeline
