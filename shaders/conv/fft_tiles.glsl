// Where tiles lie in the target. They are counted from the batch's first.
uniform ivec2 kept;  // the sums that one tile gives; a whole number of quads wide
uniform int tiles_across, first_tile;
uniform ivec2 taps;
// The one that is being transformed.
uniform int lane;

#if VOLUME
void enter_target_plane(int tile) { target_plane = tile / batch_tiles; }
// It lies under the first taps of the target's plane of the same number.
void enter_source_plane(int tile) { target_plane = distinct_planes.x + tile / batch_tiles; }
// The first and the last of the target's planes that it reaches, with those that it stands for.
ivec2 reached_planes() {
  return ivec2(target_plane == distinct_planes.x ? 0 : max(target_plane - taps_deep + 1, 0),
               target_plane == distinct_planes.y ? target_depth - 1 : min(target_plane, target_depth - 1));
}
int in_own_plane(int tile) { return tile % batch_tiles; }
#else
void enter_target_plane(int tile) {}
void enter_source_plane(int tile) {}
ivec2 reached_planes() { return ivec2(0); }
int in_own_plane(int tile) { return tile; }
#endif

ivec2 corner_of(int tile) {
  int index = first_tile + in_own_plane(tile);
  return ivec2(index % tiles_across, index / tiles_across) * kept;
}

// Of the sums that are wanted from the tile.
ivec2 last_sum(ivec2 corner) { return min(kept, target_shape.xy - corner) - 1; }

#if LANES > 1
#define IN_LANE(pixel, lane) pixel[lane]
#else
#define IN_LANE(pixel, lane) pixel
#endif

#if STAGED
// Sums wait here until all lanes are transformed and the errors are known. Each lane of each pair has a record:
// a verdict, two sets of levels and two lists of outliers for each workgroup of rows, and the quads of sums.
layout(std430, binding = RECORDS_BINDING) restrict buffer record_buffer { Wide4 records[]; };

int kept_quads() { return kept.x / 4 * kept.y; }
int verdict_of(int pair, int lane) { return (pair * LANES + lane) * (NOTES + 2 * kept_quads()); }
int levels_of(int pair, int lane, int group) { return verdict_of(pair, lane) + 1 + 2 * group; }
// The count and the faintness come first, and then each outlier's column, row and value.
int list_of(int tile, int lane, int group) {
  return levels_of(tile / 2, lane, GROUPS) + (2 * group + tile % 2) * (LIST_LENGTH + 1);
}
int sums_of(int tile, int lane) { return verdict_of(tile / 2, lane) + NOTES + tile % 2 * kept_quads(); }
#endif
