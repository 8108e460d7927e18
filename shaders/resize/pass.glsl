// One direction. The table in `columns` serves either.
uniform ivec2 direction;

Real4 pixel(ivec2 at) {
  int along = direction.x != 0 ? at.x : at.y;
  at += direction * (int(columns_read(along, 0).x) - along);
  Real4 sum = Real4(0);
  for (int k = 1; k < columns_shape.y; ++k, at += direction) sum += weighed(columns_read(along, k).x, source_near(at));
  return unpremultiplied(sum);
}
