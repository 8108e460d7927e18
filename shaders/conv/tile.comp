// The workgroup loads its tile of the source into shared memory once. Neighbouring invocations then take
// neighbouring rows, and each makes a run of outputs.
layout(local_size_x = TILE_HEIGHT, local_size_y = BLOCKS_ACROSS) in;

void stage(ivec2 from) {
  const int invocations = TILE_HEIGHT * BLOCKS_ACROSS;
  const int quads = (SHIFT + TILE_WIDTH + KERNEL_WIDTH - 1 + 3) / 4;
  Px a, b, c, d;
#if KERNEL_DEPTH > 1
  // Others may still be reading the plane before.
  barrier();
#endif
  if (columns_inside(from.x, 4 * quads)) {
    for (int i = int(gl_LocalInvocationIndex); i < quads * SHARED_ROWS; i += invocations) {
      load_quad_inside(from.x + i % quads * 4, source_row(from.y + i / quads), a, b, c, d);
      put_shared(i % quads * 4, i / quads, a, b, c, d);
    }
  } else {
    for (int i = int(gl_LocalInvocationIndex); i < quads * SHARED_ROWS; i += invocations) {
      load_quad_anywhere(from.x + i % quads * 4, source_row(from.y + i / quads), a, b, c, d);
      put_shared(i % quads * 4, i / quads, a, b, c, d);
    }
  }
  barrier();
}

void main() {
  ivec2 corner = first_pixel + ivec2(gl_WorkGroupID.xy) * ivec2(TILE_WIDTH, TILE_HEIGHT);
  ivec2 from = corner - origin - ivec2(SHIFT, 0);
  int left = int(gl_LocalInvocationID.y) * BLOCK_WIDTH;
  int top = int(gl_LocalInvocationID.x);
  int x = corner.x + left;
  int y = corner.y + top;
  ${block}
}
