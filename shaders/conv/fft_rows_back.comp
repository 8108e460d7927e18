// The last of three passes: transforms the rows back. A proof needs those that hold no sums too, since their
// errors spread like all others.
void main() {
  ivec2 group = first_pixel + ivec2(gl_WorkGroupID.xy);
  int first = place_in_planes(group.y, own_slot(), group.x * LINES + own_line());
#define READ(j) v[j] = planes[first + j * SLOTS * SIDE];
  EACH_POINT(READ)
  transform_line(0);
#if PROVES
  Wide4 levels = point_levels(false);
  if (gl_LocalInvocationID.x == 0u) records[levels_of(group.y, lane, group.x) + 1] = levels;
#endif
  store_pair(group.y, group.x * LINES, own_line() * PITCH + own_slot(), Wide4(0));
}
