#include "graph/tiles.hpp"

#include <algorithm>

#include "core/numbers.hpp"
#include "gl/staging.hpp"

namespace glconv::graph {
namespace {

Rect region_of(const Job& job) {
  return job.region.value_or(Rect{0, 0, job.outputs.front().size().width, job.outputs.front().size().height});
}

}  // namespace

Rect centred(Size size, Rect in) {
  return {in.x + (in.width - size.width) / 2, in.y + (in.height - size.height) / 2, size.width, size.height};
}

Tiles::Demand Tiles::demand_of(const Flow& flow, std::span<const Size> sizes, Rect region, Size tile) const {
  // The most pixels that a row in a buffer is padded by.
  constexpr int padding = 128;
  const DeviceLimits& limits = context_.caps().info.limits;
  Demand demand;
  Size largest;
  double too_many = 1;
  // Windows at a true edge may be the larger ones.
  for (const Rect rect : {centred(tile, region), Rect{region.x, region.y, tile.width, tile.height}}) {
    const Itinerary itinerary(flow, sizes, rect);
    for (const Visit& visit : itinerary.visits) {
      for (const auto* operands : {&visit.call.inputs, &visit.call.outputs}) {
        for (const ops::Operand& operand : *operands) {
          const double area = (1.0 * operand.window.width + padding) * operand.window.height;
          const auto widest = static_cast<double>(operand.format.with(PixelType::f64).pixel_bytes());
          const double in_buffer = context_.native_storage() == Storage::buffer
                                       ? static_cast<double>(limits.buffer_bytes) / widest
                                       : INFINITY;
          too_many = std::max(too_many, area / std::min(most_pixels_, in_buffer));
          largest = {std::max(largest.width, operand.window.width),
                     std::max(largest.height, operand.window.height)};
          demand.largest_area = std::max(demand.largest_area, area);
        }
      }
    }
    for (int operand = 0; operand < flow.operands; ++operand) {
      for (const Rect needed : itinerary.needed[operand])
        demand.input_area += static_cast<double>(needed.size().area());
    }
  }
  const auto beyond = [&](int length) { return std::max(1.0, 1.0 * length / limits.texture_size); };
  demand.excess = too_many * beyond(largest.width) * beyond(largest.height);
  return demand;
}

Size Tiles::tile_size(const Flow& flow, const Job& job) const {
  // Enough to fill a large GPU, and few enough that a 4K frame makes several.
  constexpr std::int64_t overlapping_pixels = 3 << 20;
  const Rect region = region_of(job);
  if (!std::ranges::all_of(job.outputs,
                           [&](const Surface& output) { return output.size() == region.size(); }))
    return region.size();
  const std::vector<Size> sizes = sizes_of(flow, job.operands, job.output_size);
  const auto lower = [](Size tile) { return Size{tile.width, ceil_div(tile.height, 2)}; };
  Size tile = region.size();
  Demand demand = demand_of(flow, sizes, region, tile);
  while (demand.excess > 1) {
    const Size narrower{ceil_div(tile.width, 2), tile.height};
    const Demand of_lower = demand_of(flow, sizes, region, lower(tile));
    const Demand of_narrower = demand_of(flow, sizes, region, narrower);
    // Whole rows move quickest.
    const bool lowers = of_lower.excess <= 1.05 * of_narrower.excess;
    const Demand& next = lowers ? of_lower : of_narrower;
    if (next.excess > 1 && next.excess > 0.95 * demand.excess) return region.size();
    tile = lowers ? lower(tile) : narrower;
    demand = next;
  }
  while (context_.native_storage() == Storage::buffer && tile.area() > overlapping_pixels) {
    const Demand next = demand_of(flow, sizes, region, lower(tile));
    if (2 * next.input_area > 1.07 * demand.input_area || tile.height < 32) break;
    tile = lower(tile);
    demand = next;
  }
  return tile;
}

void Tiles::run(Runner& runner, const Job& job) {
  constexpr double fewest_pixels = 1 << 16;
  const Rect region = region_of(job);
  if (output_size_ != region.size() || revision_ != job.revision ||
      !std::ranges::equal(operands_, job.operands)) {
    tile_ = tile_size(runner.flow(), job);
    operands_.assign(job.operands.begin(), job.operands.end());
    output_size_ = region.size();
    revision_ = job.revision;
  }
  while (true) {
    try {
      return tile_ == region.size() ? runner.run(job) : run_tiles(runner, job, tile_);
    } catch (const gl::OutOfMemory&) {
      const Size failed = tile_;
      if (job.outputs.front().size() != job.outputs.back().size()) throw;
      most_pixels_ =
          demand_of(runner.flow(), sizes_of(runner.flow(), job.operands, job.output_size), region, failed)
              .largest_area /
          4;
      tile_ = tile_size(runner.flow(), job);
      if (most_pixels_ < fewest_pixels || tile_.area() >= failed.area()) throw;
    }
  }
}

void Tiles::run_tiles(Runner& runner, const Job& job, Size tile) {
  const Rect region = region_of(job);
  std::vector<Surface> outputs(job.outputs.size());
  Job part = job;
  part.outputs = outputs;
  context_.run([&] {
    const gl::Staging::Downloads downloads(context_.staging());
    for (int y = 0; y < region.height; y += tile.height) {
      for (int x = 0; x < region.width; x += tile.width) {
        const Rect rect{x, y, std::min(tile.width, region.width - x),
                        std::min(tile.height, region.height - y)};
        std::ranges::transform(job.outputs, outputs.begin(),
                               [&](const Surface& output) { return output.region(rect); });
        part.region = {region.x + x, region.y + y, rect.width, rect.height};
        runner.run(part, true);
      }
    }
    context_.staging().drain();
  });
}

}  // namespace glconv::graph
