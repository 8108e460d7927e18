// Values that would spoil a whole pair of tiles stay out of its transform. Places are within the tile.

// The exponents, which are highest for NaN and Inf. By their bits, since compilers may assume that arithmetic
// is finite.
uint grade_of(Wide value) {
#if WIDE_IS_DOUBLE
  return unpackDouble2x32(value).y << 1 >> 21;
#else
  return floatBitsToUint(value) << 1 >> 24;
#endif
}

// For each tile's rows in this workgroup.
shared uint grade_sums[2], top_grades[2], outlier_counts[2];
// For both: how far below no_grade the grade of the faintest value lies. All the way, if any is negative.
shared uint faintness;

uint faintness_of(Wide value) { return value > 0.0 ? no_grade - grade_of(value) : value == 0.0 ? 0u : no_grade; }

// Leaves to the repair pass the sums whose kernels lie over any of the pixels `first` to `last` of row y.
void flag_reach(ivec2 corner, int first, int last, int y) {
  ivec2 low = corner + max(ivec2(first, y) - taps + 1, 0);
  ivec2 high = corner + min(ivec2(last, y), last_sum(corner));
  if (any(greaterThan(low, high))) return;
  ivec2 reached = reached_planes();
  for (int plane = reached.x; plane <= reached.y; ++plane) {
    for (int row = low.y / CELL_HEIGHT; row <= high.y / CELL_HEIGHT; ++row) {
      for (int column = low.x / CELL_WIDTH; column <= high.x / CELL_WIDTH; ++column) {
        flag_in_plane(column * CELL_WIDTH, row * CELL_HEIGHT, plane);
      }
    }
  }
}

// Puts zeros in the place of the staged rows' outliers. Each invocation looks after a run of one row.
//
// A few values far above the rest, such as stars, go to a list, and their products are later added to just the
// sums that they belong to. Where there are more, only those go that no transform can take, and the sums that
// they reach are repaired.
void take_out_outliers(int tile, int first_row, int shift) {
  int y = int(gl_LocalInvocationID.x) % LINES;
  int left = int(gl_LocalInvocationID.x) / LINES * POINTS;
  int row = y * PITCH + shift;
  uint top = top_grades[tile % 2];
  uint highest = uint(highest_grade);
  bool are_listed = false;
#if LIST_LENGTH > 0
  const uint headroom = 5u;
  uint usual = min(grade_sums[tile % 2] / uint(LINES * (SIDE + 4)) + headroom, highest);
  int list = list_of(tile, lane, first_row / LINES);
  for (int x = left; top > usual && x < left + POINTS; ++x) {
    if (grade_of(scratch[row + x]) <= usual) continue;
    uint index = atomicAdd(outlier_counts[tile % 2], 1u);
    if (index < uint(LIST_LENGTH)) records[list + 1 + int(index)] = Wide4(x, first_row + y, scratch[row + x], 0);
  }
  synchronize();
  are_listed = outlier_counts[tile % 2] <= uint(LIST_LENGTH);
  if (are_listed) highest = usual;
  if (gl_LocalInvocationID.x == 0u) records[list] = Wide4(are_listed ? outlier_counts[tile % 2] : 0u, faintness, 0, 0);
#elif VOLUME
  if (gl_LocalInvocationID.x == 0u) records[list_of(tile, lane, first_row / LINES)] = Wide4(0, faintness, 0, 0);
#endif
  int first = SIDE, last = -1;
  for (int x = left; top > highest && x < left + POINTS; ++x) {
    if (grade_of(scratch[row + x]) <= highest) continue;
    scratch[row + x] = 0.0;
    first = min(first, x);
    last = x;
  }
  if (last >= 0 && !are_listed) flag_reach(corner_of(tile), first, last, first_row + y);
}
