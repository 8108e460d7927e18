// Both directions at once, for short filters.
Real4 pixel(ivec2 at) {
  ivec2 first = ivec2(columns_read(at.x, 0).x, rows_read(at.y, 0).x);
  Real4 sum = Real4(0);
  for (int j = 1; j < rows_shape.y; ++j) {
    Real4 row = Real4(0);
    for (int i = 1; i < columns_shape.y; ++i) row += weighed(columns_read(at.x, i).x, source_near(first + ivec2(i, j) - 1));
    sum += weighed(rows_read(at.y, j).x, row);
  }
  return unpremultiplied(sum);
}
