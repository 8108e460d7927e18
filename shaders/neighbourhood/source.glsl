uniform int source_depth, source_plane_rows;
// The source's pixel under the corner of the first output's footprint.
uniform ivec2 source_corner;
uniform int source_corner_plane;

// The pixel at this place from there, or what the border shows.
Real4 shown(ivec3 at) {
  int row = source_row(at.y + source_corner.y);
#if DEPTH > 1
  int plane = ${rule}(at.z + source_corner_plane, source_depth);
  row = (row | plane) < 0 ? -1 : row + plane * source_plane_rows;
#endif
  return source_at(source_column(at.x + source_corner.x), row);
}

#if FLOAT64
#define NOT_A_NUMBER packDouble2x32(uvec2(0u, 0x7ff80000u))
#define INFINITE packDouble2x32(uvec2(0u, 0x7ff00000u))
bool is_missing(Real value) { return isnan(value); }
#else
#define NOT_A_NUMBER uintBitsToFloat(0x7fc00000u)
#define INFINITE uintBitsToFloat(0x7f800000u)
bool is_missing(Real value) { return (floatBitsToInt(value) & 0x7fffffff) > 0x7f800000; }
#endif
