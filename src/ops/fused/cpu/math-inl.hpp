// Vector functions that are right for every argument. Highway includes this once for each target.
#if defined(GLCONV_FUSED_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GLCONV_FUSED_MATH_INL
#undef GLCONV_FUSED_MATH_INL
#else
#define GLCONV_FUSED_MATH_INL
#endif

#include <cmath>
#include <limits>
#include <numbers>

// clang-format off
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace glconv::fused::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
struct Math {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  using Limits = std::numeric_limits<T>;

  static HWY_INLINE V all(double value) { return hn::Set(D(), static_cast<T>(value)); }
  static HWY_INLINE V one_if(hn::Mask<D> condition) { return hn::IfThenElseZero(condition, all(1)); }
  static HWY_INLINE auto is_nan(V a) { return hn::Not(hn::Eq(a, a)); }

  /// The standard library's answer, for the rare vectors that are beyond the quick way.
  static HWY_NOINLINE V by_lane(V a, double (*function)(double)) {
    HWY_ALIGN T first[HWY_LANES(T)];
    hn::Store(a, D(), first);
    for (std::size_t i = 0; i < HWY_LANES(T); ++i) first[i] = static_cast<T>(function(first[i]));
    return hn::Load(D(), first);
  }
  /// The other lanes keep the quick answer, so that no pixel depends on its neighbours.
  static HWY_INLINE V mended(V quick, hn::Mask<D> is_beyond, V a, double (*function)(double)) {
    if (HWY_LIKELY(hn::AllFalse(D(), is_beyond))) return quick;
    return hn::IfThenElse(is_beyond, by_lane(a, function), quick);
  }

  static HWY_INLINE V min(V a, V b) { return hn::IfThenElse(hn::Or(hn::Lt(a, b), is_nan(a)), a, b); }
  static HWY_INLINE V max(V a, V b) { return hn::IfThenElse(hn::Or(hn::Gt(a, b), is_nan(a)), a, b); }

  static HWY_INLINE V hypot(V a, V b) {
    constexpr double safe = sizeof(T) == 4 ? 0x1p100 : 0x1p900;
    const V squares = hn::MulAdd(a, a, hn::Mul(b, b));
    const auto is_tiny = hn::AndNot(hn::Eq(hn::Or(a, b), all(0)), hn::Lt(squares, all(1 / safe)));
    const auto is_huge = hn::Gt(squares, all(safe));
    if (HWY_LIKELY(hn::AllFalse(D(), hn::Or(is_tiny, is_huge)))) return hn::Sqrt(squares);
    constexpr double shift = sizeof(T) == 4 ? 0x1p90 : 0x1p700;
    const V scale = hn::IfThenElse(is_huge, all(1 / shift), hn::IfThenElse(is_tiny, all(shift), all(1)));
    a = hn::Mul(a, scale);
    b = hn::Mul(b, scale);
    return hn::Div(hn::Sqrt(hn::MulAdd(a, a, hn::Mul(b, b))), scale);
  }

  static HWY_INLINE V exp(V a) {
    constexpr double safe = sizeof(T) == 4 ? 88 : 706;
    const V vanishing = all(sizeof(T) == 4 ? -104 : -746);
    const V power = hn::Exp(D(), hn::IfThenElseZero(hn::Gt(a, vanishing), hn::Min(a, all(safe))));
    return mended(hn::IfThenElse(hn::Gt(a, vanishing), power, hn::IfThenElseZero(is_nan(a), a)),
                  hn::Gt(a, all(safe)), a, [](double x) { return std::exp(x); });
  }

  static HWY_INLINE V log(V a) {
    const auto is_usual = hn::And(hn::Gt(a, all(0)), hn::Le(a, all(Limits::max())));
    const V special =
        hn::IfThenElse(hn::Eq(a, all(0)), all(-INFINITY), hn::IfThenElse(hn::Lt(a, all(0)), all(NAN), a));
    return hn::IfThenElse(is_usual, hn::Log(D(), hn::IfThenElse(is_usual, a, all(1))), special);
  }

  template <bool Cosine>
  static HWY_INLINE V wave(V a) {
    constexpr double safe = 39000;
    const V number = hn::IfThenElseZero(hn::Le(hn::Abs(a), all(safe)), a);
    const V value = Cosine ? hn::Cos(D(), number) : hn::Sin(D(), number);
    return mended(hn::IfThenElse(is_nan(a), a, hn::Min(hn::Max(value, all(-1)), all(1))),
                  hn::Gt(hn::Abs(a), all(safe)), a,
                  [](double x) { return Cosine ? std::cos(x) : std::sin(x); });
  }

  /// Zeros count as positive.
  static HWY_INLINE V atan2(V y, V x) {
    const V up = hn::Abs(y);
    const V across = hn::Abs(x);
    const auto is_steep = hn::Gt(up, across);
    const V slope = hn::Div(hn::IfThenElse(is_steep, across, up), hn::IfThenElse(is_steep, up, across));
    V angle = hn::Atan(D(), hn::IfThenElse(hn::Eq(up, across), one_if(hn::Gt(up, all(0))), slope));
    angle = hn::IfThenElse(is_steep, hn::Sub(all(std::numbers::pi / 2), angle), angle);
    angle = hn::IfThenElse(hn::Lt(x, all(0)), hn::Sub(all(std::numbers::pi), angle), angle);
    angle = hn::IfThenElse(hn::Lt(y, all(0)), hn::Neg(angle), angle);
    return hn::IfThenElse(hn::Or(is_nan(x), is_nan(y)), all(NAN), angle);
  }
};

}  // namespace glconv::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
