// GLSL leaves min and max of NaN open. Where NaN is skipped, it stands for nothing.
Part nothing() {
  Value infinity = Value(uintBitsToFloat(0x7f800000u));
  return Part(SKIPS_NAN != 0 ? NOT_A_NUMBER : -EXTREME(infinity, -infinity), Value(0), Value(0));
}

Part of_pixel(Real4 pixel) { return Part(Value(pixel), Value(0), Value(0)); }

Part joined(Part a, Part b) {
  Value extreme = EXTREME(a.low, b.low);
#if SKIPS_NAN
  extreme = mix(mix(extreme, a.low, isnan(b.low)), b.low, isnan(a.low));
#elif !INTEGERS
  extreme = mix(mix(extreme, a.low, isnan(a.low)), b.low, isnan(b.low));
#endif
  return Part(extreme, Value(0), Value(0));
}

Part carried(Part part) { return part; }
Value result(Part part) { return part.low; }
