// Levels of some values: the sums of their magnitudes and of their squares, the largest magnitude, and how far
// the farthest lies from an integer.
Wide4 joined(Wide4 a, Wide4 b) { return Wide4(a.xy + b.xy, max(a.zw, b.zw)); }

shared Wide4 own_levels[INVOCATIONS], joint_levels[8];

// Every invocation has to call it.
Wide4 workgroup_levels(Wide4 own) {
  int self = int(gl_LocalInvocationID.x);
  own_levels[self] = own;
  memoryBarrierShared();
  barrier();
  if (self < 8) {
    for (int i = 1; i < INVOCATIONS / 8; ++i) own = joined(own, own_levels[self + 8 * i]);
    joint_levels[self] = own;
  }
  memoryBarrierShared();
  barrier();
  Wide4 all_levels = joint_levels[0];
  for (int i = 1; i < 8; ++i) all_levels = joined(all_levels, joint_levels[i]);
  return all_levels;
}

// Squares may overflow or vanish. The second bound is looser, but has no such trouble.
Wide rms_of(Wide4 levels) {
  Wide2 means = levels.xy / Wide(SIDE * SIDE);
  return min(sqrt(means.y + 4.0 * SMALLEST_NORMAL), sqrt(means.x) * sqrt(levels.z));
}

const uint no_grade = WIDE_IS_DOUBLE == 1 ? 2047u : 255u;

// The levels, with the errors that the mean and the rms cause in the place of the two sums.
Wide4 errors_of(Wide4 levels, Wide2 factors) {
  return Wide4(factors * Wide2(levels.x / Wide(SIDE * SIDE), rms_of(levels)), levels.zw);
}

// A pair's verdict: a bound for its sums' errors, whether its values have fractions, and a size that every sum
// reaches unless it is 0.
Wide4 verdict_for(Wide4 errors, Wide highest_sum, uint faintness) {
  Wide4 terms = Wide4(errors.xy, of_output_peak * highest_sum, error_floor);
  Wide unit = max(max(terms.x, terms.y), max(terms.z, terms.w));
  Wide least_sum = faintness < no_grade ? ldexp(lightest_weight, min(int(no_grade / 2u + 1u - faintness), 30)) : 0.0;
  return Wide4(errors.z > 0.0 ? unit * length(terms / unit) : 0.0, errors.w, least_sum, 0);
}
