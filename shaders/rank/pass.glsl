// The least or the greatest of the values at some offsets, in the source or in a table of earlier such values.
uniform float offsets[3 * MOST_OFFSETS];
uniform int offset_count;
uniform int table_plane_rows, earlier_plane_rows;

Real better(Real one, Real other) {
  Key a = key_of(one), b = key_of(other);
  if (is_gap(a) || is_gap(b)) return is_gap(a) == (SPREADS != 0) ? one : other;
  return is_less(a, b) == (LEAST != 0) ? one : other;
}

Real4 value_at(ivec3 at, int i) {
  at += ivec3(offsets[3 * i], offsets[3 * i + 1], offsets[3 * i + 2]);
#if READS_TABLE
  return table_read(at.x, at.y + at.z * table_plane_rows);
#else
  return shown(at);
#endif
}

Real4 pixel(ivec2 place) {
  ivec3 at = ivec3(place, OWN_PLANE);
#if ADDS
  Real4 best = earlier_read(at.x, at.y + at.z * earlier_plane_rows);
#else
  Real4 best = value_at(at, 0);
#endif
  for (int i = 1 - ADDS; i < offset_count; ++i) {
    Real4 value = value_at(at, i);
    for (int channel = 0; channel < CHANNELS; ++channel) best[channel] = better(best[channel], value[channel]);
  }
#if IS_LAST && GAPS && KEEPS
  Real4 own = shown(at + ANCHOR);
  for (int channel = 0; channel < CHANNELS; ++channel) best[channel] = is_missing(own[channel]) ? NOT_A_NUMBER : best[channel];
#endif
  return best;
}
