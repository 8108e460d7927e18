#include "graph/tiles.hpp"

#include <algorithm>

#include "core/numbers.hpp"
#include "core/tiling.hpp"
#include "gl/staging.hpp"

namespace glconv::graph {
namespace {

Rect region_of(const Job& job) { return job.region.value_or(Rect::all_of(job.outputs.front().size())); }

}  // namespace

Rect centred(Size size, Rect in) {
  return {in.x + (in.width - size.width) / 2,
          in.y + (in.height - size.height) / 2,
          size.width,
          size.height,
          in.z + (in.depth - size.depth) / 2,
          size.depth};
}

Tiles::Demand Tiles::demand_of(const Flow& flow, std::span<const Size> sizes, Rect region, Size tile) const {
  // The most pixels that a row in a buffer is padded by.
  constexpr int padding = 128;
  const DeviceLimits& limits = context_.caps().info.limits;
  Demand demand;
  Size largest;
  double too_many = 1;
  // Windows at a true edge may be the larger ones.
  for (const Rect rect : {centred(tile, region), placed_in(region, Rect::all_of(tile))}) {
    const Itinerary itinerary(flow, sizes, rect);
    for (const Visit& visit : itinerary.visits) {
      for (const auto* operands : {&visit.operands.inputs, &visit.operands.outputs}) {
        for (const ops::Operand& operand : *operands) {
          const double area =
              (1.0 * operand.window.width + padding) * operand.window.height * operand.window.depth;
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
        demand.input_area += static_cast<double>(needed.size().volume());
    }
  }
  // The step at the limit makes a cut that ends even a slight excess count as progress.
  const auto beyond = [](double share) { return share > 1 ? 2 * share : 1; };
  demand.excess = beyond(too_many) * beyond(1.0 * largest.width / limits.texture_size) *
                  beyond(1.0 * largest.height / limits.texture_size);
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
  Size tile = region.size();
  Demand demand = demand_of(flow, sizes, region, tile);
  const auto halved = [&](int Size::*axis) {
    Size half = tile;
    half.*axis = ceil_div(half.*axis, 2);
    return std::pair(half, half == tile ? demand : demand_of(flow, sizes, region, half));
  };
  while (demand.excess > 1) {
    // Whole planes and rows move quickest.
    auto best = halved(&Size::width);
    for (const auto axis : {&Size::height, &Size::depth}) {
      const auto next = halved(axis);
      if (next.first != tile && next.second.excess <= 1.05 * best.second.excess) best = next;
    }
    if (best.second.excess > 1 && best.second.excess > 0.95 * demand.excess) return region.size();
    std::tie(tile, demand) = best;
  }
  while (context_.native_storage() == Storage::buffer && tile.volume() > overlapping_pixels) {
    const auto next = halved(tile.depth > 1 ? &Size::depth : &Size::height);
    if (2 * next.second.input_area > 1.07 * demand.input_area || (tile.depth == 1 && tile.height < 32)) break;
    std::tie(tile, demand) = next;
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
      if (most_pixels_ < fewest_pixels || tile_.volume() >= failed.volume()) throw;
    }
  }
}

void Tiles::run_tiles(Runner& runner, const Job& job, Size tile) {
  if (runner.has_loop()) return for_parts(job, tile, [&](const Job& part) { runner.run(part); });
  context_.run([&] {
    const gl::Staging::Downloads downloads(context_.staging());
    for_parts(job, tile, [&](const Job& part) { runner.run(part, true); });
    context_.staging().drain();
  });
}

void for_parts(const Job& job, Size tile, FunctionRef<void(const Job&)> run) {
  const Rect region = region_of(job);
  std::vector<Surface> outputs(job.outputs.size());
  Job part = job;
  part.outputs = outputs;
  double done = 0;
  for_tiles(region.size(), tile, [&](Rect rect) {
    std::ranges::transform(job.outputs, outputs.begin(),
                           [&](const Surface& output) { return output.region(rect); });
    part.region = placed_in(region, rect);
    const double share =
        static_cast<double>(rect.size().volume()) / static_cast<double>(region.size().volume());
    part.progress = job.progress.part(std::exchange(done, done + share), share);
    run(part);
  });
}

}  // namespace glconv::graph
