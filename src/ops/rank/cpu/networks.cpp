// Ranks by selection networks. Each lane of a vector has a column of its own.
#include <mutex>

#include "core/fail.hpp"
#include "ops/neighbourhood/blocks.hpp"
#include "ops/rank/cpu/network_loops.hpp"
#include "ops/rank/piled.hpp"

namespace glconv::rank {
namespace {

double cycles_per_group(double exchanges, bool is_compiled) {
  if (is_compiled) return exchanges * 0.7 * vectors_per_group();
  return exchanges * 3.2 * std::max(vectors_per_group(), 1.0 * group_bytes / interpreted_vector_bytes);
}

int axis_of_piles(const Spec& spec) {
  const Size size = spec.around.footprint.size();
  return size.depth > size.height ? 2 : 1;
}

CompiledMedian compiled_for(const Spec& spec) {
  const Footprint& footprint = spec.around.footprint;
  if (!footprint.is_box() || spec.rank != spec.count() / 2) return nullptr;
  const int rows = sides_of(footprint.size())[axis_of_piles(spec)];
  return compiled_median(rows, spec.count() / rows, key_bytes(spec));
}

/// What the threads share. Networks are made when they are first needed.
class Plan {
 public:
  explicit Plan(SpecPtr given) : spec(std::move(given)) {
    const glm::ivec3 sides = sides_of(spec->around.footprint.size());
    // Taller piles share more, but their slots leave the first-level cache.
    outputs = compiled != nullptr        ? compiled_outputs
              : sides[axis] == 1         ? 1
              : axis == 2 || sides.z > 1 ? 8
                                         : 16;
  }

  struct Made {
    Made(const Spec& of, int along, int count, bool is_interpreted)
        : piled(of.around.footprint, along, count, of.rank),
          network(is_interpreted ? network_for(piled.pile) : Network()) {}
    Piled piled;
    Network network;
  };
  const Made& pile() { return made(pile_, outputs); }
  /// For a single output, which is what lanes with gaps take.
  const Made& single() { return made(single_, 1); }

  SpecPtr spec;
  int axis = axis_of_piles(*spec);
  int outputs = 1;
  CompiledMedian compiled = compiled_for(*spec);

 private:
  const Made& made(std::optional<Made>& place, int count) {
    const std::lock_guard lock(mutex_);
    if (!place) place.emplace(*spec, axis, count, count == 1 || compiled == nullptr);
    return *place;
  }

  std::mutex mutex_;
  std::optional<Made> pile_;
  std::optional<Made> single_;
};

Script script_for(const Network& network, FunctionRef<std::ptrdiff_t(int input)> input_offset,
                  std::ptrdiff_t output_step) {
  const auto word = [](int slot) { return static_cast<std::uint16_t>(slot * Script::words_per_slot); };
  Script script;
  for (const auto& [kind, a, b, low, high] : network.instructions) {
    if (script.runs.empty() || script.runs.back().kind != kind) script.runs.push_back({kind, 0});
    ++script.runs.back().count;
    if (kind == Instruction::Kind::load) script.moves.push_back({input_offset(a), word(low)});
    if (kind == Instruction::Kind::store) script.moves.push_back({b * output_step, word(a)});
    if (kind == Instruction::Kind::exchange)
      script.exchanges.push_back({word(a), word(b), word(low), word(high)});
  }
  return script;
}

class Networks final : public Method {
 public:
  explicit Networks(std::shared_ptr<Plan> plan) : plan_(std::move(plan)) {}

  void run(Block source, Block result, Size size, bool skips_gaps) override {
    if (skips_gaps && sorts_gaps()) {
      if (!sorting_) sorting_ = by_sorting(plan_->spec).make();
      return sorting_->run(source, result, size, true);
    }
    lay_out(source, result);
    const glm::ivec3 step = made_.piled.step * (plan_->outputs - 1) + 1;
    const std::ptrdiff_t bytes = size.width * source.pixel;
    for (int z = 0; z < size.depth; z += step.z) {
      for (int y = 0; y < size.height; y += step.y) {
        const std::byte* const from = source.at({0, y, z});
        std::byte* const to = result.at({0, y, z});
        if (plan_->compiled != nullptr)
          plan_->compiled({from, source_step_, row_offsets_.data(), to, result_step_, bytes});
        for (std::ptrdiff_t i = 0; plan_->compiled == nullptr && i < bytes; i += group_bytes)
          loops_.interpret(script_, from + i, to + i, slots_.row());
      }
    }
    if (skips_gaps) mend_gaps(source, result, size);
  }

