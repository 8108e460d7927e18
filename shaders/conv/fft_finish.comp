// Stores the pixels whose sums waited in the records.
layout(local_size_x = INVOCATIONS) in;

#if LIST_LENGTH > 0
Wide product(Wide value, int x, int y) {
  int index = y * taps.x + clamp(x, 0, taps.x - 1);
  Wide2 two = spectrum[SIDE * SIDE + index / 2];
  Wide weight = index % 2 == 0 ? two.x : two.y;
  return x >= 0 && x < taps.x && weight != 0.0 ? weight * value : 0.0;
}

// What the outliers add to the quad at `at` in the tile.
Wide4 listed_sums(int tile, int lane, ivec2 at, bool any_listed) {
  Wide4 total = Wide4(0);
  int end = any_listed ? (at.y + taps.y - 1) / LINES + 1 : 0;
  for (int group = at.y / LINES; group < end; ++group) {
    int list = list_of(tile, lane, group);
    int count = int(records[list].x);
    Wide4 sums = Wide4(0);
    for (int i = 1; i <= count; ++i) {
      Wide4 outlier = records[list + i];
      int x = int(outlier.x) - at.x, y = int(outlier.y) - at.y;
      if (x < 0 || x >= taps.x + 3 || y < 0 || y >= taps.y) continue;
      sums += Wide4(product(outlier.z, x, y), product(outlier.z, x - 1, y), product(outlier.z, x - 2, y),
                    product(outlier.z, x - 3, y));
    }
    total += sums;
  }
  return total;
}
#else
Wide4 listed_sums(int tile, int lane, ivec2 at, bool any_listed) { return Wide4(0); }
#endif

void main() {
  ivec2 job = first_pixel + ivec2(gl_GlobalInvocationID.xy);
  int tile = job.y, quads = kept.x / 4;
  ivec2 in_tile = ivec2(job.x % quads * 4, job.x / quads);
  if (any(greaterThan(in_tile, last_sum(corner_of(tile))))) return;
  ivec2 at = corner_of(tile) + in_tile;
  enter_target_plane(tile);

  // Alpha goes first, since weighted colour is divided by it, and so is the colour's error.
  Wide4 own_slack = Wide4(WEIGHTED == 1 ? 0.0 : slack);
  Real4 lanes[4] = Real4[4](Real4(0), Real4(0), Real4(0), Real4(0));
  for (int lane = LANES - 1; lane >= 0; --lane) {
    Wide4 transformed = records[sums_of(tile, lane) + job.x];
#if PROVES
    Wide4 verdict = records[verdict_of(tile / 2, lane)];
    Wide4 listed = listed_sums(tile, lane, in_tile, verdict.w > 0.0);
    // Under weights of both signs, an alpha that may have cancelled becomes 0, which can double its error.
    Wide noise = WEIGHTED == 1 && lane == LANES - 1 && per_magnitude == 0.0 ? verdict.x : 0.0;
    verdict.x += noise;
    Real4 sums = settle(transformed, listed, verdict, own_slack, at, lane);
    sums = mix(sums, Real4(0), lessThan(abs(sums), Real4(noise)));
    if (WEIGHTED == 1 && lane == LANES - 1) own_slack = slack * max(abs(transformed + listed) - verdict.x, 0.0);
#else
    Real4 sums = Real4(transformed);
#endif
    lanes[3] = lanes[2], lanes[2] = lanes[1], lanes[1] = lanes[0], lanes[0] = sums;
  }
#define PIXEL(i) Px(Real4(lanes[0][i], lanes[1][i], lanes[2][i], lanes[3][i]))
  store_quad(at.x, at.y, PIXEL(0), PIXEL(1), PIXEL(2), PIXEL(3));
}
