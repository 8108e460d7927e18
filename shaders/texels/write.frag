layout(location = 0) out ${i}vec4 texel;
uniform ivec2 origin, across, down, corner;
uniform float per_unit;
uniform bool second_is_alpha;
uniform vec4 low, high, steps;

void main() {
  ivec2 offset = ivec2(gl_FragCoord.xy) - origin;
  ivec2 at = corner + ivec2(offset.x * across.x + offset.y * across.y, offset.x * down.x + offset.y * down.y);
  vec4 value = source_read(at.x, at.y) * per_unit;
#if CHANNELS == 1
  value = vec4(value.xxx, 1);
#elif CHANNELS == 2
  value = second_is_alpha ? value.xxxy : vec4(value.xy, 0, 1);
#elif CHANNELS == 3
  value.w = 1;
#endif
#if ENCODES
  value.xyz = vec3(encode_srgb(value.x, 1.0), encode_srgb(value.y, 1.0), encode_srgb(value.z, 1.0));
#endif
#if HAS_LEVELS
  value = roundEven(clamp(mix(value, vec4(0), isnan(value)), low, high) * steps) / steps;
#elif HAS_HALVES
  value = vec4(round_to_half(value.x), round_to_half(value.y), round_to_half(value.z), round_to_half(value.w));
#endif
  texel = ${i}vec4(value);
}
