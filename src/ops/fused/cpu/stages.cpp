#include "ops/fused/cpu/stages.hpp"

#include <algorithm>
#include <utility>

#include <glm/common.hpp>

#include "core/numbers.hpp"

namespace glconv::fused {
namespace {

using program::Code;
using program::Instruction;
using program::Program;

std::vector<bool> find_uniform(const Program& program) {
  std::vector<bool> is_uniform;
  for (const Instruction& one : program.instructions) {
    const bool varies = one.code == Code::pixel || one.code == Code::position || one.code == Code::noise ||
                        one.code == Code::filter;
    is_uniform.push_back(!varies &&
                         std::ranges::all_of(one.arguments(), [&](int from) { return is_uniform[from]; }));
  }
  return is_uniform;
}

/// For each sum or difference, which argument is a product that nothing else uses; or -1.
std::vector<int> find_products(const Program& program, const std::vector<bool>& is_uniform) {
  std::vector<int> uses(program.instructions.size());
  for (const Instruction& one : program.instructions) {
    for (const int argument : one.arguments()) ++uses[argument];
  }
  for (const program::Output& output : program.outputs) {
    for (const int channel : output.channels) ++uses[channel];
  }
  std::vector<int> products;
  for (const Instruction& one : program.instructions) {
    const auto is_product = [&](int side) {
      const int from = one.operands[side];
      return program.instructions[from].code == Code::multiply && uses[from] == 1 && !is_uniform[from];
    };
    const bool sums = one.code == Code::add || one.code == Code::subtract;
    products.push_back(!sums ? -1 : is_product(1) ? 1 : is_product(0) ? 0 : -1);
  }
  return products;
}

void list_stages(const Program& program, Stages& stages) {
  const std::vector<Instruction>& all = program.instructions;
  const std::vector<bool> is_uniform = find_uniform(program);
  const std::vector<int> products = find_products(program, is_uniform);
  std::vector<bool> is_absorbed(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (products[i] >= 0) is_absorbed[all[i].operands[products[i]]] = true;
  }
  std::vector<int> places(all.size());
  const auto append = [&](Stage stage) {
    stages.list.push_back(std::move(stage));
    return static_cast<int>(stages.list.size()) - 1;
  };
  // Filters and outputs read whole rows.
  const auto in_rows = [&](int from) {
    return is_uniform[from] ? append({{Code::negate}, Extra::copy, {places[from]}}) : places[from];
  };
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (is_absorbed[i]) continue;
    Stage stage{.instruction = all[i], .is_uniform = is_uniform[i]};
    for (const int argument : all[i].arguments())
      stage.arguments.push_back(all[i].code == Code::filter ? in_rows(argument) : places[argument]);
    if (const int side = products[i]; side >= 0) {
      const Instruction& product = all[all[i].operands[side]];
      stage.arguments = {places[product.operands[0]], places[product.operands[1]], stage.arguments[1 - side]};
      stage.extra = all[i].code == Code::add ? Extra::multiply_add
                    : side == 0              ? Extra::multiply_subtract
                                             : Extra::subtract_product;
    }
    places[i] = append(std::move(stage));
  }
  for (const program::Output& output : program.outputs) {
    std::vector<int> channels(output.channels.size());
    std::ranges::transform(output.channels, channels.begin(), in_rows);
    stages.outputs.push_back(std::move(channels));
  }
}

glm::ivec2 reach_of(const Stage& stage, const Program& program) {
  return stage.instruction.code == Code::filter ? program.filters[stage.instruction.index].reach()
                                                : glm::ivec2(0);
}

void find_halos(const Program& program, Stages& stages) {
  std::vector<glm::ivec2> of_inputs(program.inputs.size(), glm::ivec2(0));
  for (auto stage = stages.list.rbegin(); stage != stages.list.rend(); ++stage) {
    const glm::ivec2 reach = reach_of(*stage, program);
    for (const int argument : stage->arguments)
      stages.list[argument].halo = glm::max(stages.list[argument].halo, stage->halo + reach);
    if (stage->instruction.code == Code::pixel)
      of_inputs[stage->instruction.index] = glm::max(of_inputs[stage->instruction.index], stage->halo);
    stages.halo = glm::max(stages.halo, stage->halo);
    stages.reach = glm::max(stages.reach, reach);
  }
  // The channels of an input are read together.
  for (Stage& stage : stages.list) {
    if (stage.instruction.code == Code::pixel) stage.halo = of_inputs[stage.instruction.index];
  }
}

/// Stages whose rows are used at once take turns at the same rows, which then stay in the first-level cache.
void assign_rows(const Program& program, Stages& stages) {
  std::vector<Stage>& list = stages.list;
  std::vector<std::size_t> last_use(list.size());
  const auto note_use = [&](int argument, std::size_t user, int top) {
    last_use[argument] = user;
    ++list[argument].readers;
    list[argument].rows =
        std::max(list[argument].rows, round_up(list[argument].halo.y - top, batch_rows) + batch_rows);
  };
  for (std::size_t i = 0; i < list.size(); ++i) {
    for (const int argument : list[i].arguments)
      note_use(argument, i, list[i].halo.y - reach_of(list[i], program).y);
  }
  for (const std::vector<int>& channels : stages.outputs) {
    for (const int channel : channels) note_use(channel, list.size(), 0);
  }

  std::vector<int> free_rows;
  for (std::size_t i = 0; i < list.size(); ++i) {
    Stage& stage = list[i];
    const auto release_arguments = [&] {
      for (const int argument : stage.arguments) {
        if (list[argument].is_uniform || list[argument].rows > batch_rows || last_use[argument] != i)
          continue;
        free_rows.push_back(list[argument].first_row);
        last_use[argument] = 0;
      }
    };
    // All but filters may write over an argument.
    const bool is_filter = stage.instruction.code == Code::filter;
    if (!is_filter) release_arguments();
    if (stage.is_uniform) {
      stage.first_row = stages.uniform_rows++;
    } else if (stage.rows == batch_rows && !free_rows.empty()) {
      stage.first_row = free_rows.back();
      free_rows.pop_back();
    } else {
      stage.first_row = std::exchange(stages.rows, stages.rows + stage.rows);
    }
    if (is_filter) release_arguments();
  }
}

}  // namespace

Stages::Stages(const Program& program) {
  list_stages(program, *this);
  find_halos(program, *this);
  assign_rows(program, *this);
}

}  // namespace glconv::fused
