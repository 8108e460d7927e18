#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

// Selection networks for a pile of outputs whose windows overlap. They are made here for the shaders, for the
// CPU's interpreter and, at compile time, for the CPU's commonest sizes.
//
// What all windows of a pile have in common is sorted once, and values that can no longer have the wanted
// rank are forgotten. The pile is then halved, and each half merges in what only it sees (Adams, 2021).
namespace glconv::rank {

/// The inputs form rows, and each output's window is the last one's, moved on by a row.
struct Pile {
  /// Of the first output, as row * breadth + place in the row, in rising order.
  std::vector<int> window;
  int breadth = 1;
  int outputs = 1;
  int rank = 0;
};

struct Instruction {
  enum class Kind : std::uint8_t {
    /// Slot `low` gets input `a`.
    load,
    /// Slots `low` and `high` get the smaller and the larger of slots `a` and `b`.
    exchange,
    /// Output `b` gets slot `a`.
    store
  };
  /// The slot for what nobody reads.
  static constexpr int unused = 0;

  Kind kind = Kind::load;
  int a = 0;
  int b = 0;
  int low = unused;
  int high = unused;
};

struct Network {
  std::vector<Instruction> instructions;
  int slots = 1;
};

class NetworkBuilder {
 public:
  constexpr explicit NetworkBuilder(const Pile& pile)
      : pile_(pile),
        inputs_((pile.window.back() / pile.breadth + pile.outputs) * pile.breadth),
        values_(inputs_) {
    select(0, pile.outputs, {}, {}, 0);
  }

  /// Without what no output depends on, and with slots that are used again.
  constexpr Network finish() const {
    std::vector<int> readers(values_, 0);
    std::for_each(steps_.rbegin(), steps_.rend(), [&](const Instruction& step) {
      if (!is_needed(step, readers)) return;
      ++readers[step.a];
      if (step.kind == Kind::exchange) ++readers[step.b];
    });
    Allocation allocation{readers, std::vector<int>(values_, Instruction::unused)};
    for (const Instruction& step : steps_) {
      if (!is_needed(step, readers)) continue;
      const bool exchanges = step.kind == Kind::exchange;
      load_row_of(step.a, allocation);
      if (exchanges) load_row_of(step.b, allocation);
      Instruction made{step.kind, allocation.read(step.a), exchanges ? allocation.read(step.b) : step.b};
      if (exchanges) {
        made.low = allocation.write(step.low);
        made.high = allocation.write(step.high);
      }
      allocation.network.instructions.push_back(made);
    }
    return allocation.network;
  }

 private:
  using Kind = Instruction::Kind;
  /// Inputs by their number, or else values in sorted order.
  using List = std::vector<int>;

  struct Allocation {
    std::vector<int> readers_left;
    std::vector<int> slot_of;
    std::vector<int> free = {};
    Network network = {};

    constexpr int read(int value) {
      if (--readers_left[value] == 0) free.push_back(slot_of[value]);
      return slot_of[value];
    }
    constexpr int write(int value) {
      if (readers_left[value] == 0) return Instruction::unused;
      if (free.empty()) free.push_back(network.slots++);
      slot_of[value] = free.back();
      free.pop_back();
      return slot_of[value];
    }
  };
  struct Sorted {
    List inputs;
    List values;
  };

  static constexpr bool is_needed(const Instruction& step, const std::vector<int>& readers) {
    return step.kind == Kind::store || readers[step.low] + readers[step.high] > 0;
  }

  constexpr void load_row_of(int value, Allocation& allocation) const {
    if (value >= inputs_ || allocation.slot_of[value] != Instruction::unused) return;
    const int first = value / pile_.breadth * pile_.breadth;
    for (int input = first; input < first + pile_.breadth; ++input) {
      if (allocation.readers_left[input] > 0)
        allocation.network.instructions.push_back({Kind::load, input, 0, allocation.write(input)});
    }
  }

  static constexpr List part(const List& list, std::size_t first, std::size_t end, std::size_t stride = 1) {
    List some;
    for (std::size_t i = first; i < end; i += stride) some.push_back(list[i]);
    return some;
  }

