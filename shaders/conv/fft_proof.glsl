// Shows that a quad of sums keeps the accuracy rule in spite of its transform's error, or else flags it for
// repair. Sums are at `at` in the target. `listed` is their part that went through no transform.
//
// A sum is no larger than its sum of magnitudes, so most prove themselves by their size. For the others, the
// pixels under a few heavy taps may show that the rule allows enough.
Real4 settle(Wide4 transformed, Wide4 listed, Wide4 verdict, Wide4 own_slack, ivec2 at, int lane) {
  const Wide4 nothing = Wide4(0);
  Wide bound = verdict.x;
  // Sums become exact where they can only be integers, or only be 0.
  bool rounds = exact_below > 0.0 && verdict.y == 0.0 && bound < ROUNDABLE_ERROR;
  if (rounds) transformed = roundEven(transformed);
  bvec4 is_zero = lessThanEqual(abs(transformed), Wide4(rounds || verdict.z > 3.0 * bound ? bound : -1.0));
  Wide4 sums = mix(transformed, nothing, is_zero) + listed;
  Wide4 excess = max(mix(Wide4(rounds ? 0.0 : bound), nothing, is_zero) - own_slack, 0.0);
  Wide4 size = abs(sums) - bound;

  // What the witnesses have to show: an allowance by the peak, one by the magnitudes, and a fraction.
  Wide4 by_peak = mix(nothing, excess, lessThan(size * per_size, excess));
  Wide4 by_sum = mix(nothing, per_magnitude > 0.0 ? excess : nothing, lessThan(size * per_magnitude, excess));
  Wide4 by_fraction = mix(nothing, exact_below > 0.0 ? excess : nothing, lessThan(size, Wide4(exact_below)));
  by_fraction = mix(by_fraction, nothing, greaterThan(abs(sums - roundEven(sums)), Wide4(2.0 * bound)));
  bool doubtful = any(greaterThan(max(max(by_peak, by_sum), by_fraction), nothing));
  for (int i = 0; doubtful && i < int(witness_count); ++i) {
    Wide4 witness = witnesses[i];
    ivec2 from = at - origin + ivec2(witness.xy);
#if VOLUME
    taps_plane = int(witness.w);
#endif
    Px a, b, c, d;
    load_quad_anywhere(from.x, source_row(from.y), a, b, c, d);
    Wide4 seen = abs(Wide4(IN_LANE(a, lane), IN_LANE(b, lane), IN_LANE(c, lane), IN_LANE(d, lane)));
    by_peak = mix(by_peak, nothing, greaterThanEqual(seen * per_peak, by_peak));
    by_sum -= seen * (witness.z * per_magnitude);
    by_fraction = mix(by_fraction, nothing, notEqual(seen, roundEven(seen)));
    doubtful = any(greaterThan(max(max(by_peak, by_sum), by_fraction), nothing));
    // Amid zeros, the repair is quicker than the other witnesses.
    if (seen == nothing && all(lessThan(size, nothing))) break;
  }
  if (doubtful) flag_for_repair(at.x, at.y);
  return Real4(sums);
}
