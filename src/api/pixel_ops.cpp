#include <algorithm>

#include "api/default_device.hpp"
#include "api/device_image.hpp"
#include "core/fail.hpp"
#include "glconv/pixel.hpp"
#include "graph/executor.hpp"
#include "graph/operands.hpp"
#include "ops/pixel/cpu/conversion.hpp"
#include "ops/pixel/operation.hpp"
#include "ops/pixel/problem.hpp"

namespace glconv {
namespace {

using pixel::Operation;
using Surfaces = std::span<const Surface>;

bool starts_inside_a_row(const Surface& surface) {
  return surface.storage() == Storage::buffer && surface.buffer().offset % surface.buffer().pitch != 0;
}

double bytes_of(Surfaces surfaces) {
  double bytes = 0;
  for (const Surface& surface : surfaces) bytes += graph::bytes_of(surface);
  return bytes;
}

std::vector<Format> formats_of(Surfaces surfaces) {
  std::vector<Format> formats(surfaces.size());
  std::ranges::transform(surfaces, formats.begin(), &Surface::format);
  return formats;
}

void check_planes(Surfaces planes, const Surface& interleaved) {
  const Format format = interleaved.format();
  if (std::ssize(planes) != format.channels)
    fail<InvalidArgument>("{} planes do not match an image of {}", planes.size(), to_string(format));
  for (const Surface& plane : planes) {
    pixel::check_size("a plane", plane.size(), interleaved.size());
    if (plane.format().type != format.type || plane.format().channels != 1) {
      fail<InvalidArgument>("a plane is {}, but has to be one channel of {}", to_string(plane.format()),
                            to_string(format.type));
    }
  }
}

void check_same_shape(const Surface& from, const Surface& to) {
  pixel::check_size("the destination", to.size(), from.size());
  if (from.format().channels != to.format().channels) {
    fail<InvalidArgument>("the source is {}, but the destination is {}", to_string(from.format()),
                          to_string(to.format()));
  }
}

void check_copy(const Surface& from, const Surface& to) {
  check_same_shape(from, to);
  if (from.format().type != to.format().type) {
    fail<InvalidArgument>("a copy cannot go from {} to {}; convert it first", to_string(from.format().type),
                          to_string(to.format().type));
  }
}

void check_plane_count(std::size_t count) {
  if (count < 1 || count > pixel::most_planes)
    fail<InvalidArgument>("merge and split take one to four channels, not {}", count);
}

}  // namespace

class PixelOps::State {
 public:
  State(Device device, PlanOptions options) : executor_(std::move(device), std::move(options)) {}

  graph::Executor& executor() { return executor_; }
  /// From now on, calls tune instead of running.
  void tune_into(TuneReport& report) { tuned_ = &report; }

  template <class View>
  Surface surface(const BasicOperand<View>& operand) const {
    return detail::surface_on(executor_.device(), operand);
  }

  Surface mask(const Source& operand, const Surface& image) const {
    const Surface mask = surface(operand);
    pixel::check_mask(mask.format());
    pixel::check_size("the mask", mask.size(), image.size());
    return mask;
  }

  template <class View>
  void shuffle(Operation operation, std::span<const BasicOperand<View>> operands,
               const Surface& interleaved) {
    check_plane_count(operands.size());
    std::array<Surface, pixel::most_planes> room;
    std::ranges::transform(operands, room.begin(), [&](const auto& operand) { return surface(operand); });
    const Surfaces planes(room.data(), operands.size());
    check_planes(planes, interleaved);
    const Surfaces whole(&interleaved, 1);
    const bool merges = operation == Operation::merge;
    run(planes.size() == 1 ? Operation::convert : operation, merges ? planes : whole,
        merges ? whole : planes);
  }

  void run(Operation operation, Surfaces inputs, Surfaces outputs, const Tone& tone = {},
           std::span<const double> value = {}) {
    const Size size = outputs[0].size();
    if (size.empty()) return;
    const bool shifted =
        std::ranges::any_of(inputs, starts_inside_a_row) || std::ranges::any_of(outputs, starts_inside_a_row);
    const bool wide = tone.scales() &&
                      pixel::conversion_arithmetic(inputs[0].format().type, outputs[0].format().type, tone) ==
                          PixelType::f64;
    const bool large = size.area() > 1 << 18 && pixel::is_beyond_caches(bytes_of(inputs) + bytes_of(outputs));
    if (tuned_ != nullptr) {
      const pixel::Spec spec{operation, formats_of(inputs),           formats_of(outputs),
                             tone,      {value.begin(), value.end()}, shifted};
      *tuned_ = tuner::tune(executor_.device().state(), pixel::Problem(spec, size), executor_.options());
      return;
    }
    numbers_ = {tone.scale, tone.offset};
    numbers_.insert(numbers_.end(), value.begin(), value.end());
    executor_.run([&] { return pixel::with_numbers_of_call(operation, shifted); },
                  {static_cast<int>(operation), shifted, tone.scales(), wide, large}, inputs, outputs,
                  numbers_);
  }

