// A sum is low + high × UNIT. Integers carry into `high`, so that both stay exact. Of floats it takes the huge
// ones, so that neither overflows.
#if INTEGERS
const Real UNIT = 1048576.0;
#else
const Real UNIT = 1073741824.0 * 1073741824.0;
#endif

Part nothing() { return Part(Value(0), Value(0), Value(0)); }

Part of_pixel(Real4 pixel) {
  Value value = Value(pixel), count = Value(0);
#if INTEGERS
  return Part(value, Value(0), count);
#else
#if SKIPS_NAN
  if (PLANES > 2) count = mix(Value(1), Value(0), isnan(value));
  value = mix(value, Value(0), isnan(value));
#endif
  return Part(mix(value, Value(0), greaterThan(abs(value), Value(UNIT))),
              mix(Value(0), value * (Real(1) / UNIT), greaterThan(abs(value), Value(UNIT))), count);
#endif
}

Part joined(Part a, Part b) { return Part(a.low + b.low, a.high + b.high, a.count + b.count); }

// At most 16 carried parts, or 128 pixels, may be joined before the next carry.
Part carried(Part part) {
#if INTEGERS
  Value carry = roundEven(part.low * (Real(1) / UNIT));
  return Part(part.low - carry * UNIT, part.high + carry, part.count);
#else
  return part;
#endif
}

Value result(Part part) {
  Value sum = part.high * UNIT + part.low;
#if MEAN
  Value count = PLANES > 2 ? part.count : Value(pixels);
  // Beside a sum that overflows, `low` is nothing.
  Value huge = mix(clamp(part.high / count, -HIGHEST / UNIT, HIGHEST / UNIT) * UNIT, sum, isinf(part.high));
  return mix(NOT_A_NUMBER, mix(sum / count, huge, isinf(sum)), greaterThan(count, Value(0)));
#else
  return sum;
#endif
}
