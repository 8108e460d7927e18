// Sums down from quads of the source into shared memory, and across from there into quads of the result.
layout(local_size_x = INVOCATIONS) in;
uniform ivec2 first_pixel;
uniform int tile_width;

shared Real tile[CHANNELS * ROWS * PITCH];

int slot(int column, int row, int channel) { return (channel * ROWS + row) * PITCH + column + (column >> 5); }

void put(int column, int row, Real4 value) {
  for (int channel = 0; channel < CHANNELS; ++channel) tile[slot(column, row, channel)] = value[channel];
}

Real4 get(int column, int row) {
  Real4 value = Real4(0);
  for (int channel = 0; channel < CHANNELS; ++channel) value[channel] = tile[slot(column, row, channel)];
  return value;
}

Real4 column_entries(int x, int k) {
  Real4 a, b, c, d;
  columns_read_quad(x, k, a, b, c, d);
  return Real4(a.x, b.x, c.x, d.x);
}

void main() {
  ivec2 corner = first_pixel + ivec2(gl_WorkGroupID.xy) * ivec2(tile_width, ROWS);
  ivec2 size = min(ivec2(tile_width, ROWS), result_image_shape.xy - corner);
  int left = int(columns_read(corner.x, 0).x) & ~3;
  int last = min(int(columns_read(corner.x + size.x - 1, 0).x) + columns_shape.y - 1, source_shape.x) - 1 - left;

  int quads = last / 4 + 1;
  for (int item = int(gl_LocalInvocationIndex); item < quads * size.y; item += INVOCATIONS) {
    int row = item / quads, x = 4 * (item - row * quads);
    int y = int(rows_read(corner.y + row, 0).x);
    Real4 a = Real4(0), b = a, c = a, d = a, p, q, r, s;
    for (int k = 1; k < rows_shape.y; ++k, ++y) {
      Real weight = rows_read(corner.y + row, k).x;
      source_read_quad(left + x, min(y, source_shape.y - 1), p, q, r, s);
      a += weighed(weight, premultiplied(p));
      b += weighed(weight, premultiplied(q));
      c += weighed(weight, premultiplied(r));
      d += weighed(weight, premultiplied(s));
    }
    put(x, row, a);
    put(x + 1, row, b);
    put(x + 2, row, c);
    put(x + 3, row, d);
  }
  memoryBarrierShared();
  barrier();

  quads = (size.x + 3) / 4;
  for (int item = int(gl_LocalInvocationIndex); item < quads * size.y; item += INVOCATIONS) {
    int row = item / quads, x = corner.x + 4 * (item - row * quads);
    ivec4 first = ivec4(column_entries(x, 0)) - left;
    Real4 a = Real4(0), b = a, c = a, d = a;
    for (int k = 1; k < columns_shape.y; ++k, ++first) {
      Real4 weights = column_entries(x, k);
      // The table's padding holds anything.
      ivec4 at = clamp(first, 0, last);
      a += weighed(weights.x, get(at.x, row));
      b += weighed(weights.y, get(at.y, row));
      c += weighed(weights.z, get(at.z, row));
      d += weighed(weights.w, get(at.w, row));
    }
    result_image_write_quad(x, corner.y + row, unpremultiplied(a), unpremultiplied(b), unpremultiplied(c), unpremultiplied(d));
  }
}
