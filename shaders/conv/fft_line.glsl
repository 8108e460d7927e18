// A workgroup transforms LINES lines. Point j of an invocation is element slot + j * SLOTS of its line, before
// and after.
layout(local_size_x = INVOCATIONS) in;

int own_line() { return int(gl_LocalInvocationID.x % uint(LINES)); }
int own_slot() { return int(gl_LocalInvocationID.x / uint(LINES)); }

// One product is cheaper than one load.
#define LOADED(j) twiddles[own_slot() + zero + (j) * SLOTS]
#define TWIDDLE(j) (j < 8 || j % 8 == 0 ? LOADED(j) : times(LOADED(j % 8), LOADED(j / 8 * 8)))

// `zero` is a multiple of unknown_zero.
void transform_line(int zero) {
  transform_points();
#define TURN(j) if (j > 0) v[j] = times(v[j], TWIDDLE(j));
  EACH_POINT(TURN)

  const int pitch = (SLOTS + 1) * LINES;
  const int groups = POINTS / SLOTS;
  int to = int(gl_LocalInvocationID.x) + zero;
  int from = own_slot() * pitch + own_line() + zero;
  for (int part = 0; part < 2; ++part, to += unknown_zero, from += unknown_zero) {
#define SEND(j) GIVE(j, to + j * pitch)
    EACH_POINT(SEND)
    synchronize();
#define RECEIVE(j) TAKE(j, from + j % groups * SLOTS * pitch + j / groups * LINES)
    EACH_POINT(RECEIVE)
    synchronize();
  }
  transform_groups();
}

// Each pair of tiles has a plane, stored as strips of LINES columns, so that workgroups of rows and of columns
// both move whole sectors of memory.
layout(std430, binding = PLANES_BINDING) restrict buffer plane_buffer {
  Wide2 planes[];
};

int place_in_planes(int pair, int column, int row) {
  return pair * SIDE * SIDE + (column / LINES * SIDE + row) * LINES + column % LINES;
}
