#pragma once

#include <list>

#include "glconv/pipeline.hpp"
#include "value.hpp"

namespace glconv::octave {

/// What a glconv.Pipeline stands for: the same steps for arrays, and for each window that it has worked in.
class HeldPipeline {
 public:
  HeldPipeline(const Device& device, const PlanOptions& plan)
      : on_devices_{{device, Pipeline(device, plan)}} {}

  /// Returns its handle.
  static double keep(HeldPipeline pipeline);
  static HeldPipeline& with_handle(const Value& handle);
  static void drop(const Value& handle);

  /// Its steps and values are the ones that count.
  Pipeline& for_arrays();
  Pipeline& on(const Device& window);
  void then(const Step& step);

  const Pipeline& steps() const { return on_devices_.front().pipeline; }
  /// All or none.
  void set(const ParameterSettings& values);
  const RunReport& last_run() const { return last_used().pipeline.last_run(); }
  DeviceCounters counters() const { return last_used().device.counters(); }

  std::optional<PixelType> output_type;
  /// Unless it is given, textures have alpha and arrays do not.
  std::optional<bool> has_alpha;
  /// Of textures; 0 for those that each has.
  int channels = 0;

 private:
  struct OnDevice {
    Device device;
    Pipeline pipeline;
  };

  const OnDevice& last_used() const { return was_on_arrays_ ? on_devices_.front() : on_devices_.back(); }

  /// The one for arrays, and then those for windows, of which the latest is the last.
  std::list<OnDevice> on_devices_;
  bool was_on_arrays_ = true;
};

}  // namespace glconv::octave
