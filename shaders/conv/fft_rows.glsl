// Moves LINES rows of a pair of tiles between the images and the registers, by way of shared memory. The first
// tile is the real part and the second the imaginary one.

#if PROVES
// Of the values that this invocation has staged: the sum of their grades, the highest, and their faintness.
uvec3 staged_grades;
#endif

void stage_quad(ivec2 at, Px a, Px b, Px c, Px d) {
  if (at.y >= LINES) return;
  Wide4 values = Wide4(IN_LANE(a, lane), IN_LANE(b, lane), IN_LANE(c, lane), IN_LANE(d, lane));
  int place = at.y * PITCH + at.x;
  for (int i = 0; i < 4; ++i) {
    scratch[place + i] = values[i];
#if PROVES
    staged_grades.x += grade_of(values[i]);
    staged_grades.yz = max(staged_grades.yz, uvec2(grade_of(values[i]), faintness_of(values[i])));
#endif
  }
}

// Rows start at a whole quad, and so are one quad longer than the tile's.
const uint staged_quads = uint(SIDE / 4 + 1);
const int staging_turns = POINTS / 4 + 1;

// Row LINES is where invocations go that have nothing to do in the last turn.
ivec2 staged_place(int turn) {
  uint i = gl_LocalInvocationID.x + uint(turn * INVOCATIONS);
  return ivec2(i % staged_quads * 4u, min(i / staged_quads, uint(LINES)));
}

// With a fixed number of turns and no branch around a load, compilers start many loads at once.
// Beside points of float64 there is no room for that.
void stage_rows(ivec2 from) {
  int turns = staging_turns + WIDE_IS_DOUBLE * unknown_zero;
  Px a, b, c, d;
  if (columns_inside(from.x, SIDE + 4)) {
    for (int turn = 0; turn < turns; ++turn) {
      ivec2 at = staged_place(turn);
      load_quad_inside(from.x + at.x, source_row(from.y + at.y), a, b, c, d);
      stage_quad(at, a, b, c, d);
    }
  } else {
    for (int turn = 0; turn < turns; ++turn) {
      ivec2 at = staged_place(turn);
      load_quad_anywhere(from.x + at.x, source_row(from.y + at.y), a, b, c, d);
      stage_quad(at, a, b, c, d);
    }
  }
}

// Point j comes from, and goes to, `place` + j * STRIDE in the rows.
void load_pair(int pair, int first_row, int place) {
#define CLEAR(j) v[j] = Wide2(0);
  EACH_POINT(CLEAR)
#if PROVES
  uint self = gl_LocalInvocationID.x;
  if (self < 2u) grade_sums[self] = top_grades[self] = outlier_counts[self] = 0u;
  if (self == 0u) faintness = 0u;
  synchronize();
#endif
  int shift = -origin.x & 3;
  for (int part = 0; part < 2; ++part, place += unknown_zero) {
    ivec2 from = corner_of(2 * pair + part) - origin + ivec2(-shift, first_row);
#if PROVES
    staged_grades = uvec3(0);
    stage_rows(from);
    atomicAdd(grade_sums[part], staged_grades.x);
    atomicMax(top_grades[part], staged_grades.y);
    atomicMax(faintness, staged_grades.z);
    synchronize();
    take_out_outliers(2 * pair + part, first_row, shift);
#else
    stage_rows(from);
#endif
    synchronize();
#define FETCH(j) TAKE(j, place + shift + j * STRIDE)
    EACH_POINT(FETCH)
    synchronize();
  }
}

#if PROVES
// Of the points that the workgroup holds. Of sums, only the largest matters.
Wide4 point_levels(bool of_values) {
  Wide2 magnitudes = Wide2(0), squares = Wide2(0), peaks = Wide2(0), fractions = Wide2(0);
  // One point at a time, or all their magnitudes would wait in registers.
#define ADD(j) peaks = max(peaks, abs(v[j])); if (of_values) magnitudes += abs(v[j]), squares += v[j] * v[j];
  EACH_POINT(ADD)
  if (of_values && exact_below > 0.0) {
#define FRACTION(j) fractions = max(fractions, abs(v[j] - roundEven(v[j])));
    EACH_POINT(FRACTION)
  }
  return workgroup_levels(Wide4(magnitudes.x + magnitudes.y, squares.x + squares.y, max(peaks.x, peaks.y),
                                max(fractions.x, fractions.y)));
}
#endif

// `verdict` only counts where sums are proven at once.
void store_rows(int tile, int first_row, Wide4 verdict) {
  const uint quads = uint(SIDE / 4);
  ivec2 corner = corner_of(tile);
  ivec2 last = last_sum(corner);
  uint rows = uint(clamp(last.y + 1 - first_row, 0, LINES));
  for (uint i = gl_LocalInvocationID.x; i < quads * rows; i += uint(INVOCATIONS)) {
    int x = int(i % quads) * 4, y = int(i / quads);
    if (x > last.x) continue;
    int place = y * PITCH + x;
    Wide4 transformed = Wide4(scratch[place], scratch[place + 1], scratch[place + 2], scratch[place + 3]);
#if STAGED
    records[sums_of(tile, lane) + ((first_row + y) * kept.x + x) / 4] = transformed;
#else
    ivec2 at = corner + ivec2(x, first_row + y);
#if PROVES
    Real4 sums = settle(transformed, Wide4(0), verdict, Wide4(slack), at, 0);
#else
    Real4 sums = Real4(transformed);
#endif
    store_quad(at.x, at.y, sums.x, sums.y, sums.z, sums.w);
#endif
  }
}

// The parts are swapped, so the second tile goes first.
void store_pair(int pair, int first_row, int place, Wide4 verdict) {
  for (int part = 1; part >= 0; --part, place += unknown_zero) {
#define DELIVER(j) GIVE(j, place + j * STRIDE) v[j].x = v[j].y;
    EACH_POINT(DELIVER)
    synchronize();
    store_rows(2 * pair + part, first_row, verdict);
    synchronize();
  }
}
