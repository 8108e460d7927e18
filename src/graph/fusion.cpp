#include "graph/fusion.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/accuracy.hpp"
#include "graph/lowering.hpp"

namespace glconv::graph {
namespace {

using ops::Fusing;

Task task_for(const Flow& flow, int place) {
  return {flow.values[place].operation, pixel_inputs(flow.values[place]), {place}};
}

/// Decides which values are computed together. Each gets a level, counted back from the outputs, and so runs
/// as late as it can. Values of one level that touch form a program.
class Fusion {
 public:
  Fusion(const Flow& flow, bool in_shaders, bool joins_filters)
      : flow_(flow), in_shaders_(in_shaders), notes_(flow.values.size()) {
    find_kinds(joins_filters && !flow.intermediate_type);
    find_levels();
  }

  /// With the level of each.
  std::vector<std::pair<int, Task>> tasks() {
    std::vector<std::pair<int, Task>> tasks;
    for (const auto& [leader, members] : groups()) {
      const int level = notes_[leader].level;
      if (!is_worth_a_program(members)) {
        for (const int member : members) tasks.emplace_back(level, task_for(flow_, member));
        continue;
      }
      std::vector<int> outputs;
      std::ranges::copy_if(members, std::back_inserter(outputs),
                           [&](int member) { return notes_[member].is_stored; });
      tasks.emplace_back(level, lowered(flow_, members, std::move(outputs), in_shaders_));
      if (count(members, Fusing::arithmetic) == 0) tasks.back().second.steps = count(members, Fusing::filter);
    }
    std::ranges::stable_sort(tasks, std::greater(), &std::pair<int, Task>::first);
    return tasks;
  }

 private:
  struct Reader {
    int place;
    ops::Use use;
  };
  struct Note {
    Fusing kind = Fusing::never;
    std::vector<Reader> readers;
    int level = 0;
    /// How far around an output pixel its program needs it.
    int halo = 0;
    /// Whether it is needed as an image, outside the programs that compute it.
    bool is_stored = false;
  };

  void find_kinds(bool joins_filters) {
    const std::vector<bool> is_needed = find_needed(flow_);
    for (int place = 0; place < std::ssize(notes_); ++place) {
      const Value& value = flow_.values[place];
      if (!is_needed[place] || !value.operation) continue;
      computed_.push_back(place);
      for (int i = 0; i < std::ssize(value.inputs); ++i) {
        if (value.operation->use(i) != ops::Use::layout)
          notes_[value.inputs[i]].readers.push_back({place, value.operation->use(i)});
      }
    }
    for (const int place : computed_) {
      const Value& value = flow_.values[place];
      if (value.operation->is_arithmetic() || (joins_filters && computed_.size() > 1))
        notes_[place].kind = value.operation->fusing(flow_.values[value.inputs.front()].format,
                                                     value.format.type, in_shaders_);
    }
    if (!in_shaders_) leave_filters_to_banks();
  }

  /// A long filter that is only an output gains nothing from a program, but may from a bank's transform.
  void leave_filters_to_banks() {
    constexpr int least_reach = 8;
    const auto bank_of = [&](int place) {
      return std::pair(flow_.values[place].inputs.front(), flow_.values[place].operation->bank_key());
    };
    std::map<std::pair<int, std::string>, int> members;
    for (const int place : computed_) {
      if (notes_[place].kind == Fusing::never && reach_of(place) >= least_reach) ++members[bank_of(place)];
    }
    for (const int place : computed_) {
      Note& note = notes_[place];
      if (note.kind != Fusing::filter || !note.readers.empty() || reach_of(place) < least_reach) continue;
      if (const auto bank = bank_of(place); !bank.second.empty() && members[bank] > 1)
        note.kind = Fusing::never;
    }
  }

  int reach_of(int place) const {
    const Reach reach = flow_.values[place].operation->reach().value_or(Reach());
    return std::max({reach.left, reach.right, reach.above, reach.below});
  }

