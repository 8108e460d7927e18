// Each channel of each tile is a list of LIST entries. A row of workgroups works on one list.
struct Entry {
  Key key;
  // In the tile. Gaps, and what fills up the list, have NO_VALUE added.
  int place;
};
#define NO_VALUE 0x40000000

layout(std430, binding = 2) restrict buffer entries_block { Entry entries[]; };
// For each place, its rank, or -1.
layout(std430, binding = 3) restrict buffer ranks_block { int ranks[]; };

uniform ivec2 first_pixel;
// Among all lists, and how many tiles there are across and down.
uniform int first_list;
uniform ivec2 tile_counts;

const ivec3 tile_size = BLOCK + ivec3(WIDTH, HEIGHT, DEPTH) - 1;

int own_list() { return first_pixel.y + int(gl_WorkGroupID.y); }
int own_channel() { return (first_list + own_list()) % CHANNELS; }

ivec3 own_origin() {
  int tile = (first_list + own_list()) / CHANNELS;
  return BLOCK * ivec3(tile % tile_counts.x, tile / tile_counts.x % tile_counts.y, tile / (tile_counts.x * tile_counts.y));
}

ivec3 unpacked(int place) {
  uvec3 size = uvec3(tile_size);
  return ivec3(uint(place) % size.x, uint(place) / size.x % size.y, uint(place) / (size.x * size.y));
}
