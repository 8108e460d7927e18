// One output by a network of its own. Gaps become the lowest or the highest key in turn, so that the value of
// the fixed rank among all is the wanted one among the known.
Key balanced(Key key, inout int known, inout int remainder) {
  bool gap = is_gap(key);
  known -= int(gap);
  remainder -= gap ? 2 * RANK + 1 : 0;
  bool goes_low = remainder < 0;
  remainder += goes_low ? 2 * TAPS : 0;
  return gap ? (goes_low ? LOWEST : HIGHEST) : key;
}

Real alone(ivec3 corner, int channel) {
  int known = TAPS, remainder = TAPS;
  Real result;
#define INPUT(x, y, z) balanced(key_at(corner + ivec3(x, y, z), channel), known, remainder)
#define OUTPUT(index, key) result = value_of(key)
  ${network}
#undef INPUT
#undef OUTPUT
  return comes_out_missing(known, key_at(corner + ANCHOR, channel)) ? NOT_A_NUMBER : result;
}
