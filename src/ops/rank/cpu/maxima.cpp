// Maxima, at a cost that hardly grows with a box, and with the number of chords for anything else.
#include "core/interruption.hpp"
#include "ops/neighbourhood/blocks.hpp"
#include "ops/rank/cpu/maxima_loops.hpp"
#include "ops/rank/passes.hpp"

namespace glconv::rank {
namespace {

/// A box's long sides along y and z are swept, and the passes do the rest.
struct Plan {
  explicit Plan(const Footprint& footprint) : margin(sides_of(footprint.size()) - 1) {
    constexpr int longest_for_a_pass = 6;
    // A call can be interrupted between passes.
    constexpr int most_offsets = 128;
    for (const int axis : {1, 2}) {
      if (footprint.is_box() && margin[axis] >= longest_for_a_pass) swept[axis] = margin[axis];
    }
    passes = passes_for(footprint.is_box() ? Footprint::box(size_with(margin - swept + 1)) : footprint,
                        most_offsets);
    reads = reads_of(passes) + (swept.y > 0 ? 5 : 0) + (swept.z > 0 ? 5 : 0);
  }

  glm::ivec3 margin;
  /// The part of the margin that sweeps use up.
  glm::ivec3 swept{};
  std::vector<Pass> passes;
  double reads = 0;
};

class Maxima final : public Method {
 public:
  Maxima(std::shared_ptr<const Plan> plan, int key_bytes)
      : plan_(std::move(plan)), loops_(maxima_loops(key_bytes)) {}

  void run(Block source, Block result, Size size, bool) override {
    // Below this, packing and unpacking take longer than they save.
    constexpr double reads_worth_packing = 30;
    const Size source_size = size_with(sides_of(size) + plan_->margin);
    Levels levels;
    if (plan_->reads < reads_worth_packing || size.height < packed_bands ||
        !loops_.find_levels(source, source_size, levels))
      return apply(loops_.keys, source, result, size);
    const Size band{size.width, ceil_div(size.height, packed_bands), size.depth};
    const Size packed_size = size_with(sides_of(band) + plan_->margin);
    const Block packed = Block::in(packed_source_, packed_size, source.pixel);
    const Block packed_result = Block::in(packed_result_, band, source.pixel);
    loops_.pack(source, source_size, levels, band.height, packed_size.height, packed);
    apply(loops_.bits, packed, packed_result, band);
    loops_.unpack(packed_result, levels, band.height, result, size);
  }

 private:
  void apply(const Combining& loops, Block table, Block result, Size size) {
    const glm::ivec3 swept = plan_->swept;
    const glm::ivec3 held = sides_of(size) + plan_->margin;
    for (int y = 0; swept.z > 0 && y < held.y; ++y)
      loops.sweep(table.at({0, y, 0}), held.x * table.pixel, table.plane, size.depth, swept.z + 1);
    for (int z = 0; swept.y > 0 && z < held.z - swept.z; ++z)
      loops.sweep(table.at({0, 0, z}), held.x * table.pixel, table.row, size.height, swept.y + 1);
    for (const Pass& pass : plan_->passes) {
      if (plan_->passes.size() > 8) stop_if_interrupted();
      offsets_.clear();
      for (const glm::ivec3 offset : pass.offsets) offsets_.push_back(table.offset(offset));
      loops.gather(table, offsets_, pass.target == Pass::Target::table ? table : result,
                   size_with(sides_of(size) + pass.margin), pass.target == Pass::Target::more_of_result);
    }
  }

  std::shared_ptr<const Plan> plan_;
  MaximaLoops loops_;
  std::vector<std::ptrdiff_t> offsets_;
  cpu::Buffer<std::byte> packed_source_;
  cpu::Buffer<std::byte> packed_result_;
};

}  // namespace

Approach by_passes(const SpecPtr& spec) {
  const auto plan = std::make_shared<const Plan>(spec->around.footprint);
  return {.make = [=] { return std::make_unique<Maxima>(plan, key_bytes(*spec)); },
          .block =
              [=](Size output) {
                return neighbourhood::block_within(20e3, output, spec->around.footprint.size(),
                                                   pixel_bytes(*spec));
              },
          .seconds = plan->reads * vectors_per_group() * key_bytes(*spec) / group_bytes * seconds_per_cycle};
}

}  // namespace glconv::rank
