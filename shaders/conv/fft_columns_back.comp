// The second half of fft_columns.comp, for one kernel of a bank.
uniform ivec2 first_pixel, kept;
layout(std430, binding = RECORDS_BINDING) readonly restrict buffer shared_planes { Wide2 transformed[]; };

void main() {
  ivec2 group = first_pixel + ivec2(gl_WorkGroupID.xy);
  int in_plane = place_in_planes(0, group.x * LINES + own_line(), own_slot());
  int first = group.y * SIDE * SIDE + in_plane;
#define READ(j) v[j] = transformed[first + j * INVOCATIONS];
  EACH_POINT(READ)
  filter_points(in_plane);
  transform_line(0);
  first += unknown_zero;
#define WRITE(j) if (PROVES == 1 || own_slot() + j * SLOTS < kept.y) planes[first + j * INVOCATIONS] = v[j];
  EACH_POINT(WRITE)
}
