// Each Real4 is one value of four pixels side by side. GLSL leaves the results for NaN, Inf and negative
// arguments open, and its logarithm and angles coarse, so those are settled here.
#define INFINITE Real4(uintBitsToFloat(0x7f800000u))
#define NOT_A_NUMBER Real4(uintBitsToFloat(0x7fc00000u))

Real4 or_nan(Real4 result, Real4 argument) { return mix(result, argument, isnan(argument)); }
bvec4 is_negative(Real4 a) { return lessThan(a, Real4(0)); }

Real4 min_of(Real4 a, Real4 b) { return or_nan(or_nan(min(a, b), a), b); }
Real4 max_of(Real4 a, Real4 b) { return or_nan(or_nan(max(a, b), a), b); }
Real4 sqrt_of(Real4 a) { return mix(sqrt(a), NOT_A_NUMBER, is_negative(a)); }

// A GPU multiplies by the reciprocal, which is zero for the largest numbers.
Real4 quotient(Real4 a, Real4 b) {
  Real4 scale = mix(Real4(1), Real4(1.0 / 4294967296.0), greaterThan(abs(b), Real4(1e30)));
  PRECISE Real4 result = a / (b * scale) * scale;
  return result;
}

Real4 hypot_of(Real4 a, Real4 b) {
#if FLOAT64
  const double far = 1e120lf, shift = 5.260135901548374e210lf;  // 2^700
#else
  const float far = 1e15, shift = 1.2379400392853803e27;  // 2^90
#endif
  Real4 larger = max(abs(a), abs(b));
  bvec4 is_huge = greaterThan(larger, Real4(far)), is_tiny = lessThan(larger, Real4(1.0 / far));
  Real4 scale = mix(mix(Real4(1), Real4(1.0 / shift), is_huge), Real4(shift), is_tiny);
  PRECISE Real4 result = sqrt((a * scale) * (a * scale) + (b * scale) * (b * scale)) *
                         mix(mix(Real4(1), Real4(shift), is_huge), Real4(1.0 / shift), is_tiny);
  return result;
}

uvec4 mixed(uvec4 bits) {
  bits = (bits ^ bits >> 16u) * 0x85ebca6bu;
  bits = (bits ^ bits >> 13u) * 0xc2b2ae35u;
  return bits ^ bits >> 16u;
}

Real4 noise_at(Real4 seed, uint stream, ivec4 columns, int row, int plane) {
  uvec4 key = mixed(mixed(uvec4(ivec4(seed))) + 0x9e3779b9u * (stream + 1u) + 0x632be5abu * uint(plane));
  return Real4(mixed(mixed(mixed(key + uint(row)) + uvec4(columns)) ^ key) >> 8u) * (1.0 / 16777216.0);
}

ivec4 clamped_place(Real4 place, int count) {
  return ivec4(mix(clamp(place, Real4(0), Real4(count - 1)), Real4(0), isnan(place)));
}

#if !FLOAT64
const float half_turn = 3.14159265358979;

vec4 exp_of(vec4 a) {
  vec4 power = mix(exp(clamp(a, -104.0, 88.7228)), INFINITE, greaterThan(a, vec4(88.7228)));
  return or_nan(mix(power, vec4(0), lessThan(a, vec4(-103))), a);
}

vec4 log_of(vec4 a) {
  // The fraction lies between the square roots of 1/2 and 2.
  ivec4 exponent = floatBitsToInt(a) - 0x3f3504f3 >> 23;
  vec4 fraction = intBitsToFloat(floatBitsToInt(a) - (exponent << 23));
  vec4 s = (fraction - 1.0) / (fraction + 1.0), t = s * s;
  vec4 series = t * (2.0 / 3.0 + t * (2.0 / 5.0 + t * (2.0 / 7.0 + t * (2.0 / 9.0))));
  vec4 result = vec4(exponent) * 0.693147180559945 + (s * series + 2.0 * s);
  result = mix(mix(result, -INFINITE, lessThan(a, vec4(1.17549435e-38))), a, isinf(a));
  return or_nan(mix(result, NOT_A_NUMBER, is_negative(a)), a);
}

// The sine of a + pi * lead.
vec4 wave(vec4 a, float lead) {
  vec4 turns = roundEven(a * (1.0 / half_turn) + lead);
  PRECISE vec4 rest = a - (turns - lead) * 3.140625 - (turns - lead) * 9.67653589793e-4;
  vec4 r = clamp(rest, -2.0, 2.0), t = r * r;
  vec4 series = 1.0 / 120.0 + t * (-1.0 / 5040.0 + t * (1.0 / 362880.0 + t * (-1.0 / 39916800.0 + t / 6227020800.0)));
  vec4 sine = clamp(r + r * t * (-1.0 / 6.0 + t * series), -1.0, 1.0);
  sine = mix(-sine, sine, equal(floor(turns * 0.5), turns * 0.5));
  return or_nan(mix(sine, NOT_A_NUMBER, isinf(a)), a);
}

// Zeros count as positive.
vec4 atan2_of(vec4 y, vec4 x) {
  vec4 up = abs(y), across = abs(x);
  vec4 slope = mix(quotient(min(up, across), max(up, across)), sign(up), equal(up, across));
  bvec4 is_high = greaterThan(slope, vec4(0.41421356));
  vec4 s = mix(slope, (slope - 1.0) / (slope + 1.0), is_high), t = s * s;
  vec4 series = 1.0 / 9.0 + t * (-1.0 / 11.0 + t * (1.0 / 13.0 + t * (-1.0 / 15.0 + t / 17.0)));
  vec4 angle = s + s * t * (-1.0 / 3.0 + t * (1.0 / 5.0 + t * (-1.0 / 7.0 + t * series)));
  angle = mix(angle, angle + half_turn / 4.0, is_high);
  angle = mix(angle, half_turn / 2.0 - angle, greaterThan(up, across));
  angle = mix(angle, half_turn - angle, is_negative(x));
  return or_nan(or_nan(mix(angle, -angle, is_negative(y)), x), y);
}
#endif
