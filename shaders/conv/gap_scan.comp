// Sets `found` if the source holds a NaN or an Inf, or values so large that their sum is one.
layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;
layout(std430, binding = 1) writeonly restrict buffer answer { uint found; };
uniform ivec2 first_pixel;

void main() {
  ivec2 at = first_pixel + ivec2(gl_GlobalInvocationID.xy) * ivec2(4, ROWS);
  if (at.x >= source_shape.x) return;
  Real4 a, b, c, d, sum_a = Real4(0), sum_b = sum_a, sum_c = sum_a, sum_d = sum_a;
  for (int y = at.y; y < min(at.y + ROWS, source_shape.y); ++y) {
    source_read_quad(at.x, y, a, b, c, d);
    sum_a += a, sum_b += b, sum_c += c, sum_d += d;
  }
  // The padding of a row may hold anything.
  int inside = source_shape.x - at.x;
  Real4 sums = sum_a + (inside > 1 ? sum_b : sum_a) + (inside > 2 ? sum_c : sum_a) + (inside > 3 ? sum_d : sum_a);
  if (is_non_finite(dot(sums, Real4(1)))) found = 1u;
}
