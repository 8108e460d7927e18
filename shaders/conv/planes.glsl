// Makes a shader for images work on one plane of a volume. Its rows become rows of the whole buffer.
uniform int source_depth, target_depth;
// How many of the buffer's rows it is to the next row, and to the next plane.
uniform ivec2 source_steps, target_steps, carry_steps;
// The source's plane under the first taps is the target's plus this.
uniform int plane_shift;
uniform int first_plane;

// Where sums are stored, and the plane of the taps that pixels are loaded for. A shader may move both.
int target_plane = first_plane + int(gl_WorkGroupID.z);
int taps_plane = 0;

int source_row_in_plane(int y) {
  int row = source_row(y), plane = ${rule}(target_plane + plane_shift + taps_plane, source_depth);
#if ${constant}
  return (row | plane) < 0 ? -1 : row * source_steps.x + plane * source_steps.y;
#else
  return row * source_steps.x + plane * source_steps.y;
#endif
}
#define source_row source_row_in_plane

void write_quad_in_plane(int x, int y, Real4 a, Real4 b, Real4 c, Real4 d) {
  target_write_quad(x, y * target_steps.x + target_plane * target_steps.y, a, b, c, d);
}
#define target_write_quad write_quad_in_plane

#if CARRY
void read_carry_in_plane(int x, int y, out Real4 a, out Real4 b, out Real4 c, out Real4 d) {
  carry_read_quad(x, y * carry_steps.x + target_plane * carry_steps.y, a, b, c, d);
}
#define carry_read_quad read_carry_in_plane
#endif
