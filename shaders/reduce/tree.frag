// Joins 4×4 pixels, or parts. A part's planes lie side by side, and each fragment writes one.
Part item(int x, int y) {
  ivec2 size = source_shape.xy / ivec2(OPENING != 0 ? 1 : PLANES, 1);
  ivec2 at = min(ivec2(x, y), size - 1);
#if OPENING
  Part part = of_pixel(source_read(at.x, at.y));
#else
  int first = at.x * PLANES;
  Part part = of_planes(source_read(first, at.y), source_read(first + 1 % PLANES, at.y), source_read(first + 2 % PLANES, at.y));
#endif
  return kept_if(at == ivec2(x, y), part);
}

Part row(int x, int y) { return joined(item(x, y), item(x + 1, y), item(x + 2, y), item(x + 3, y)); }

Real4 pixel(ivec2 at) {
  int x = at.x / PLANES * 4, y = at.y * 4, plane = at.x % PLANES;
  Part part = carried(joined(row(x, y), row(x, y + 1), row(x, y + 2), row(x, y + 3)));
  return widened(CLOSING != 0 ? result(part) : plane == 0 ? part.low : plane == 1 ? part.high : part.count);
}