  /// Whether the reader can take the value straight from its own program.
  bool joins(int place, const Reader& reader) const {
    // Each strip computes its halo anew.
    constexpr int widest_halo = 48;
    const Value& value = flow_.values[place];
    const Note& other = notes_[reader.place];
    if (notes_[place].kind == Fusing::never || other.kind == Fusing::never || reader.use != ops::Use::pixels)
      return false;
    if (is_repeated(value)) return other.kind == Fusing::arithmetic;
    const bool is_exact =
        value.operation->exact_type(flow_.values[value.inputs.front()].format.type) == value.format.type;
    const bool rounds = (value.format.type < PixelType::f32 && !is_exact) ||
                        (value.operation->result_type() == PixelType::f32 &&
                         flow_.values[reader.place].format.type == PixelType::f64);
    const int halo = other.halo + reach_of(reader.place);
    return !rounds && (reach_of(place) == 0 || halo == 0 || halo + reach_of(place) <= widest_halo);
  }

  void find_levels() {
    for (const int output : flow_.outputs) notes_[output].is_stored = true;
    for (std::size_t i = computed_.size(); i-- > 0;) {
      const int place = computed_[i];
      Note& note = notes_[place];
      for (const Reader& reader : note.readers)
        note.level = std::max(note.level, notes_[reader.place].level + (joins(place, reader) ? 0 : 1));
      for (const Reader& reader : note.readers) {
        const Note& other = notes_[reader.place];
        const bool is_inside =
            joins(place, reader) && (other.level == note.level || is_repeated(flow_.values[place]));
        if (is_inside) note.halo = std::max(note.halo, other.halo + reach_of(reader.place));
        note.is_stored |= !is_inside;
      }
    }
  }

  /// By their first members.
  std::map<int, std::vector<int>> groups() const {
    std::vector<int> leaders(notes_.size());
    std::iota(leaders.begin(), leaders.end(), 0);
    const auto leader_of = [&](int place) {
      while (leaders[place] != place) place = leaders[place] = leaders[leaders[place]];
      return place;
    };
    for (int place = 0; place < std::ssize(notes_); ++place) {
      if (flow_.values[place].extent != Extent::image) continue;
      // The readers of one image share its loads.
      std::map<int, int> at_level;
      if (notes_[place].kind != Fusing::never) at_level[notes_[place].level] = place;
      for (const Reader& reader : notes_[place].readers) {
        if (notes_[reader.place].kind == Fusing::never || reader.use != ops::Use::pixels) continue;
        const int partner = at_level.try_emplace(notes_[reader.place].level, reader.place).first->second;
        const auto [first, second] = std::minmax({leader_of(partner), leader_of(reader.place)});
        leaders[second] = first;
      }
    }
    std::map<int, std::vector<int>> groups;
    for (const int place : computed_) {
      if (!is_repeated(flow_.values[place]) || notes_[place].is_stored)
        groups[leader_of(place)].push_back(place);
    }
    return groups;
  }

  int count(std::span<const int> members, Fusing kind) const {
    return static_cast<int>(
        std::ranges::count(members, kind, [&](int member) { return notes_[member].kind; }));
  }

  /// In shaders, filters in a row gain nothing over their own variants, but filters side by side do.
  bool is_worth_a_program(std::span<const int> members) const {
    if (count(members, Fusing::arithmetic) > 0) return true;
    std::map<int, int> filters_by_source;
    for (const int member : members) {
      if (notes_[member].kind == Fusing::filter &&
          ++filters_by_source[in_shaders_ ? flow_.values[member].inputs.front() : 0] > 1)
        return true;
    }
    return false;
  }

