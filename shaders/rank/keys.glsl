// Floats are compared as integers that have their order, since a GPU may flush the smallest to zero.
#if FLOAT64
#define Key double
#define LOWEST (-INFINITE)
#define HIGHEST INFINITE
Key key_of(Real value) { return value; }
Real value_of(Key key) { return key; }
bool is_gap(Key key) { return GAPS != 0 && isnan(key); }
#else
#define Key int
#define LOWEST (-0x7fffffff - 1)
#define HIGHEST 0x7fffffff
int in_order(int bits) { return bits ^ (bits >> 31 & HIGHEST); }
Key key_of(Real value) { return GAPS != 0 && is_missing(value) ? HIGHEST : in_order(floatBitsToInt(value)); }
Real value_of(Key key) { return intBitsToFloat(in_order(key)); }
bool is_gap(Key key) { return GAPS != 0 && key == HIGHEST; }
#endif

// Whether an output is missing, given how many pixels are known and its own.
bool comes_out_missing(int known, Key own) {
  return GAPS != 0 && (known < (SPREADS != 0 ? TAPS : 1) || (KEEPS != 0 && is_gap(own)));
}
