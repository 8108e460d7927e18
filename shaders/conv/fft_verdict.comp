// Joins what the workgroups of rows found out about a pair of tiles. The verdict also counts the outliers.
layout(local_size_x = INVOCATIONS) in;

// `before` gets the levels of the source's pair, and `after` the outliers, the largest sum and the faintness.
void join_group(int source, int pair, int group, inout Wide4 before, inout Wide4 after) {
  Wide4 first = records[list_of(2 * source, lane, group)], second = records[list_of(2 * source + 1, lane, group)];
  before = joined(before, records[levels_of(source, lane, group)]);
  after = joined(after, Wide4(first.x + second.x, 0, records[levels_of(pair, lane, group) + 1].z, second.y));
}

void main() {
  int pair = first_pixel.y + int(gl_WorkGroupID.y), self = int(gl_LocalInvocationID.x);
  Wide4 before = Wide4(0), after = Wide4(0);
#if VOLUME
  // Equal planes have equal errors, so those of the planes under the taps add up in full. What one plane gives
  // may cancel in the sum and still leave its ghosts, so its largest product counts as a sum.
  for (int k = self; k < taps_deep; k += INVOCATIONS) {
    Wide4 values = Wide4(0), notes = Wide4(0);
    int source = pairs_before(2 * pair / batch_tiles + k) + in_own_plane(2 * pair) / 2;
    for (int group = 0; group < GROUPS; ++group) join_group(source, pair, group, values, notes);
    int factors = taps_deep * SIDE * SIDE + 2 * k;
    before = joined(before, errors_of(values, spectrum[factors]));
    after = joined(after, Wide4(0, 0, max(spectrum[factors + 1].x * values.z, notes.z), notes.w));
  }
  Wide4 errors = workgroup_levels(before);
#else
  for (int group = self; group < GROUPS; group += INVOCATIONS) join_group(pair, pair, group, before, after);
  Wide4 errors = errors_of(workgroup_levels(before), Wide2(of_input_mean, of_input_rms));
#endif
  after = workgroup_levels(after);
  if (self == 0) records[verdict_of(pair, lane)] = Wide4(verdict_for(errors, after.z, uint(after.w)).xyz, after.x);
}
