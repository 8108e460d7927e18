#pragma once

#include <functional>

#include "viewer/model/messages.hpp"
#include "viewer/work/outcome.hpp"
#include "viewer/work/plane_job.hpp"
#include "viewer/work/pool.hpp"

namespace glconv::viewer {

/// Whether --device names the window's own GPU, or leaves the choice open.
bool selects_window_device(const std::string& selector, const DeviceInfo& window);

/// Turns orders into textures. It lives on a thread of its own with a SideContext, so that planning and
/// validating never hold up a frame.
class Engine {
 public:
  using Publish = std::function<void(const Outcome&)>;
  /// Gives what the window wants by now. Long work on anything else is called off.
  using Newest = std::function<Subject()>;

  Engine(const Gl& gl, std::string selector, PlanOptions plan, Publish publish, Newest newest);

  /// If it throws, the last good design has been applied in place of the order's, or else there is no result.
  void fulfil(const Order& order);

 private:
  void take_original(const Order& order);
  void plot_kernel(const Order& order);
  void filter(const Order& order);
  void filter_with_last_good_design(Order order);
  /// The subject's formula, and before it the same with fewer iterations.
  void filter_in_stages(const Order& order);
  void run_stage(const Order& order, const std::string& formula, const std::string& stage);
  const Device& device_for(const Order& order);
  /// False if the device cannot hold the images in one piece.
  bool filter_in_textures(Pipeline& pipeline, const PlaneJob& job);
  void filter_on_host(PlaneJob& job, const Order& order, bool is_final);
  /// Gives the pictures their textures, unless they are better off without.
  void upload(const Order& order);
  std::shared_ptr<Image> take_image(Size size, Format format);
  void survey(const Order& order);
  void make_statistics_exact(const Order& order);
  void publish(const Order& order);

  const Gl& gl_;
  std::string selector_;
  PlanOptions plan_;
  Publish publish_;
  Newest newest_;
  Device window_device_ = current_device();
  std::optional<Device> other_device_;
  LivePipeline pipeline_;
  FurtherFiles further_;

  Outcome outcome_;
  /// What outcome_.result is the final result of, and where it was computed.
  struct Computed {
    Subject subject;
    const Device* device = nullptr;

    bool operator==(const Computed&) const = default;
  };
  Computed computed_;
  std::optional<Design> last_good_;
  std::optional<double> ms_per_iteration_;
  Layout result_layout_;
  bool is_comparable_ = false;
  /// Whether the result's statistics are its own, and not an earlier one's.
  bool is_surveyed_ = false;
  Clock::time_point next_survey_;
  /// All planes of a result that comes in one piece.
  Computed volume_key_;
  Image volume_;
  /// Each input's pixels, and their copy on the window's device.
  std::vector<std::pair<std::shared_ptr<const Image>, DeviceImage>> uploaded_;

  Pool<Texture> original_textures_;
  Pool<Texture> result_textures_;
  Pool<Image> images_;
};

}  // namespace glconv::viewer
