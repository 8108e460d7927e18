// Joins what the workgroups of rows found out about a pair of tiles. The verdict also counts the outliers.
layout(local_size_x = INVOCATIONS) in;

void main() {
  int pair = first_pixel.y + int(gl_WorkGroupID.y);
  Wide4 before = Wide4(0), after = Wide4(0);
  for (int group = int(gl_LocalInvocationID.x); group < GROUPS; group += INVOCATIONS) {
    Wide4 first = records[list_of(2 * pair, lane, group)], second = records[list_of(2 * pair + 1, lane, group)];
    before = joined(before, records[levels_of(pair, lane, group)]);
    after = joined(after, Wide4(first.x + second.x, 0, records[levels_of(pair, lane, group) + 1].z, second.y));
  }
  before = workgroup_levels(before);
  after = workgroup_levels(after);
  if (gl_LocalInvocationID.x == 0u) records[verdict_of(pair, lane)] = Wide4(verdict_for(before, after.z, uint(after.w)).xyz, after.x);
}
