// A copy keeps the colour of clear pixels.
uniform int copies;

// A NaN under a zero weight stays out.
Real4 weighed(Real weight, Real4 value) { return weight == Real(0) ? Real4(0) : weight * value; }

Real4 premultiplied(Real4 value) {
#if PREMULTIPLIES
  Real alpha = value[CHANNELS - 1];
  value *= copies != 0 ? Real(1) : alpha;
  value[CHANNELS - 1] = alpha;
#endif
  return value;
}

Real4 unpremultiplied(Real4 value) {
#if UNPREMULTIPLIES
  Real alpha = value[CHANNELS - 1];
  value = copies != 0 ? value : alpha == Real(0) ? Real4(0) : value / alpha;
  value[CHANNELS - 1] = alpha;
#endif
  return value;
}

// Zero weights may lie beyond the image.
Real4 source_near(ivec2 at) {
  at = min(at, source_shape.xy - 1);
  return premultiplied(source_read(at.x, at.y));
}