 private:
  /// Whether sorting is quicker than a network for each output.
  bool sorts_gaps() {
    const Spec& spec = *plan_->spec;
    if (!sorts_gaps_) {
      const double cycles = cycles_per_group(exchanges_per_output(spec, 1, 1), false);
      sorts_gaps_ =
          cycles * seconds_per_cycle * key_bytes(spec) / group_bytes > by_sorting(plan_->spec).seconds;
    }
    return *sorts_gaps_;
  }

  void lay_out(Block source, Block result) {
    const std::array layout = {source.row, source.plane, result.row, result.plane};
    if (std::exchange(layout_, layout) == layout) return;
    const Piled& piled = made_.piled;
    const auto offset_of = [&](int input) { return source.offset(piled.place_of(input)); };
    source_step_ = source.offset(piled.step);
    result_step_ = result.offset(piled.step);
    row_offsets_.clear();
    for (const glm::ivec3 place : piled.row_places) row_offsets_.push_back(source.offset(place));
    window_.resize(piled.pile.window.size());
    std::ranges::transform(piled.pile.window, window_.begin(), offset_of);
    if (plan_->compiled != nullptr) return;
    script_ = script_for(made_.network, offset_of, result_step_);
    slots_.reshape(1, std::ptrdiff_t{made_.network.slots} * group_bytes);
  }

  /// Computes again the groups that meet a gap. Each lane then wants another rank, so they share nothing.
  void mend_gaps(Block source, Block result, Size size) {
    if (single_.runs.empty()) {
      const Plan::Made& single = plan_->single();
      const std::vector<int>& window = single.piled.pile.window;
      const auto balanced = [&](int input) {
        return (std::ranges::lower_bound(window, input) - window.begin()) * group_bytes;
      };
      single_ = script_for(single.network, balanced, 0);
      gap_slots_.reshape(2, std::max<std::ptrdiff_t>(single.network.slots, std::ssize(window)) * group_bytes);
    }
    for (int row = 0; row < size.height * size.depth; ++row) {
      const glm::ivec3 place(0, row % size.height, row / size.height);
      for (std::ptrdiff_t i = 0; i < size.width * source.pixel; i += group_bytes) {
        if (!loops_.finds_gap(source.at(place) + i, window_)) continue;
        loops_.balance(source.at(place) + i, window_, plan_->spec->rank, gap_slots_.row(0));
        loops_.interpret(single_, gap_slots_.row(0), result.at(place) + i, gap_slots_.row(1));
      }
    }
  }

  std::shared_ptr<Plan> plan_;
  const Plan::Made& made_ = plan_->pile();
  NetworkLoops loops_ = network_loops(key_bytes(*plan_->spec));
  std::optional<bool> sorts_gaps_;
  std::unique_ptr<Method> sorting_;

  std::array<std::ptrdiff_t, 4> layout_{};
  std::ptrdiff_t source_step_ = 0;
  std::ptrdiff_t result_step_ = 0;
  std::vector<std::ptrdiff_t> row_offsets_;
  std::vector<std::ptrdiff_t> window_;
  Script script_;
  Script single_;
  cpu::Buffer<std::byte> slots_;
  cpu::Buffer<std::byte> gap_slots_;
};

}  // namespace

bool has_compiled_network(const Spec& spec) { return compiled_for(spec) != nullptr; }

Approach by_network(const SpecPtr& spec) {
  const Size footprint = spec->around.footprint.size();
  // With all inputs of a pile held three times over, the slots can still be named.
  if (footprint.volume() > Script::most_slots / 6)
    fail<Unsupported>("the footprint is too large for a network");
  const auto plan = std::make_shared<Plan>(spec);
  constexpr double seconds_to_lay_an_exchange = 100e-9;
  const double exchanges = exchanges_per_output(*spec, plan->axis, plan->outputs);
  const double cycles = cycles_per_group(exchanges, plan->compiled != nullptr);
  return {.make = [=] { return std::make_unique<Networks>(plan); },
          .block =
              [=](Size output) {
                return neighbourhood::block_within(20e3, output, footprint, pixel_bytes(*spec));
              },
          .step = {group_bytes / key_bytes(*spec), plan->axis == 1 ? plan->outputs : 1,
                   plan->axis == 2 ? plan->outputs : 1},
          .seconds = cycles * seconds_per_cycle * key_bytes(*spec) / group_bytes,
          .setup_seconds =
              plan->compiled != nullptr ? 0 : exchanges * plan->outputs * seconds_to_lay_an_exchange};
}

}  // namespace glconv::rank
