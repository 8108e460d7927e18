#if AFFINE
uniform Real scale, offset;
#endif
#if PASSES_ALPHA || KEEPS
uniform ivec2 alpha_shift;
#endif

#if REWEIGHTS
uniform Real total_weight;

// From the sums of the known pixels' values and of their weights.
Real4 reweighted(Known sums, Known known_weights, int x, int y) {
  Real4 values = padded(sums), weights = padded(known_weights), nan = Real4(uintBitsToFloat(0x7fc00000u));
  // Exact sums stay exact where nothing is missing.
  Real4 pixel = mix(values / weights * total_weight, values, equal(weights, Real4(total_weight)));
#if KEEPS
  Real4 centre = ${original}_at(${original}_column(x + alpha_shift.x), ${original}_row(y + alpha_shift.y));
  pixel = mix(pixel, nan, gaps_in(centre));
#endif
  return mix(pixel, nan, lessThanEqual(weights, Real4(0)));
}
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
