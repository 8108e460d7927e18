// The second of three passes: transforms columns, multiplies by the kernel's spectrum, and transforms back.
uniform ivec2 first_pixel, kept;

void main() {
  ivec2 group = first_pixel + ivec2(gl_WorkGroupID.xy);
  int in_plane = place_in_planes(0, group.x * LINES + own_line(), own_slot());
  int first = group.y * SIDE * SIDE + in_plane;
#define READ(j) v[j] = planes[first + j * INVOCATIONS];
  EACH_POINT(READ)
#if HIDES_INDICES
  // As a loop, it would need a second set of registers for the points.
  transform_line(0);
  filter_points(in_plane);
  transform_line(2 * unknown_zero);
  first += unknown_zero;
#else
  for (int way = 0; way < 2; ++way) {
    transform_line(0);
    if (way == 0) filter_points(in_plane);
  }
#endif
#define WRITE(j) if (PROVES == 1 || own_slot() + j * SLOTS < kept.y) planes[first + j * INVOCATIONS] = v[j];
  EACH_POINT(WRITE)
}
