// For distances within a plane, across planes and in value; and the inverse of the last.
uniform Real4 scales;

#if FLOAT64
Real power_of_two(Real exponent) {
  Real whole = roundEven(exponent), rest = (exponent - whole) * 0.6931471805599453LF, sum = 1.0LF;
#define TERM(i) sum = fma(sum * rest, 1.0LF / i, 1.0LF);
  TERM(12) TERM(11) TERM(10) TERM(9) TERM(8) TERM(7) TERM(6) TERM(5) TERM(4) TERM(3) TERM(2) TERM(1)
  return sum * packDouble2x32(uvec2(0u, uint(int(whole) + 1023) << 20));
}
#else
#define power_of_two exp2
#endif

Real exponent_for(ivec3 step) {
  Real across = Real(step.z) * scales.y;
  return -(Real(step.x * step.x + step.y * step.y) * scales.x * scales.x + across * across);
}

bool is_gap(Real4 pixel) {
  bool found = false;
  for (int c = 0; c < COLORS; ++c) found = found || is_missing(pixel[c]);
  return GAPS != 0 && found;
}

bool is_finite(Real4 pixel) {
  bool found = is_gap(pixel);
  for (int c = 0; c < COLORS; ++c) found = found || isinf(pixel[c]);
  return !found;
}

ivec3 step_to(int row) { return ivec3(0, row % HEIGHT, row / HEIGHT) - ivec3(0, ANCHOR.yz); }

// A missing pixel has no value to be near, so it gets a running mean by distance alone.
Real4 filled_in(Real4 own, ivec3 centre) {
  Real4 mean = Real4(0);
  Real total = Real(0);
  for (int row = 0; row < HEIGHT * DEPTH; ++row) {
    ivec3 step = step_to(row);
    for (step.x = -reaches[row]; step.x <= reaches[row]; ++step.x) {
      Real4 value = shown(centre + step);
      if (!is_finite(value)) continue;
      Real weight = power_of_two(exponent_for(step));
      total += weight;
      mean = mean * (Real(1) - weight / total) + value * (weight / total);
    }
  }
  for (int c = 0; c < COLORS; ++c) own[c] = is_missing(own[c]) && total > Real(0) ? mean[c] : own[c];
  return own;
}

void add(Real4 value, Real4 own, ivec3 step, int reach, inout Real4 sum, inout Real total, inout int gaps) {
  bool is_under = abs(step.x) <= reach;
  Real4 difference = (value - own) * scales.z;
  Real exponent = exponent_for(step);
  for (int c = 0; c < COLORS; ++c) exponent -= difference[c] * difference[c];
  gaps |= int(is_under && is_gap(value));
  if (!is_under || (GAPS != 0 && is_missing(exponent)) || exponent <= LEAST_EXPONENT) return;
  Real weight = power_of_two(exponent);
  sum += weight * difference;
  total += weight;
}

// Written out, since a loop that is not unrolled would put the arrays into memory.
#if PIXELS == 1
#define EACH_PIXEL(DO) DO(0)
#elif PIXELS == 4
#define EACH_PIXEL(DO) DO(0) DO(1) DO(2) DO(3)
#else
#define EACH_PIXEL(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7)
#endif

// Each pixel of a row is loaded once for all of the outputs. Rows are summed apart, which keeps rounding small.
void filter_from(ivec3 first, out Real4 results[PIXELS]) {
  ivec3 centre = first + ANCHOR;
  Real4 sums[PIXELS];
  Real totals[PIXELS];
  // Zink cannot compile an array of bool.
  int gaps[PIXELS];
  for (int i = 0; i < PIXELS; ++i) {
    results[i] = shown(centre + ivec3(i, 0, 0));
    sums[i] = Real4(0);
    totals[i] = Real(0);
    gaps[i] = 0;
  }
  for (int row = 0; row < HEIGHT * DEPTH; ++row) {
    int reach = reaches[row];
    Real4 row_sums[PIXELS];
    Real row_totals[PIXELS];
    for (int i = 0; i < PIXELS; ++i) row_sums[i] = Real4(0), row_totals[i] = Real(0);
    ivec3 step = step_to(row);
    for (step.x = -reach; step.x < reach + PIXELS; ++step.x) {
      Real4 value = shown(centre + step);
#define ADD(i) add(value, results[i], step - ivec3(i, 0, 0), reach, row_sums[i], row_totals[i], gaps[i]);
      EACH_PIXEL(ADD)
    }
    for (int i = 0; i < PIXELS; ++i) sums[i] += row_sums[i], totals[i] += row_totals[i];
  }
  for (int i = 0; i < PIXELS; ++i) {
    Real4 own = results[i];
    for (int c = 0; c < COLORS; ++c) {
      if (is_finite(own)) results[i][c] += sums[i][c] / totals[i] * scales.w;
      if (SPREADS != 0 && gaps[i] != 0) results[i][c] = NOT_A_NUMBER;
    }
  }
#if GAPS && !SPREADS && !KEEPS
#define FILL(i) if (is_gap(results[i])) results[i] = filled_in(results[i], centre + ivec3(i, 0, 0));
  EACH_PIXEL(FILL)
#endif
}

#if COMPUTE
layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;
uniform ivec2 first_pixel;

void main() {
  ivec2 at = first_pixel + ivec2(gl_GlobalInvocationID.xy) * ivec2(PIXELS, 1);
  if (any(greaterThanEqual(at, result_image_shape.xy))) return;
  Real4 results[PIXELS];
  filter_from(ivec3(at, OWN_PLANE), results);
  for (int i = 0; i < PIXELS; i += 4) {
    if (at.x + i < result_image_shape.x)
      result_image_write_quad(at.x + i, RESULT_ROW(at.y), results[i], results[i + 1], results[i + 2], results[i + 3]);
  }
}
#else
uniform ivec2 result_image_corner;

void main() {
  Real4 results[PIXELS];
  filter_from(ivec3(ivec2(gl_FragCoord.xy) - result_image_corner, 0), results);
  result_image_write(results[0]);
}
#endif
