// Copies rows of bytes between any two places. No two rows share a word, so an invocation that keeps part of
// a word races with no other.
layout(local_size_x = LANES, local_size_y = ROWS) in;
layout(std430, binding = 0) readonly restrict buffer source_block { uint source_words[]; };
layout(std430, binding = 1) restrict buffer target_block { uint target_words[]; };
uniform ivec4 source_shape;
uniform ivec4 target_shape;
uniform int row_bytes;
uniform ivec2 first_pixel;

void main() {
  int y = first_pixel.y + int(gl_GlobalInvocationID.y);
  if (y >= target_shape.y) return;
  int source_start = source_shape.w + y * source_shape.z;
  int target_start = target_shape.w + y * target_shape.z;
  int first_word = first_pixel.x + int(gl_WorkGroupID.x) * LANES * WORDS + int(gl_LocalInvocationID.x);
  int lowest = source_start >> 2, highest = (source_start + row_bytes - 1) >> 2;

  uint values[WORDS];
  for (int i = 0; i < WORDS; ++i) {
    int from = source_start - (target_start & 3) + 4 * (first_word + i * LANES);
    uint low = source_words[clamp(from >> 2, lowest, highest)];
    uint high = source_words[clamp((from + 3) >> 2, lowest, highest)];
    int shift = 8 * (from & 3);
    values[i] = shift == 0 ? low : low >> shift | high << (32 - shift);
  }
  for (int i = 0; i < WORDS; ++i) {
    int word = first_word + i * LANES;
    int in_row = 4 * word - (target_start & 3);
    if (in_row >= row_bytes) return;
    uint mask = ~0u << 8 * max(-in_row, 0) & ~0u >> 8 * max(in_row + 4 - row_bytes, 0);
    int index = (target_start >> 2) + word;
    if (mask != ~0u) values[i] = values[i] & mask | target_words[index] & ~mask;
    target_words[index] = values[i];
  }
}
