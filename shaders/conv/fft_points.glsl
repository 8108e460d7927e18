// Each invocation holds POINTS complex numbers. Their indices are always literals, so they stay in registers.
Wide2 v[POINTS];

shared Wide scratch[SHARED_VALUES];

void synchronize() {
  memoryBarrierShared();
  barrier();
}

Wide2 times(Wide2 a, Wide2 b) { return Wide2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
Wide2 times_minus_i(Wide2 a) { return Wide2(a.y, -a.x); }

// Beside points of float64 there is no room to load many factors at once. This makes a load wait for a point.
int zero_after(Wide2 point) { return WIDE_IS_DOUBLE * unknown_zero * int(point.x > 0.0); }

// Shared memory has room for one part of the numbers at a time. Two turns of these move both parts.
#define GIVE(j, place) scratch[place] = v[j].x;
#define TAKE(j, place) v[j] = Wide2(v[j].y, scratch[place]);

// Swapping the parts before and after a transform inverts it. This does the first swap, and store_pair the second.
void filter_points(int first) {
#define FILTER(j) \
  if (j % 8 == 0) first += zero_after(v[max(j - 1, 0)]); \
  v[j] = times(v[j], spectrum[first + j * INVOCATIONS]).yx;
  EACH_POINT(FILTER)
}

${transforms}
