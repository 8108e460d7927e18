// Computes flagged cells again by the definition, in which a zero weight meets no NaN. A workgroup takes one
// cell, and goes through the kernel in chunks whose pixels fit its shared memory. Each invocation makes four
// or eight sums of one row.
layout(local_size_x = CELL_HEIGHT, local_size_y = RUNS_ACROSS) in;

const int weight_quads = (KERNEL_WIDTH + 3) / 4;
const int chunks_across = (KERNEL_WIDTH + CHUNK_WIDTH - 1) / CHUNK_WIDTH;
const int plane_chunks = chunks_across * ((KERNEL_HEIGHT + CHUNK_HEIGHT - 1) / CHUNK_HEIGHT);
const int chunks = plane_chunks * KERNEL_DEPTH;

// The latest chunks, counted from 1, whose pixels are not all zeros, and not all finite.
shared int latest_with_values, latest_non_finite;
// The latest after which some sum is not NaN. Nothing that is added to a NaN changes it.
shared int latest_unsettled;

void synchronize() {
  memoryBarrierShared();
  barrier();
}

void stage(ivec2 from, ivec2 size, int chunk) {
  int quads = CELL_WIDTH / 4 + (size.x + 3) / 4;
  Px magnitudes = Px(0);
  for (int i = int(gl_LocalInvocationIndex); i < quads * (CELL_HEIGHT + size.y - 1); i += RUNS_ACROSS * CELL_HEIGHT) {
    ivec2 at = ivec2(i % quads * 4, i / quads);
    Px a, b, c, d;
    load_quad_anywhere(from.x + at.x, source_row(from.y + at.y), a, b, c, d);
    put_shared(at.x, at.y, a, b, c, d);
    magnitudes += abs(a) + abs(b) + abs(c) + abs(d);
  }
  if (any_non_finite(magnitudes)) atomicMax(latest_non_finite, chunk + 1);
  if (magnitudes != Px(0)) atomicMax(latest_with_values, chunk + 1);
}

#if BLOCK_WIDTH == 8
#define EACH_SUM(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7)
#else
#define EACH_SUM(DO) DO(0) DO(1) DO(2) DO(3)
#endif
#if LANES == 1
#define all_lanes_nan is_nan
#else
bool all_lanes_nan(Px sums) {
  return is_nan(sums.x) && is_nan(sums.y) && is_nan(sums[min(2, LANES - 1)]) && is_nan(sums[LANES - 1]);
}
#endif
#define QUAD(array, i) array[i], array[i + 1], array[i + 2], array[i + 3]

// Of the two parts of each sum.
bool are_all_nan(Px some[BLOCK_WIDTH], Px others[BLOCK_WIDTH]) {
  bool all_nan = true;
#define IS_NAN(i) all_nan = all_nan && all_lanes_nan(some[i] + others[i]);
  EACH_SUM(IS_NAN)
  return all_nan;
}

// For the weights from `first` on, whose rows count through all planes. Testing each weight takes time, and
// finite pixels do without.
void add_rows(inout Px sums[BLOCK_WIDTH], Px earlier[BLOCK_WIDTH], ivec2 own, ivec2 first, ivec2 size,
              const bool skips_zeros) {
  Px of_row[BLOCK_WIDTH], v[BLOCK_WIDTH + 4];
  for (int j = 0; j < size.y; ++j) {
    get_shared(own.x, own.y + j, QUAD(v, 4));
#if BLOCK_WIDTH == 8
    get_shared(own.x + 4, own.y + j, QUAD(v, 8));
#endif
#define START_ROW(i) of_row[i] = Px(0);
    EACH_SUM(START_ROW)
    for (int tap = 0; tap < size.x; tap += 4) {
#define SLIDE(i) v[i] = v[i + 4];
      EACH_SUM(SLIDE)
      get_shared(own.x + tap + BLOCK_WIDTH, own.y + j, QUAD(v, BLOCK_WIDTH));
      Real4 w = weights[(first.y + j) * weight_quads + (first.x + tap) / 4];
#define BY_X(i) of_row[i] += w.x * v[i];
#define BY_Y(i) of_row[i] += w.y * v[i + 1];
#define BY_Z(i) of_row[i] += w.z * v[i + 2];
#define BY_W(i) of_row[i] += w.w * v[i + 3];
      if (!skips_zeros || w.x != Real(0)) { EACH_SUM(BY_X) }
      if (!skips_zeros || w.y != Real(0)) { EACH_SUM(BY_Y) }
      if (!skips_zeros || w.z != Real(0)) { EACH_SUM(BY_Z) }
      if (!skips_zeros || w.w != Real(0)) { EACH_SUM(BY_W) }
    }
#define END_ROW(i) sums[i] += of_row[i];
    EACH_SUM(END_ROW)
    if (skips_zeros && are_all_nan(sums, earlier)) break;
  }
}

void main() {
  ivec2 corner = first_pixel + ivec2(gl_WorkGroupID.xy) * ivec2(CELL_WIDTH, CELL_HEIGHT);
  ivec2 own = ivec2(gl_LocalInvocationID.y * uint(BLOCK_WIDTH), gl_LocalInvocationID.x);
  bool flagged = is_flagged(corner.x, corner.y);
  if (gl_LocalInvocationIndex == 0u) latest_with_values = latest_non_finite = latest_unsettled = 0;

  // Sums by rows and by chunks keep the rounding error of a long sum down.
  Px total[BLOCK_WIDTH], of_chunk[BLOCK_WIDTH];
#define START(i) total[i] = Px(0);
  EACH_SUM(START)
  for (int chunk = 0; chunk < (flagged ? chunks : 0); ++chunk) {
    ivec2 first = ivec2(chunk % chunks_across * CHUNK_WIDTH, chunk % plane_chunks / chunks_across * CHUNK_HEIGHT);
    ivec2 size = min(ivec2(CHUNK_WIDTH, CHUNK_HEIGHT), ivec2(KERNEL_WIDTH, KERNEL_HEIGHT) - first);
#if VOLUME
    taps_plane = chunk / plane_chunks;
#endif
    synchronize();
    if (latest_unsettled < chunk) break;
    stage(corner - origin + first, size, chunk);
    synchronize();
    first.y += chunk / plane_chunks * KERNEL_HEIGHT;
#define START_CHUNK(i) of_chunk[i] = Px(0);
    EACH_SUM(START_CHUNK)
    bool is_finite = latest_non_finite <= chunk;
    add_rows(of_chunk, total, own, first, ivec2(size.x, is_finite && latest_with_values > chunk ? size.y : 0), false);
    add_rows(of_chunk, total, own, first, ivec2(size.x, is_finite ? 0 : size.y), true);
    if (!are_all_nan(of_chunk, total)) atomicMax(latest_unsettled, chunk + 1);
#define END_CHUNK(i) total[i] += of_chunk[i];
    EACH_SUM(END_CHUNK)
  }
  if (!flagged) return;
  ivec2 at = corner + own;
  store_quad(at.x, at.y, QUAD(total, 0));
#if BLOCK_WIDTH == 8
  store_quad(at.x + 4, at.y, QUAD(total, 4));
#endif
}
