// A workgroup joins a tile of quads into one part. A quad is four pixels, or else the planes of a part.
layout(local_size_x = ACROSS, local_size_y = DOWN) in;
uniform ivec2 first_pixel;

shared Value planes[PLANES][ACROSS * DOWN];

Part quad_at(int x, int y) {
  Real4 a, b, c, d;
  source_read_quad(min(x, (source_shape.x - 1) & ~3), min(y, source_shape.y - 1), a, b, c, d);
  int inside = y < source_shape.y ? source_shape.x - x : 0;
#if OPENING
  return joined(kept_if(inside > 0, of_pixel(a)), kept_if(inside > 1, of_pixel(b)),
                kept_if(inside > 2, of_pixel(c)), kept_if(inside > 3, of_pixel(d)));
#else
  return kept_if(inside > 0, of_planes(a, b, c));
#endif
}

Part four_rows(int x, int y) {
  return joined(quad_at(x, y), quad_at(x, y + DOWN), quad_at(x, y + 2 * DOWN), quad_at(x, y + 3 * DOWN));
}

void put(uint at, Part part) {
  planes[0][at] = part.low;
  if (PLANES > 1) planes[1 % PLANES][at] = part.high;
  if (PLANES > 2) planes[2 % PLANES][at] = part.count;
}

Part get(uint at) {
  return of_planes(widened(planes[0][at]), widened(planes[1 % PLANES][at]), widened(planes[2 % PLANES][at]));
}

void main() {
  ivec2 tile = ivec2(4 * ACROSS, ROWS * DOWN);
  ivec2 group = first_pixel / tile + ivec2(gl_WorkGroupID.xy);
  ivec2 at = group * tile + ivec2(gl_LocalInvocationID.xy) * ivec2(4, 1);
  Part part = four_rows(at.x, at.y);
#if ROWS == 16
  part = joined(part, four_rows(at.x, at.y + 4 * DOWN), four_rows(at.x, at.y + 8 * DOWN), four_rows(at.x, at.y + 12 * DOWN));
#endif

  // Four parts become one in each round. The last joins two.
  uint own = gl_LocalInvocationIndex;
  put(own, carried(part));
  for (uint left = uint(ACROSS * DOWN) / 4u; left >= 2u; left /= 4u) {
    memoryBarrierShared();
    barrier();
    if (own < left) put(own, carried(joined(get(own), get(own + left), get(own + 2u * left), get(own + 3u * left))));
  }
  memoryBarrierShared();
  barrier();
  if (own != 0u) return;
  part = carried(joined(get(0u), get(1u)));
  parts_write_quad(4 * group.x, group.y, widened(part.low), widened(part.high), widened(part.count), Real4(0));
  if (parts_shape.xy == ivec2(4, 1)) result_image_write_quad(0, 0, widened(result(part)), Real4(0), Real4(0), Real4(0));
}
