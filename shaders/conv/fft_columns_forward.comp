// The first half of fft_columns.comp, which all kernels of a bank share.
uniform ivec2 first_pixel;

void main() {
  ivec2 group = first_pixel + ivec2(gl_WorkGroupID.xy);
  int first = place_in_planes(group.y, group.x * LINES + own_line(), own_slot());
#define READ(j) v[j] = planes[first + j * INVOCATIONS];
  EACH_POINT(READ)
  transform_line(0);
  first += unknown_zero;
#define WRITE(j) planes[first + j * INVOCATIONS] = v[j];
  EACH_POINT(WRITE)
}
