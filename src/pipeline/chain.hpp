#pragma once

#include <array>

#include "glconv/pipeline.hpp"
#include "pipeline/recipe.hpp"
#include "pipeline/spot_check.hpp"
#include "tune/tuner.hpp"

namespace glconv::pipeline {

/// Stages that have been planned, with the memory between them.
class Chain {
 public:
  /// It plans on the context or, if `side` is null, on the CPU.
  Chain(detail::DeviceState& device, gl::Context* side) : device_(device), side_(side) {}
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;
  ~Chain() { wait_for_posted_runs(); }

  /// Keeps the plans of stages that have not changed.
  void plan(std::span<const Stage> stages, const PlanOptions& options);

  /// Operands may be in any storage, and may overlap. With `verify`, each step's result is checked.
  void run(const Surface& input, const Surface& output, bool verify);
  /// Waits for the spot checks that run() has started, and throws WrongResult if one has failed.
  void conclude();
  /// As run(), for images on the device. A failed spot check is raised by the next wait or the next call.
  void start(const Surface& input, const Surface& output, bool verify);
  /// Whether a plan has proved wrong, and the user knows.
  bool is_discredited() const;

  /// Whether every step reads and writes buffers.
  bool stays_in_buffers() const;
  const std::vector<StepReport>& reports() const { return reports_; }

 private:
  struct Link {
    Stage stage;
    tuner::Plan plan;
    /// The solver's inputs, and room for the side images that are not in its storage.
    std::vector<Surface> inputs = {};
    std::vector<gl::Store> side_stores = {};
    /// For shaders whose step has a reach.
    std::shared_ptr<SpotCheck> spot_check = nullptr;
  };

  /// Whether the run needs no copy, and no value that its caller may change meanwhile.
  bool is_plain_run(const Surface& input, const Surface& output) const;
  void wait_for_posted_runs();
  void run_links(Surface input, const Surface& output, bool verify);
  void place_side_images(Link& link);
  Surface spare(Storage storage, Size size, Format format);
  void check(const Link& link, const Surface& output) const;

  detail::DeviceState& device_;
  gl::Context* side_;
  gl::Context* context_ = nullptr;
  bool uses_gl_ = false;
  std::vector<Link> links_;
  std::vector<StepReport> reports_;
  std::array<gl::Store, 2> stores_;
  std::size_t next_store_ = 0;
  /// The size of the last plain run. Another like it cannot fail, so its caller need not wait to hear.
  Size warm_size_;
  bool has_posted_ = false;
};

}  // namespace glconv::pipeline
