// Each invocation goes down a piece of one column. It keeps a coarse histogram of its window's ranks, and looks
// for its result among the ranks of one bucket.
layout(local_size_x = INVOCATIONS) in;

// Offsets in a tile: the footprint's, those that a step down gains, and those that it loses. Then its mask.
layout(std430, binding = 4) readonly restrict buffer offsets_block { int offsets[]; };
layout(std430, binding = 0) writeonly restrict buffer values_block { Real values[]; };
// Its size, and how many values it is to the next row and plane.
uniform ivec2 values_size, values_steps;
uniform int values_depth;

// Two buckets share a word.
shared uint counts[BUCKETS / 2 * INVOCATIONS];
const int bucket_length = LIST / BUCKETS;

int known = 0;

void count(int rank, int change) {
  if (GAPS != 0 && rank < 0) return;
  uint bucket = uint(rank) / uint(bucket_length);
  counts[bucket / 2u * uint(INVOCATIONS) + gl_LocalInvocationIndex] += uint(change) << bucket % 2u * 16u;
  known += change;
}

bool is_under_footprint(ivec3 at) {
  if (any(greaterThanEqual(uvec3(at), uvec3(WIDTH, HEIGHT, DEPTH)))) return false;
  return TAPS == WIDTH * HEIGHT * DEPTH || offsets[TAPS + 2 * EDGE + (at.z * HEIGHT + at.y) * WIDTH + at.x] != 0;
}

Real selected(ivec3 corner, int list) {
  int left = int(uint(2 * RANK + 1) * uint(known) / uint(2 * TAPS)), bucket = 0;
  for (; bucket < BUCKETS; bucket += 2) {
    uint both = counts[bucket / 2 * INVOCATIONS + int(gl_LocalInvocationIndex)];
    int first = int(both & 0xffffu), sum = first + int(both >> 16);
    if (left < sum) {
      if (left >= first) left -= first, ++bucket;
      break;
    }
    left -= sum;
  }
  int rank = list + min(bucket, BUCKETS - 1) * bucket_length;
  for (int last = rank + bucket_length - 1; rank < last; ++rank) {
    if (is_under_footprint(unpacked(entries[rank].place) - corner) && --left < 0) break;
  }
  return value_of(entries[rank].key);
}

void main() {
  const int pieces = (BLOCK.y + PIECE - 1) / PIECE;
  int own = first_pixel.x + int(gl_GlobalInvocationID.x), list = own_list() * LIST;
  ivec3 corner = ivec3(own % BLOCK.x, own / BLOCK.x % pieces * PIECE, own / (BLOCK.x * pieces));
  ivec3 origin = own_origin(), room = min(BLOCK, ivec3(values_size, values_depth) - origin);
  if (any(greaterThanEqual(corner, room))) return;

  int place = list + (corner.z * tile_size.y + corner.y) * tile_size.x + corner.x;
  for (int i = 0; i < BUCKETS / 2; ++i) counts[i * INVOCATIONS + int(gl_LocalInvocationIndex)] = 0u;
  for (int i = 0; i < TAPS; ++i) count(ranks[place + offsets[i]], 1);
  for (int end = min(corner.y + PIECE, room.y);;) {
    ivec3 at = origin + corner;
    bool lacks_own = ranks[place + (ANCHOR.z * tile_size.y + ANCHOR.y) * tile_size.x + ANCHOR.x] < 0;
    Real value = selected(corner, list);
    if (comes_out_missing(known, key_of(lacks_own ? NOT_A_NUMBER : Real(0)))) value = NOT_A_NUMBER;
    values[at.z * values_steps.y + at.y * values_steps.x + at.x * CHANNELS + own_channel()] = value;
    if (++corner.y == end) break;
    place += tile_size.x;
    for (int i = TAPS; i < TAPS + EDGE; ++i) {
      count(ranks[place + offsets[i + EDGE]], -1);
      count(ranks[place + offsets[i]], 1);
    }
  }
}
