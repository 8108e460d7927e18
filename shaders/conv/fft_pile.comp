// Sums across planes: a point of an output plane's spectrum is the sum of that point in each source plane,
// times that in the taps' plane. Each invocation slides a window along the pile, and makes eight planes.
layout(local_size_x = PILE_POINTS, local_size_y = PILE_RUNS) in;

layout(std430, binding = RECORDS_BINDING) readonly restrict buffer source_planes { Wide2 transformed[]; };
layout(std430, binding = PLANES_BINDING) writeonly restrict buffer plane_buffer { Wide2 planes[]; };

// Workgroups go along the pile first, so that their windows overlap in the cache.
uniform ivec2 first_pixel;
uniform int target_depth;

Wide2 plus_product(Wide2 sum, Wide2 a, Wide2 b) { return sum + a.x * b + a.y * Wide2(-b.y, b.x); }

void main() {
  ivec2 job = first_pixel + ivec2(gl_WorkGroupID.xy) * ivec2(8 * PILE_RUNS, PILE_POINTS);
  int first = job.x + 8 * int(gl_LocalInvocationID.y), point = job.y + int(gl_LocalInvocationID.x);
  if (first >= target_depth) return;
  const int area = SIDE * SIDE;
  int pitch = batch_tiles / 2 * area;

#define EACH_SUM(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7)
#define SOURCE(k) transformed[pairs_before(first + k) * area + point]
  Wide2 total[8], v[12], w[4];
#define START(i) total[i] = Wide2(0), v[i + 4] = SOURCE(i);
  EACH_SUM(START)
  for (int tap = 0; tap < taps_deep; tap += 4) {
#define SLIDE(i) v[i] = v[i + 4];
    EACH_SUM(SLIDE)
    // What lies past the last planes is finite, and gets no weight.
#define LOAD(k) \
    v[8 + k] = SOURCE(tap + 8 + k); \
    w[k] = spectrum[min(tap + k, taps_deep - 1) * area + (point & (area - 1))] * Wide(tap + k < taps_deep);
    LOAD(0) LOAD(1) LOAD(2) LOAD(3)
#define TWO(sum, i, k) plus_product(plus_product(sum, v[i + k], w[k]), v[i + k + 1], w[k + 1])
#define ADD(i) total[i] += TWO(TWO(Wide2(0), i, 0), i, 2);
    EACH_SUM(ADD)
  }
  // Swapping the parts before and after a transform inverts it.
#define WRITE(i) if (first + i < target_depth) planes[(first + i) * pitch + point] = total[i].yx;
  EACH_SUM(WRITE)
}
