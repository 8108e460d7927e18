// Values are compared as integers that have their order, since a GPU may flush the smallest to zero, and most are
// slow at doubles.
#if FLOAT64
// The low word, which counts as unsigned, and the high one.
#define Key ivec2
#define LOWEST ivec2(0, -0x7fffffff - 1)
#define HIGHEST ivec2(-1, 0x7fffffff)
Key in_order(Key bits) { return bits ^ (ivec2(bits.y >> 31) & HIGHEST); }
Key bits_of(Real value) { return ivec2(unpackDouble2x32(value)); }
Real value_of(Key key) { return packDouble2x32(uvec2(in_order(key))); }
bool is_less(Key a, Key b) { return a.y < b.y || (a.y == b.y && uint(a.x) < uint(b.x)); }
Key lesser(Key a, Key b) { return is_less(a, b) ? a : b; }
Key greater(Key a, Key b) { return is_less(a, b) ? b : a; }
#else
#define Key int
#define LOWEST (-0x7fffffff - 1)
#define HIGHEST 0x7fffffff
Key in_order(Key bits) { return bits ^ (bits >> 31 & HIGHEST); }
Key bits_of(Real value) { return floatBitsToInt(value); }
Real value_of(Key key) { return intBitsToFloat(in_order(key)); }
bool is_less(Key a, Key b) { return a < b; }
#define lesser min
#define greater max
#endif

Key key_of(Real value) { return GAPS != 0 && is_missing(value) ? HIGHEST : in_order(bits_of(value)); }
bool is_gap(Key key) { return GAPS != 0 && key == HIGHEST; }

// Whether an output is missing, given how many pixels are known and its own.
bool comes_out_missing(int known, Key own) {
  return GAPS != 0 && (known < (SPREADS != 0 ? TAPS : 1) || (KEEPS != 0 && is_gap(own)));
}
