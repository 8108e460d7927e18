#pragma once

#include <functional>

#include "viewer/model/messages.hpp"
#include "viewer/work/outcome.hpp"
#include "viewer/work/pool.hpp"

namespace glconv::viewer {

/// Whether --device names the window's own GPU, or leaves the choice open.
bool selects_window_device(const std::string& selector, const DeviceInfo& window);

/// Turns orders into textures. It lives on a thread of its own with a SideContext, so that planning and
/// validating never hold up a frame.
class Engine {
 public:
  using Publish = std::function<void(const Outcome&)>;

  Engine(const Gl& gl, std::string selector, PlanOptions plan, Publish publish);

  /// If it throws, the last good outcome stands, or else a new image is shown with no result.
  void fulfil(const Order& order);

 private:
  void show_original(const Order& order, Outcome& outcome);
  void load_kernels(const Order& order, Outcome& outcome);
  /// Returns whether the pipeline had to be built anew.
  bool prepare_pipeline(const Order& order, const Outcome& outcome);
  const Device& device_for(const Order& order);
  /// Whether the original can be subtracted from the result.
  bool is_comparable(const Image& original) const;
  std::shared_ptr<Texture> take_texture(Size size, Format format);
  std::shared_ptr<Image> take_image(Size size, Format format);
  /// False if the device cannot hold the image in one piece.
  bool filter_in_textures(Outcome& outcome);
  void filter_on_host(Outcome& outcome);
  void survey(Outcome& outcome);
  void publish(const Outcome& outcome);

  const Gl& gl_;
  std::string selector_;
  PlanOptions plan_;
  Publish publish_;
  Device window_device_ = current_device();
  std::optional<Device> other_device_;
  std::optional<DeviceImage> input_;
  /// Whether the original itself is beyond the device's buffers.
  bool needs_tiles_ = false;

  std::optional<Pipeline> pipeline_;
  Words pipeline_key_;
  cli::Steps::Findings formulas_;
  std::vector<std::optional<LiveKernel>> live_kernels_;

  Pool<Texture> textures_;
  Pool<Image> images_;
  Outcome last_;
  Clock::time_point next_survey_;
};

}  // namespace glconv::viewer
