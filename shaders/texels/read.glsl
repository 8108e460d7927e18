#if RECTANGLE
uniform ${i}sampler2DRect texels;
#define FETCH(at) texelFetch(texels, at)
#else
uniform ${i}sampler2D texels;
#define FETCH(at) texelFetch(texels, at, 0)
#endif
uniform ivec2 origin, across, down;
uniform float unit;
uniform bool second_is_alpha;

Real4 pixel(ivec2 at) {
  vec4 texel = vec4(FETCH(origin + at.x * across + at.y * down));
  if (second_is_alpha) texel.y = texel.w;
  return texel * unit;
}
