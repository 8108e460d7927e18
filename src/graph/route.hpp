#pragma once

#include "graph/tiles.hpp"
#include "tune/placement.hpp"

namespace glconv::graph {

/// Whether all that a job gives and gets is in the host's memory. What a pipeline holds does not count.
bool is_on_host(const Job& job);

/// How jobs of one kind run: on which side, in which groups of channels, and whole or in tiles.
class Route {
 public:
  Route(detail::DeviceState& device, const PlanOptions& options, const Job& job);

  bool serves(const Job& job) const;
  /// Whether it has to make way for a new one: on another side, or with other variants.
  bool is_outdated() const;
  void pay_in_advance() { placement_->pay_in_advance(); }
  /// If it throws, host inputs are as they were, even where they are also outputs.
  void run(const Job& job);
  const std::vector<StepReport>& reports() const { return groups_.front().runner->reports(); }

 private:
  /// For one number of channels.
  struct Group {
    std::optional<Runner> runner;
    std::optional<Tiles> tiles;
    int revision = -1;
  };

  void place(const Job& job);
  void run_keeping_inputs(const Job& job);
  void run_in_groups(const Job& job);
  Runner& runner_for(Group& group, const Job& job);
  void run_on_host(Group& group, const Job& job);

  detail::DeviceState& device_;
  const PlanOptions& options_;
  Job::Key key_;
  std::vector<Format> formats_;
  int size_class_;
  bool on_host_;

  std::optional<tuner::Placement> placement_;
  /// Whether its images have more channels than shaders take at once, and go through them in groups.
  bool splits_channels_ = false;
  bool spreads_first_channel_ = false;
  /// For full groups of channels, and for a smaller last one.
  std::array<Group, 2> groups_;
};

}  // namespace glconv::graph