  /// Batcher's odd-even merge, for any two lengths.
  constexpr List merged(const List& a, const List& b) {
    if (a.empty() || b.empty()) return a.empty() ? b : a;
    List all;
    const auto exchange = [&](int one, int other) {
      steps_.push_back({Kind::exchange, one, other, values_, values_ + 1});
      all.push_back(values_++);
      all.push_back(values_++);
    };
    if (a.size() == 1 && b.size() == 1) {
      exchange(a[0], b[0]);
      return all;
    }
    const List even = merged(part(a, 0, a.size(), 2), part(b, 0, b.size(), 2));
    const List odd = merged(part(a, 1, a.size(), 2), part(b, 1, b.size(), 2));
    all.push_back(even[0]);
    for (std::size_t i = 0; i < odd.size() || i + 1 < even.size(); ++i) {
      if (i < odd.size() && i + 1 < even.size()) {
        exchange(odd[i], even[i + 1]);
      } else {
        all.push_back(i < odd.size() ? odd[i] : even[i + 1]);
      }
    }
    return all;
  }

  /// Whole rows are parted at multiples of a power of two, so that many windows ask for the same parts.
  constexpr std::size_t middle_of(const List& inputs) const {
    const unsigned top = inputs.front() / pile_.breadth + 1;
    const unsigned bottom = inputs.back() / pile_.breadth + 1;
    if (top == bottom || inputs.size() != std::size_t{bottom - top + 1} * pile_.breadth)
      return inputs.size() / 2;
    return std::size_t{(bottom & -std::bit_floor(top ^ bottom)) - top} * pile_.breadth;
  }

  constexpr List sorted(const List& inputs) {
    if (inputs.size() < 2) return inputs;
    const bool may_recur = inputs.size() % pile_.breadth == 0;
    for (auto known = sorted_.rbegin(); may_recur && known != sorted_.rend(); ++known) {
      if (known->inputs == inputs) return known->values;
    }
    const std::size_t middle = middle_of(inputs);
    const List first = sorted(part(inputs, 0, middle));
    List values = merged(first, sorted(part(inputs, middle, inputs.size())));
    if (may_recur) sorted_.push_back({inputs, values});
    return values;
  }

  /// The inputs that all of these outputs see.
  constexpr List common_to(int first, int outputs) const {
    List common;
    for (const int input : pile_.window) {
      int seen = 1;
      while (seen < outputs && std::ranges::binary_search(pile_.window, input - seen * pile_.breadth)) ++seen;
      if (seen == outputs) common.push_back(input + first * pile_.breadth);
    }
    return common;
  }

  /// Of the inputs `seen`, the `candidates` are left, and `below` were too small.
  constexpr void select(int first, int outputs, const List& seen, const List& candidates, int below) {
    const List common = common_to(first, outputs);
    List added;
    std::ranges::set_difference(common, seen, std::back_inserter(added));
    const List fresh = sorted(added);
    // The places in the merged list at which the result may yet turn out to lie.
    const auto unseen = static_cast<int>(pile_.window.size() - common.size());
    const int last = std::min(pile_.rank - below, static_cast<int>(candidates.size() + fresh.size()) - 1);
    const int start = std::max(pile_.rank - below - unseen, 0);
    const auto too_small = [&](const List& other) {
      return std::max(start - static_cast<int>(other.size()), 0);
    };
    const auto in_reach = [&](const List& list, const List& other) {
      return part(list, too_small(other), std::min<std::size_t>(list.size(), last + 1));
    };
    const int dropped = too_small(fresh) + too_small(candidates);
    const List kept = part(merged(in_reach(candidates, fresh), in_reach(fresh, candidates)), start - dropped,
                           last + 1 - dropped);
    if (outputs == 1) return steps_.push_back({Kind::store, kept.front(), first});
    select(first, outputs / 2, common, kept, below + start);
    select(first + outputs / 2, outputs - outputs / 2, common, kept, below + start);
  }

  const Pile& pile_;
  int inputs_;
  /// The inputs, and then two for each exchange.
  int values_;
  /// With values in place of slots.
  std::vector<Instruction> steps_;
  std::vector<Sorted> sorted_;
};

constexpr Network network_for(const Pile& pile) { return NetworkBuilder(pile).finish(); }

constexpr Pile box_pile(int rows, int breadth, int outputs, int rank) {
  Pile pile{{}, breadth, outputs, rank};
  for (int input = 0; input < rows * breadth; ++input) pile.window.push_back(input);
  return pile;
}

}  // namespace glconv::rank
