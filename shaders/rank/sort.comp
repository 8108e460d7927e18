// One stage of a bitonic sort, which leaves runs of `run_length` in order. Strides within a chunk are taken in
// shared memory, and each longer one is a dispatch of its own.
layout(local_size_x = INVOCATIONS) in;
uniform int run_length, stride;

bool is_before(Entry a, Entry b) { return is_less(a.key, b.key) || (a.key == b.key && a.place < b.place); }

// The first of the pair with this number, and whether it is to get the smaller entry.
int first_of(int pair, int apart) { return (pair & ~(apart - 1)) * 2 + (pair & (apart - 1)); }
bool rises(int index, int run) { return (index & run) == 0; }

#if IN_CHUNKS
shared Key keys[CHUNK];
shared int places[CHUNK];

Entry loaded(int place) {
  if (place >= tile_size.x * tile_size.y * tile_size.z) return Entry(HIGHEST, place + NO_VALUE);
  Key key = key_of(shown(own_origin() + unpacked(place))[own_channel()]);
  return is_gap(key) ? Entry(HIGHEST, place + NO_VALUE) : Entry(key, place);
}

void main() {
  int own = int(gl_LocalInvocationIndex), start = first_pixel.x + int(gl_WorkGroupID.x) * CHUNK, list = own_list() * LIST;
  for (int i = own; i < CHUNK; i += INVOCATIONS) {
    Entry entry;
    if (run_length == CHUNK) entry = loaded(start + i);
    else entry = entries[list + start + i];
    keys[i] = entry.key;
    places[i] = entry.place;
  }
  for (int run = run_length == CHUNK ? 2 : run_length; run <= run_length; run *= 2) {
    for (int apart = min(run, CHUNK) / 2; apart > 0; apart /= 2) {
      memoryBarrierShared();
      barrier();
      for (int pair = own; pair < CHUNK / 2; pair += INVOCATIONS) {
        int i = first_of(pair, apart), j = i + apart;
        Entry a = Entry(keys[i], places[i]), b = Entry(keys[j], places[j]);
        if (is_before(a, b) == rises(start + i, run)) continue;
        keys[i] = b.key, places[i] = b.place;
        keys[j] = a.key, places[j] = a.place;
      }
    }
  }
  memoryBarrierShared();
  barrier();
  for (int i = own; i < CHUNK; i += INVOCATIONS) {
    entries[list + start + i] = Entry(keys[i], places[i]);
    if (run_length == LIST) ranks[list + (places[i] & (NO_VALUE - 1))] = places[i] < NO_VALUE ? start + i : -1;
  }
}
#else
void main() {
  int i = first_of(first_pixel.x + int(gl_GlobalInvocationID.x), stride), first = own_list() * LIST + i;
  Entry a = entries[first], b = entries[first + stride];
  if (is_before(a, b) == rises(i, run_length)) return;
  entries[first] = b;
  entries[first + stride] = a;
}
#endif
