#if COMPUTE
layout(local_size_x = GROUP_QUADS, local_size_y = GROUP_ROWS) in;
uniform ivec2 first_pixel;

void main() {
  ivec2 at = first_pixel + ivec2(gl_GlobalInvocationID.xy) * ivec2(4, BLOCK_ROWS);
  if (at.x >= size.x || at.y >= size.y) return;
#if LEFT > 0 || RIGHT > 0
  // A workgroup away from the left and right edges has no branch around a load.
  int first = first_pixel.x + int(gl_WorkGroupID.x) * 4 * GROUP_QUADS;
  if (first < LEFT || first + 4 * GROUP_QUADS + RIGHT > size.x) {
    make_block(at.x, at.y, false);
    return;
  }
#endif
  make_block(at.x, at.y, true);
}
#else
// Of the four pixels, only the first is used, and the compiler drops the others.
void main() { make_block(int(gl_FragCoord.x), int(gl_FragCoord.y), false); }
#endif