  const Flow& flow_;
  bool in_shaders_;
  std::vector<Note> notes_;
  /// The values that some operation has to make.
  std::vector<int> computed_;
};

/// A program may turn out to need none of an input, as where a constant chooses the other branch.
void drop_unread(const Flow& flow, std::vector<std::pair<int, Task>>& tasks) {
  std::vector<bool> is_read(flow.values.size());
  for (const int output : flow.outputs) is_read[output] = true;
  for (std::size_t i = tasks.size(); i-- > 0;) {
    Task& task = tasks[i].second;
    if (std::ranges::any_of(task.outputs, [&](int output) { return is_read[output]; })) {
      for (const int input : task.inputs) is_read[input] = true;
    } else {
      task.operation = nullptr;
    }
  }
  std::erase_if(tasks, [](const auto& one) { return !one.second.operation; });
}

/// One task for a conversion and its neighbour, or nothing.
std::optional<Task> with_conversion(const Flow& flow, const Task& first, const Task& second) {
  const Value& between = flow.values[first.outputs.front()];
  const Value& result = flow.values[second.outputs.front()];
  if (first.outputs.size() > 1 || second.inputs.size() > 1 || between.format.type == PixelType::f64 ||
      result.format.type == PixelType::f64)
    return std::nullopt;
  ops::OperationPtr both;
  const std::optional<Tone> for_stores = second.operation->tone_for_stores();
  if (for_stores && !between.operation->result_type()) both = first.operation->storing_through(*for_stores);
  const std::optional<Tone> for_loads = first.operation->tone_for_loads();
  if (for_loads && !both) both = second.operation->loading_through(*for_loads);
  return both ? std::optional(Task{both, first.inputs, second.outputs}) : std::nullopt;
}

/// Takes conversions into the loads and stores of the operations beside them.
void absorb_conversions(Flow& flow, std::vector<std::pair<int, Task>>& tasks) {
  std::vector<int> readers(flow.values.size());
  for (const int output : flow.outputs) ++readers[output];
  for (const auto& [level, task] : tasks) {
    for (const int input : task.inputs) ++readers[input];
  }
  std::map<int, Task*> makers;
  for (auto& [level, task] : tasks) {
    // A task that has grown may now take in the one before it, too.
    while (!task.inputs.empty() && readers[task.inputs.front()] == 1 &&
           makers.contains(task.inputs.front())) {
      Task& maker = *makers[task.inputs.front()];
      std::optional<Task> both = with_conversion(flow, maker, task);
      if (!both) break;
      maker.operation = nullptr;
      task = std::move(*both);
    }
    makers[task.outputs.front()] = &task;
  }
  std::erase_if(tasks, [](const auto& one) { return !one.second.operation; });
}

/// Gathers the tasks that can share work on their input, at the place of the first.
void gather_banks(Flow& flow, std::vector<std::pair<int, Task>>& tasks) {
  std::map<std::tuple<int, PixelType, std::string>, std::vector<Task*>> banks;
  for (auto& [level, task] : tasks) {
    if (std::string key = task.operation->bank_key(); !key.empty())
      banks[{task.inputs.front(), flow.values[task.outputs.front()].format.type, std::move(key)}].push_back(
          &task);
  }
  for (const auto& [key, members] : banks) {
    if (members.size() < 2) continue;
    Task bank{nullptr, members.front()->inputs, {}};
    std::vector<ops::OperationPtr> operations;
    for (Task* member : members) {
      operations.push_back(std::exchange(member->operation, nullptr));
      bank.outputs.push_back(member->outputs.front());
    }
    bank.operation = operations.front()->bank_of(operations);
    *members.front() = std::move(bank);
  }
  std::erase_if(tasks, [](const auto& one) { return !one.second.operation; });
}

}  // namespace

Flow without_fusion(Flow flow) {
  const std::vector<bool> is_needed = find_needed(flow);
  for (int place = 0; place < std::ssize(flow.values); ++place) {
    if (is_needed[place] && flow.values[place].operation) flow.tasks.push_back(task_for(flow, place));
  }
  return flow;
}

Flow with_fusion(Flow flow, bool in_shaders, bool joins_filters) {
  std::vector<std::pair<int, Task>> tasks = Fusion(flow, in_shaders, joins_filters).tasks();
  if (tasks.size() > 1) drop_unread(flow, tasks);
  if (tasks.size() > 1) absorb_conversions(flow, tasks);
  if (tasks.size() > 1 && joins_filters) gather_banks(flow, tasks);
  for (auto& [level, task] : tasks) flow.tasks.push_back(std::move(task));
  return flow;
}

}  // namespace glconv::graph
