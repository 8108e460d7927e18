// These go by the bits, since compilers may assume that arithmetic is finite.
#if FLOAT64
uint magnitude_bits(Real value) {
  uvec2 words = unpackDouble2x32(value);
  return words.y & 0x7fffffffu | min(words.x, 1u);
}
#define INFINITY_BITS 0x7ff00000u
#else
uint magnitude_bits(Real value) { return floatBitsToUint(value) & 0x7fffffffu; }
#define INFINITY_BITS 0x7f800000u
#endif

bool is_nan(Real value) { return magnitude_bits(value) > INFINITY_BITS; }
bool is_non_finite(Real value) { return magnitude_bits(value) >= INFINITY_BITS; }
