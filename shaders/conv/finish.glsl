#if AFFINE
uniform Real scale, offset;
#endif
#if PASSES_ALPHA
uniform ivec2 alpha_shift;
#endif

// From the sums to the pixel that is stored.
Real4 finish(Px sums, int x, int y) {
  Real4 pixel = ${spread};
#if WEIGHTED
  Real alpha = pixel[ALPHA];
  pixel = mix(pixel / alpha, Real4(0), bvec4(alpha == Real(0)));
#elif PASSES_ALPHA
  Real alpha = ${original}_at(${original}_column(x + alpha_shift.x), ${original}_row(y + alpha_shift.y))[ALPHA];
#endif
#if AFFINE
  pixel = pixel * scale + offset;
#endif
#if WEIGHTED || PASSES_ALPHA
  pixel[ALPHA] = alpha;
#endif
  return ${adjust}(pixel);
}
