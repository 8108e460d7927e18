layout(std430, binding = ${binding}) readonly buffer ${name}_as_words { uint ${name}_words[]; };

// The run may start at any byte, and stick out of the row at either end.
void ${name}_read(int x, int y, out uint words[${words}]) {
  int at = ${name}_row_start(y) + x * ${unit_bytes};
  int last = (${name}_row_start(y) + ${name}_row_bytes() - 1) >> 2;
  int shift = ${unit_bytes} % 4 == 0 ? 0 : (at & 3) * 8;
  uint low = ${name}_words[clamp(at >> 2, 0, last)];
  for (int i = 0; i < ${words}; ++i) {
    uint high = ${name}_words[clamp((at >> 2) + i + 1, 0, last)];
    words[i] = low >> shift | high << 1 << (31 - shift);
    low = high;
  }
}
