Real4 pixel(ivec2 at);
#ifndef AFTER_PIXELS
#define AFTER_PIXELS(at)
#endif

#ifndef RESULT_ROW
#define RESULT_ROW(y) y
#endif

#if ${compute}
layout(local_size_x = ${quads}, local_size_y = ${rows}) in;
uniform ivec2 first_pixel;

void main() {
  ivec2 at = first_pixel + ivec2(gl_GlobalInvocationID.xy) * ivec2(4, 1);
  if (at.x >= result_image_shape.x || at.y >= result_image_shape.y) return;
  Real4 a = Real4(0), b = a, c = a, d = a;
  // The driver cannot unroll this loop, so pixel() is compiled once.
  for (int i = 0; i < 4 * sign(result_image_shape.x); ++i) {
    a = b, b = c, c = d;
    d = pixel(ivec2(min(at.x + i, result_image_shape.x - 1), at.y));
  }
  result_image_write_quad(at.x, RESULT_ROW(at.y), a, b, c, d);
  AFTER_PIXELS(at);
}
#else
uniform ivec2 result_image_corner;

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy) - result_image_corner;
  result_image_write(pixel(at));
  AFTER_PIXELS(at);
}
#endif
