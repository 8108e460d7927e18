// A workgroup loads its tile into shared memory, and each invocation then makes a pile of outputs in one column.
layout(local_size_x = COLUMNS, local_size_y = PILES) in;
uniform ivec2 first_pixel;

const int rows = PILES * OUTPUTS;
const int tile_width = COLUMNS + WIDTH - 1, tile_height = rows + HEIGHT - 1;
shared Key tile[tile_width * tile_height * DEPTH];
shared Real results[CHANNELS * rows * COLUMNS];
shared uint channels_with_gaps;

Key key_at(ivec3 at, int channel) { return tile[(at.z * tile_height + at.y) * tile_width + at.x]; }

${alone}

void pile(ivec3 corner, int first_result) {
#define INPUT(x, y, z) key_at(corner + ivec3(x, y, z), 0)
#define OUTPUT(index, key) results[first_result + index * COLUMNS] = value_of(key)
  ${network}
}

Real4 result_at(int place) {
  Real4 pixel = Real4(0);
  for (int channel = 0; channel < CHANNELS; ++channel) pixel[channel] = results[channel * rows * COLUMNS + place];
  return pixel;
}

void main() {
  ivec3 origin = ivec3(first_pixel + ivec2(gl_WorkGroupID.xy) * ivec2(COLUMNS, rows), OWN_PLANE);
  ivec3 corner = ivec3(gl_LocalInvocationID) * ivec3(1, OUTPUTS, 0);
  int own = int(gl_LocalInvocationIndex);
#if GAPS
  if (own == 0) channels_with_gaps = 0u;
  memoryBarrierShared();
  barrier();
#endif
  for (int channel = 0; channel < CHANNELS; ++channel) {
    for (int i = own; i < tile.length(); i += COLUMNS * PILES) {
      Key key = key_of(shown(origin + ivec3(i % tile_width, i / tile_width % tile_height, i / (tile_width * tile_height)))[channel]);
      tile[i] = key;
      if (is_gap(key)) atomicOr(channels_with_gaps, 1u << channel);
    }
    memoryBarrierShared();
    barrier();
    int first_result = (channel * rows + corner.y) * COLUMNS + corner.x;
    bool has_gaps = GAPS != 0 && (channels_with_gaps >> channel & 1u) != 0u;
    if (!has_gaps) pile(corner, first_result);
#if GAPS
    for (int i = 0; i < (has_gaps ? OUTPUTS : 0); ++i) results[first_result + i * COLUMNS] = alone(corner + ivec3(0, i, 0), channel);
#endif
    memoryBarrierShared();
    barrier();
  }
  for (int place = 4 * own; place < rows * COLUMNS; place += 4 * COLUMNS * PILES) {
    ivec2 at = origin.xy + ivec2(place % COLUMNS, place / COLUMNS);
    if (all(lessThan(at, result_image_shape.xy)))
      result_image_write_quad(at.x, RESULT_ROW(at.y), result_at(place), result_at(place + 1), result_at(place + 2), result_at(place + 3));
  }
}
