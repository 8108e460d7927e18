// Stores the sums of pixels x to x + 3, unless the quad lies outside the target.
void store_quad(int x, int y, Px a, Px b, Px c, Px d) {
  if (x >= target_shape.x || y >= target_shape.y) return;
#if CARRY
  Real4 p0, p1, p2, p3;
  carry_read_quad(x, y, p0, p1, p2, p3);
  a += Px(p0);
  b += Px(p1);
  c += Px(p2);
  d += Px(p3);
#endif
#if FLAGS
  if (any_non_finite(a + b + c + d)) flag_for_repair(x, y);
#endif
  target_write_quad(x, y, finish(a, x, y), finish(b, x + 1, y), finish(c, x + 2, y), finish(d, x + 3, y));
}
