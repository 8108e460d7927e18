// Overlap-save for a pair of tiles inside one workgroup. Each invocation transforms a whole column, and then a
// whole row.
layout(local_size_x = INVOCATIONS) in;

void transpose_points(int line) {
  const int pitch = SIDE + 1;
  for (int part = 0; part < 2; ++part, line += unknown_zero) {
#define SEND(j) GIVE(j, j * pitch + line)
    EACH_POINT(SEND)
    synchronize();
#define RECEIVE(j) TAKE(j, line * pitch + j)
    EACH_POINT(RECEIVE)
    synchronize();
  }
}

void main() {
  int pair = first_pixel.y + int(gl_WorkGroupID.y);
  int line = int(gl_LocalInvocationID.x);
  load_pair(pair, 0, line);
#if PROVES
  Wide4 before = point_levels(true);
#endif
  for (int way = 0; way < 2; ++way, line += unknown_zero) {
    transform_points();
    transpose_points(line);
    transform_points();
    if (way == 0) filter_points(line);
  }
  Wide4 verdict = Wide4(0);
#if PROVES
  verdict = verdict_for(errors_of(before, Wide2(of_input_mean, of_input_rms)), point_levels(false).z, faintness);
#if STAGED
  if (line == 0) records[verdict_of(pair, lane)] = verdict;
#endif
#endif
  store_pair(pair, 0, line, verdict);
}
