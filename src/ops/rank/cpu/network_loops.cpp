#include "ops/rank/cpu/network_loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/rank/cpu/network_loops.cpp"
#include <hwy/foreach_target.h>

#include "ops/rank/cpu/keys-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace glconv::rank::HWY_NAMESPACE {
namespace {

template <class Key>
struct OwnLoops {
  using K = Keys<Key, interpreted_vector_bytes>;

  static HWY_INLINE void copy_group(const std::byte* from, std::byte* to) {
#pragma GCC unroll 4
    for (int i = 0; i < group_bytes; i += K::bytes) K::store(K::load(from + i), to + i);
  }

  static void interpret(const Script& script, const std::byte* source, std::byte* result, std::byte* slots) {
    const auto slot = [slots](std::size_t word) { return slots + 8 * word; };
    const Script::Exchange* exchange = script.exchanges.data();
    const Script::Move* move = script.moves.data();
    for (const auto [kind, count] : script.runs) {
      if (kind == Instruction::Kind::load) {
        for (const auto* end = move + count; move != end; ++move)
          copy_group(source + move->offset, slot(move->slot));
      } else if (kind == Instruction::Kind::store) {
        for (const auto* end = move + count; move != end; ++move)
          copy_group(slot(move->slot), result + move->offset);
      } else {
#pragma GCC unroll 2
        for (const auto* end = exchange + count; exchange != end; ++exchange) {
          const auto [a, b, low, high] = *exchange;
#pragma GCC unroll 4
          for (int i = 0; i < group_bytes; i += K::bytes) {
            const auto one = K::load(slot(a) + i);
            const auto other = K::load(slot(b) + i);
            K::store(hn::Min(one, other), slot(low) + i);
            K::store(hn::Max(one, other), slot(high) + i);
          }
        }
      }
    }
  }

  static void balance(const std::byte* source, std::span<const std::ptrdiff_t> offsets, int rank,
                      std::byte* to) {
    const auto count = static_cast<Key>(offsets.size());
    for (int i = 0; i < group_bytes; i += K::bytes) {
      // The remainder of (2 rank + 1) known / (2 count), whose quotient is the rank among the known.
      auto remainder = K::all(count);
      std::byte* own = to + i;
      for (const std::ptrdiff_t offset : offsets) {
        const auto keys = K::load(source + offset + i);
        const auto is_gap = hn::Eq(keys, K::all(K::highest));
        remainder = hn::Sub(remainder, hn::IfThenElseZero(is_gap, K::all(2 * rank + 1)));
        const auto goes_low = hn::Lt(remainder, K::all(0));
        remainder = hn::Add(remainder, hn::IfThenElseZero(goes_low, K::all(2 * count)));
        K::store(hn::IfThenElse(goes_low, K::all(K::lowest), keys), own);
        own += group_bytes;
      }
    }
  }

  static bool finds_gap(const std::byte* source, std::span<const std::ptrdiff_t> offsets) {
    auto largest = K::all(K::lowest);
    for (const std::ptrdiff_t offset : offsets) {
      for (int i = 0; i < group_bytes; i += K::bytes)
        largest = hn::Max(largest, K::load(source + offset + i));
    }
    return !hn::AllFalse(typename K::D(), hn::Eq(largest, K::all(K::highest)));
  }

  static NetworkLoops get() {
    if constexpr (std::is_signed_v<Key>) return {interpret, balance, finds_gap};
    return {interpret, nullptr, nullptr};
  }
};

}  // namespace

NetworkLoops own_network_loops(int key_bytes) { return for_keys_of<OwnLoops>(key_bytes); }

}  // namespace glconv::rank::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::rank {

HWY_EXPORT(own_network_loops);

NetworkLoops network_loops(int key_bytes) { return HWY_DYNAMIC_DISPATCH(own_network_loops)(key_bytes); }

}  // namespace glconv::rank
#endif
