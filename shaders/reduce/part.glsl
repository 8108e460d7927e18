// What some pixels come to. Of its three planes, the first PLANES are in use.
struct Part {
  Value low, high, count;
};

uniform Real pixels;

#define NOT_A_NUMBER Value(uintBitsToFloat(0x7fc00000u))
#if CHANNELS == 1
#define greaterThan(a, b) ((a) > (b))
#endif

${statistic}

Part joined(Part a, Part b, Part c, Part d) { return joined(joined(a, b), joined(c, d)); }

Part kept_if(bool inside, Part part) {
  Part none = nothing();
  return Part(inside ? part.low : none.low, inside ? part.high : none.high, inside ? part.count : none.count);
}

Part of_planes(Real4 low, Real4 high, Real4 count) {
  return Part(Value(low), PLANES > 1 ? Value(high) : Value(0), PLANES > 2 ? Value(count) : Value(0));
}

Real4 widened(Value value) {
#if CHANNELS == 1
  return Real4(value);
#else
  Real4 wide = Real4(0);
  for (int channel = 0; channel < CHANNELS; ++channel) wide[channel] = value[channel];
  return wide;
#endif
}
