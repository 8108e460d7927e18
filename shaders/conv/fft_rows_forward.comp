// The first of three passes: transforms the rows of pairs of tiles.
void main() {
  ivec2 group = first_pixel + ivec2(gl_WorkGroupID.xy);
  enter_source_plane(2 * group.y);
  load_pair(group.y, group.x * LINES, own_line() * PITCH + own_slot());
#if PROVES
  Wide4 levels = point_levels(true);
  if (gl_LocalInvocationID.x == 0u) records[levels_of(group.y, lane, group.x)] = levels;
#endif
  transform_line(0);
  int first = place_in_planes(group.y, own_slot(), group.x * LINES + own_line());
#define WRITE(j) planes[first + j * SLOTS * SIDE] = v[j];
  EACH_POINT(WRITE)
}
