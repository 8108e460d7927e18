// The commonest medians, with their networks written out by the compiler so that values stay in registers.
#include "ops/rank/cpu/baked_network.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/rank/cpu/compiled.cpp"
#include <hwy/foreach_target.h>

#include "ops/rank/cpu/keys-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace glconv::rank::HWY_NAMESPACE {
namespace {

template <class Key, int Rows, int Breadth>
struct Median {
  using K = Keys<Key>;
  using V = typename K::V;
  static constexpr const auto& baked = BakedNetwork<Rows, Breadth>::baked;

  struct Place {
    PileRow row;
    std::array<std::ptrdiff_t, Breadth> offsets;
  };
  template <Instruction::Kind kind>
  using Is = std::integral_constant<Instruction::Kind, kind>;

  static HWY_INLINE bool run(Is<Instruction::Kind::load>, const Place& at, int input, int, V&, V&, V& low,
                             V&) {
    low = K::load(at.row.source + input / Breadth * at.row.source_step + at.offsets[input % Breadth]);
    return true;
  }
  static HWY_INLINE bool run(Is<Instruction::Kind::exchange>, const Place&, int, int, V a, V b, V& low,
                             V& high) {
    low = hn::Min(a, b);
    high = hn::Max(a, b);
    return true;
  }
  static HWY_INLINE bool run(Is<Instruction::Kind::store>, const Place& at, int, int output, V a, V&, V&,
                             V&) {
    K::store(a, at.row.result + output * at.row.result_step);
    return true;
  }

  template <std::size_t... I>
  static HWY_INLINE void run_all(const Place& at, std::index_sequence<I...>) {
    constexpr const auto& all = baked.instructions;
    V slots[baked.slots];
    // A fold expression of this length is beyond some compilers.
    [[maybe_unused]] const bool done[] = {run(Is<all[I].kind>(), at, all[I].a, all[I].b,
                                              slots[all[I].a % baked.slots], slots[all[I].b],
                                              slots[all[I].low], slots[all[I].high])...};
  }

  static void along_row(const PileRow& row) {
    Place at{row, {}};
    std::copy_n(row.row_offsets, Breadth, at.offsets.begin());
    for (; at.row.bytes > 0; at.row.bytes -= K::bytes, at.row.source += K::bytes, at.row.result += K::bytes)
      run_all(at, std::make_index_sequence<baked.count>());
  }
};

using Chooser = CompiledMedian (*)(int rows, int breadth);

template <class Key>
struct OwnMedians {
  static CompiledMedian choose([[maybe_unused]] int rows, [[maybe_unused]] int breadth) {
#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
    if (rows == 3 && breadth == 3) return Median<Key, 3, 3>::along_row;
    if (rows == 5 && breadth == 5) return Median<Key, 5, 5>::along_row;
    if (rows == 7 && breadth == 7) return Median<Key, 7, 7>::along_row;
    if (rows == 3 && breadth == 9) return Median<Key, 3, 9>::along_row;
#endif
    return nullptr;
  }
  static Chooser get() { return choose; }
};

}  // namespace

CompiledMedian own_median(int rows, int breadth, int key_bytes) {
  return for_keys_of<OwnMedians>(key_bytes)(rows, breadth);
}

}  // namespace glconv::rank::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace glconv::rank {

HWY_EXPORT(own_median);

CompiledMedian compiled_median(int rows, int breadth, int key_bytes) {
  return HWY_DYNAMIC_DISPATCH(own_median)(rows, breadth, key_bytes);
}

}  // namespace glconv::rank
#endif
