// Shows an image in every mode of the window. The names in capitals are constants, since a software renderer
// would pay even for a branch that it does not take.
uniform sampler2D image;
uniform sampler2D subtrahend;
uniform vec2 units;             // The stored values that the two textures read as 1.
uniform vec2 subtrahend_shift;  // From a pixel of `image` to the same place in `subtrahend`.

uniform vec2 corner;  // The image point at the bottom left of the window.
uniform float zoom;
uniform int taps;  // Samples a side for one screen pixel.

uniform mat4 channels;  // Picks red, green, blue and alpha from a texel.
uniform vec2 tone;      // Gain and offset: to 0..1, or to -1..1 for two colours.
uniform float opaque;
uniform bool premultiplied;
uniform vec3 stops[5];
uniform vec3 palette[9];
uniform float checker;  // The side of a square, in screen pixels.

out vec4 screen;

const vec3 nan_color = vec3(1.0, 0.0, 1.0);
const vec3 infinity_color = vec3(0.0, 1.0, 0.6);

vec4 fetch(vec2 point) {
  vec2 pixel = clamp(floor(point), vec2(0.0), vec2(textureSize(image, 0) - 1));
  vec4 value = texelFetch(image, ivec2(pixel), 0) * units.x;
#if SUBTRACT
  vec2 other = pixel + subtrahend_shift;
  vec2 inside = clamp(other, vec2(0.0), vec2(textureSize(subtrahend, 0) - 1));
  vec4 taken = texelFetch(subtrahend, ivec2(inside), 0) * units.y;
  value -= other == inside ? taken : vec4(0.0);
#endif
  return value;
}

// The mean under a tent that reaches the neighbouring screen pixels. A NaN in any sample survives it.
vec4 gather(vec2 point) {
  float spacing = max(1.0, 2.0 / (zoom * float(TAPS + 1)));
  vec2 first = point - 0.5 * spacing * float(TAPS - 1);
  vec4 sum = vec4(0.0);
  float total = 0.0;
  for (int y = 0; y < TAPS; ++y) {
    for (int x = 0; x < TAPS; ++x) {
      vec2 middle = floor(first + spacing * vec2(x, y)) + 0.5;
      vec2 tent = max(1.0 - abs(middle - point) * zoom, 1.0 / 64.0);
      sum += tent.x * tent.y * fetch(middle);
      total += tent.x * tent.y;
    }
  }
  return sum / total;
}

// The channel that is furthest from zero decides, so that opposite signs do not cancel.
vec3 in_two_colors(vec3 color) {
  float value = abs(color.r) > abs(color.g) ? color.r : color.g;
  value = abs(value) > abs(color.b) ? value : color.b;
  float reach = 2.0 * min(abs(value), 1.0);
  vec3 halfway = value < 0.0 ? stops[1] : stops[3];
  vec3 end = value < 0.0 ? stops[0] : stops[4];
  return reach < 1.0 ? mix(stops[2], halfway, reach) : mix(halfway, end, reach - 1.0);
}

vec3 in_palette(vec3 color) {
  float place = (color.r + color.g + color.b) * (8.0 / 3.0);
  vec3 mapped = palette[0];
  for (int i = 1; i < 9; ++i) mapped = mix(mapped, palette[i], clamp(place - float(i - 1), 0.0, 1.0));
  return mapped;
}

// Of magnitudes, so that 0 and 1 stay.
vec3 stretched(vec3 size) {
#if STRETCH == 1
  return pow(size, vec3(1.0 / 2.2));
#elif STRETCH == 2
  return log(1.0 + 1000.0 * size) / log(1001.0);
#elif STRETCH == 3
  return asinh(10.0 * size) / asinh(10.0);
#else
  return size;
#endif
}

void main() {
  vec2 point = corner + vec2(gl_FragCoord.x, -gl_FragCoord.y) / zoom;
  vec4 texel = gather(point);

  // Drivers may fold isnan() away, but not a test of the bits.
  uvec4 magnitude = floatBitsToUint(texel) & 0x7FFFFFFFu;
  bvec4 nan = greaterThan(magnitude, uvec4(0x7F800000u));
  bvec4 non_finite = greaterThanEqual(magnitude, uvec4(0x7F800000u));
  vec4 picked = channels * mix(texel, vec4(0.0), non_finite);

#if ALPHA
  float alpha = clamp(picked.a / opaque, 0.0, 1.0);
  if (premultiplied && alpha > 0.0) picked.rgb /= alpha;
#endif
  vec3 color = picked.rgb * tone.x + tone.y;
#if TWO_COLOR
  color = in_two_colors(sign(color) * stretched(abs(color)));
#elif PALETTE
  color = in_palette(stretched(clamp(color, 0.0, 1.0)));
#else
  color = stretched(clamp(color, 0.0, 1.0));
#endif

#if ALPHA
  vec2 square = floor(gl_FragCoord.xy / checker);
  color = mix(vec3(0.4 + 0.2 * mod(square.x + square.y, 2.0)), color, alpha);
#endif
  if (dot(channels * vec4(non_finite), vec4(1.0)) > 0.0) color = infinity_color;
  if (dot(channels * vec4(nan), vec4(1.0)) > 0.0) color = nan_color;

#if GRID
  vec2 within = fract(point) * zoom;
  color = mix(color, vec3(0.5), min(within.x, within.y) < 1.0 ? 0.3 * smoothstep(12.0, 40.0, zoom) : 0.0);
#endif
  screen = vec4(color, 1.0);
}
