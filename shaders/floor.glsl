// Copies a texel, after a loop of independent multiply-adds. It shows how fast a device can be.
vec4 churn(vec4 value) {
#if TURNS > 0
  Real4 a = Real4(value), b = a + 1.0, c = a + 2.0, d = a + 3.0, e = a + 4.0, f = a + 5.0, g = a + 6.0, h = a + 7.0;
  Real keep = 0.5 + a.x * 1e-9;
#define ALL_ONCE a = a * keep + 1.0, b = b * keep + 1.0, c = c * keep + 1.0, d = d * keep + 1.0, e = e * keep + 1.0, f = f * keep + 1.0, g = g * keep + 1.0, h = h * keep + 1.0
  for (int turn = 0; turn < TURNS; ++turn) {
    ALL_ONCE, ALL_ONCE, ALL_ONCE, ALL_ONCE, ALL_ONCE, ALL_ONCE, ALL_ONCE, ALL_ONCE;
  }
  value = vec4(a + b + c + d + e + f + g + h);
#endif
  return value;
}

#if COMPUTE
layout(local_size_x = 256) in;
layout(std430, binding = 0) readonly restrict buffer source_block { vec4 source_texels[]; };
layout(std430, binding = 1) writeonly restrict buffer target_block { vec4 target_texels[]; };
uniform ivec4 source_shape;
uniform ivec2 first_pixel;

void main() {
  ivec2 at = first_pixel + ivec2(gl_GlobalInvocationID.xy);
  int index = at.y * (source_shape.z / 16) + at.x;
  target_texels[index] = churn(source_texels[index]);
}
#else
uniform sampler2D source;
out vec4 target;

void main() { target = churn(texelFetch(source, ivec2(gl_FragCoord.xy), 0)); }
#endif
