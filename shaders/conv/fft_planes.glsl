// A batch has the same tiles of each plane, one plane after the other. The source's planes are counted from the
// first that the taps reach.
uniform int batch_tiles, taps_deep;
// The first and the last of those that are transformed. The border makes all beyond them the same.
uniform ivec2 distinct_planes;

// How far into the batch a plane of the source lies.
int pairs_before(int plane) {
  return (clamp(plane, distinct_planes.x, distinct_planes.y) - distinct_planes.x) * (batch_tiles / 2);
}
