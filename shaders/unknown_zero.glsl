// Compilers keep addresses and other results for their next use, and unroll loops to start all loads at once,
// even where the values then spill. Adding a multiple of this uniform, which is never set, makes a value look new
// and a loop's length unknown.
#if HIDES_INDICES
uniform int unknown_zero;
#else
const int unknown_zero = 0;
#endif
