// For each disparity, every invocation first slides the window down one column of the tile, and then along
// HEIGHT pixels of one row. Sums are whole numbers below 2^24, so floats hold them exactly.
layout(local_size_x = INVOCATIONS) in;

const int WINDOW = 2 * RADIUS + 1;
const int LENGTH = HEIGHT + 2 * RADIUS;
const int RIGHT_PITCH = INVOCATIONS + CHUNK;
// Odd, so that neighbouring rows lie in different banks.
const int SUMS_PITCH = INVOCATIONS + 1;

shared uint right_pixels[STAGED];
shared float column_sums[HEIGHT * SUMS_PITCH];

#if CHANNELS == 1
uint packed_pixel(vec4 pixel) { return floatBitsToUint(pixel.x); }
float difference(uint a, uint b) { return abs(uintBitsToFloat(a) - uintBitsToFloat(b)); }
#else
uint packed_pixel(vec4 pixel) { return packUnorm4x8(pixel * (1.0 / 255.0)); }

// Each byte stays where it is, under the exponent that gives its lowest bit the value 1.
vec4 biased_bytes(uint word) {
  uvec4 bytes = uvec2(word, word >> 16).xxyy & uvec2(0xffu, 0xff00u).xyxy;
  return uintBitsToFloat(bytes | uvec2(0x4b000000u, 0x47000000u).xyxy);
}

float difference(uint a, uint b) {
  precise vec4 each = abs(biased_bytes(a) - biased_bytes(b));
  float sum = each.x + each.y;
  if (CHANNELS > 2) sum += each.z;
  if (CHANNELS > 3) sum += each.w;
  return sum;
}
#endif

int lane;
ivec2 corner;
// Where in the tile this invocation's outputs start.
ivec2 run;
int index;
uint left_column[LENGTH];
float terms[LENGTH];
float window_sum;
float least[HEIGHT];
float best[HEIGHT];

void load_left(int i) {
  left_column[i] = packed_pixel(left_read(inside_x(corner.x - RADIUS + lane), inside_y(corner.y - RADIUS + i)));
}

void stage_right() {
  ivec2 from = corner - RADIUS + ivec2(index - max_disparity, 0);
  for (int i = 0; i < STAGED; i += INVOCATIONS) {
    uint at = uint(i + lane);
    ivec2 pixel = from + ivec2(at % uint(RIGHT_PITCH), at / uint(RIGHT_PITCH));
    right_pixels[at] = packed_pixel(right_read(inside_x(pixel.x), inside_y(pixel.y)));
  }
}

// Returns whether the window is full.
bool slide(int i, float term) {
  terms[i] = term;
  window_sum = i == 0 ? term : window_sum + (i < WINDOW ? term : term - terms[max(i - WINDOW, 0)]);
  return i >= 2 * RADIUS;
}

void slide_down(int i) {
  uint right_pixel = right_pixels[i * RIGHT_PITCH + lane + (index & (CHUNK - 1))];
  // Otherwise compilers unpack the left column once for all disparities, and a long one spills.
  if (slide(i, difference(left_column[i] + uint(index * unknown_zero), right_pixel))) {
    column_sums[max(i - 2 * RADIUS, 0) * SUMS_PITCH + lane] = window_sum;
  }
}

void slide_along(int i) {
  if (slide(i, column_sums[run.y * SUMS_PITCH + run.x + i])) {
    int x = max(i - 2 * RADIUS, 0);
    best[x] = window_sum < least[x] ? float(max_disparity - index) : best[x];
    least[x] = min(least[x], window_sum);
  }
}

void start_output(int x) {
  least[x] = 1e30;
  best[x] = 0.0;
}

void write_quad(int quad) {
  int x = 4 * quad;
  ivec2 pixel = corner + run + ivec2(x, 0);
  if (all(lessThan(pixel, size))) {
    result_write_quad(pixel.x, pixel.y, vec4(best[x]), vec4(best[x + 1]), vec4(best[x + 2]), vec4(best[x + 3]));
  }
}

void main() {
  lane = int(gl_LocalInvocationID.x);
  corner = first_pixel + ivec2(gl_WorkGroupID.xy) * ivec2(WIDTH, HEIGHT);
  // Invocations that are left over repeat the last runs, and write nothing.
  int own_column = lane / HEIGHT * HEIGHT;
  run = ivec2(min(own_column, WIDTH - HEIGHT), lane % HEIGHT);
  ALONG_WINDOWS(load_left);
  EACH_OUTPUT(start_output);

  for (int first = 0; first < disparities; first += CHUNK) {
    index = first;
    stage_right();
    barrier();
    for (; index < min(first + CHUNK, disparities); ++index) {
      ALONG_WINDOWS(slide_down);
      barrier();  // The sums are complete, and nobody reads the right pixels.
      ALONG_WINDOWS(slide_along);
      barrier();  // Nobody reads the sums.
    }
  }
  if (own_column < WIDTH) {
    EACH_QUAD(write_quad);
  }
}