 private:
  graph::Executor executor_;
  std::vector<double> numbers_;
  TuneReport* tuned_ = nullptr;
};

PixelOps::PixelOps(Device device, PlanOptions options)
    : state_(std::make_unique<State>(std::move(device), std::move(options))) {}
PixelOps::PixelOps(PixelOps&& other) noexcept = default;
PixelOps& PixelOps::operator=(PixelOps&& other) noexcept = default;
PixelOps::~PixelOps() = default;

PixelOps& PixelOps::verify(bool on) {
  state_->executor().verify(on);
  return *this;
}

const StepReport& PixelOps::last_run() const { return state_->executor().first_report(); }

TuneReport PixelOps::tune(const Device& device, const std::function<void(PixelOps&)>& call,
                          const PlanOptions& plan) {
  TuneReport report;
  PixelOps ops(device, plan);
  ops.state_->tune_into(report);
  call(ops);
  return report;
}

void PixelOps::merge(std::span<const Source> planes, const Target& to) {
  state_->shuffle(Operation::merge, planes, state_->surface(to));
}

void PixelOps::split(const Source& from, std::span<const Target> planes) {
  state_->shuffle(Operation::split, planes, state_->surface(from));
}

void PixelOps::fill(const Target& to, const std::vector<double>& value) {
  const Surface target = state_->surface(to);
  pixel::check_value(value, target.format());
  state_->run(Operation::fill, {}, {&target, 1}, {}, value);
}

void PixelOps::fill(const Target& to, const std::vector<double>& value, const Source& mask) {
  const Surface target = state_->surface(to);
  pixel::check_value(value, target.format());
  state_->run(Operation::masked_fill, std::array{target, state_->mask(mask, target)}, {&target, 1}, {},
              value);
}

void PixelOps::copy(const Source& from, const Target& to) {
  check_copy(state_->surface(from), state_->surface(to));
  convert(from, to);
}

void PixelOps::copy(const Source& from, const Target& to, const Source& mask) {
  const Surface source = state_->surface(from);
  const Surface target = state_->surface(to);
  check_copy(source, target);
  state_->run(Operation::masked_copy, std::array{target, state_->mask(mask, target), source}, {&target, 1});
}

void PixelOps::convert(const Source& from, const Target& to, double scale, double offset) {
  const Surface source = state_->surface(from);
  const Surface target = state_->surface(to);
  check_same_shape(source, target);
  pixel::check_tone({scale, offset});
  state_->run(Operation::convert, {&source, 1}, {&target, 1}, {scale, offset});
}

Image merge(const std::vector<ImageView>& planes) {
  check_plane_count(planes.size());
  Image merged = Image::uninitialized(planes[0].size(), {planes[0].type(), static_cast<int>(planes.size())});
  with_default<PixelOps>(bytes_in(merged), [&](PixelOps& ops) {
    ops.merge(std::vector<Source>(planes.begin(), planes.end()), merged);
  });
  return merged;
}

std::vector<Image> split(ImageView image) {
  check_plane_count(image.channels());
  std::vector<Image> planes(image.channels());
  for (Image& plane : planes) plane = Image::uninitialized(image.size(), {image.type()});
  with_default<PixelOps>(bytes_in(image), [&](PixelOps& ops) {
    ops.split(image, std::vector<Target>(planes.begin(), planes.end()));
  });
  return planes;
}

Image masked_copy(ImageView image, ImageView mask) {
  Image copy(image.size(), image.format());
  with_default<PixelOps>(bytes_in(image), [&](PixelOps& ops) { ops.copy(image, copy, mask); });
  return copy;
}

Image convert(ImageView image, PixelType type, double scale, double offset) {
  Image converted = Image::uninitialized(image.size(), image.format().with(type));
  with_default<PixelOps>(bytes_in(image),
                         [&](PixelOps& ops) { ops.convert(image, converted, scale, offset); });
  return converted;
}

std::int64_t count_clipped(ImageView image, PixelType type, double scale, double offset) {
  pixel::check_tone({scale, offset});
  std::int64_t count = 0;
  for (int z = 0; is_integer(type) && z < image.depth(); ++z)
    count += pixel::count_clipped(image.plane(z), type, {scale, offset});
  return count;
}

}  // namespace glconv
